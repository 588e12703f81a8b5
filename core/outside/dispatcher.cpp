#include "core/outside/dispatcher.hpp"

#include <algorithm>

#include "core/outside/caller.hpp"
#include "core/outside/exchange.hpp"
#include "core/support/signals.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Batches grow until they take about this long.
constexpr double batch_seconds = 3;
constexpr u64 largest_batch = 1 << 20;

Invocation invocation_of(const Batch& batch, std::size_t worker) {
  constexpr std::size_t spare_output = 16 << 20;
  const OutsideModel& model = *batch.model;
  return {.worker = worker,
          .command = model.command.words,
          .folder = model.folder,
          .input = arguments_csv(batch),
          .timeout = model.command.timeout.value_or(HUGE_VAL),
          .most_output = spare_output + 64 * batch.numbers.size()};
}

/// Enough of them to reach past a Fortran program's backtrace.
std::string last_lines(std::string_view text) {
  constexpr std::size_t most_lines = 25;
  constexpr std::size_t longest = 300;
  const std::vector<std::string_view> lines = split(trimmed(text), '\n');
  std::string shown;
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), most_lines)))
    shown += "\n    " + printable(line.substr(0, longest));
  return shown;
}

/// Which row it may have stopped at: the first for which it wrote no line that starts as a number.
std::string rows_given(const Batch& batch, std::string_view output) {
  if (batch.rows() == 1) return arguments_text(batch);
  const i64 written = std::ranges::count_if(split(output, '\n'), [](std::string_view line) {
    return read_number(trimmed(line.substr(0, line.find(',')))).has_value();
  });
  const bool is_short = written < batch.rows();
  return fmt::format("{}, of which the first {}is {}", counted(batch.rows(), "row"),
                     is_short ? "without a result " : "",
                     arguments_text(batch.part(is_short ? written : 0, 1)));
}

Error failure_of(const Batch& batch, const Ending& ending) {
  const OutsideModel& model = *batch.model;
  std::vector<std::string> words;
  for (const std::string& word : model.command.words) words.push_back(printable(shell_word(word)));
  std::string text =
      fmt::format("the command of {} ({}) {}\n  It was given {}", model.name, joined(words, " "),
                  ending.problem, rows_given(batch, ending.output));
  if (!trimmed(ending.errors).empty()) {
    text += "\n  Its standard error ends:" + last_lines(ending.errors);
  } else if (const std::string_view output = trimmed(ending.output); !output.empty()) {
    text += "\n  Its last line of output is:" + last_lines(output.substr(output.rfind('\n') + 1));
  }
  return {ExitStatus::machine_failed, model.position, text};
}

}  // namespace

u64 Dispatcher::workers_of(const OutsideModel& model) const {
  return model.is_supplied() ? 1 : model.command.workers.value_or(workers_);
}

u64 Dispatcher::appetite(const OutsideModel& model) const {
  return workers_of(model) * std::min(model.command.batch.value_or(1), largest_batch);
}

Batch Dispatcher::take_batch(Batch& rest, u64 most) {
  const OutsideModel& model = *rest.model;
  const u64 size =
      model.command.batch.value_or(batch_sizes_.try_emplace(model.name, 1).first->second);
  const auto rows = static_cast<i64>(std::min<u64>(std::min(size, most), rest.rows()));
  const Batch batch = rest.part(0, rows);
  rest = rest.part(rows, rest.rows() - rows);
  sent += rows;
  return batch;
}

void Dispatcher::note_time(const Batch& batch, double seconds) {
  const double wanted =
      std::min(batch_seconds, batch.model->command.timeout.value_or(HUGE_VAL) / 8);
  const auto rows = static_cast<double>(batch.rows());
  const auto fitting = static_cast<u64>(
      std::clamp<double>(rows * std::min(4.0, wanted / seconds), 1, largest_batch));
  u64& size = batch_sizes_[batch.model->name];
  size = seconds < wanted ? std::max(size, fitting) : fitting;
}

void Dispatcher::evaluate(const Batch& all, const std::function<void(const Batch&)>& done,
                          const std::function<void()>& waiting) {
  const SignalTrap trap;
  if (!all.model->is_supplied()) {
    try {
      return run_commands(all, done, waiting);
    } catch (...) {
      processes_->kill_all();
      throw;
    }
  }
  for (Batch rest = all; rest.rows() > 0; waiting()) {
    if (noted_signal() != 0) throw Interrupted{noted_signal()};
    const Stopwatch timing;
    const Batch batch = take_batch(rest, largest_batch);
    ask_caller(caller_, batch);
    note_time(batch, timing.seconds());
    done(batch);
  }
}

void Dispatcher::run_commands(Batch rest, const std::function<void(const Batch&)>& done,
                              const std::function<void()>& waiting) {
  const u64 workers = workers_of(*rest.model);
  const u64 even_share = (rest.rows() + workers - 1) / workers;
  std::map<std::size_t, Batch> running;
  for (; rest.rows() > 0 || !running.empty(); waiting()) {
    for (std::size_t worker = 0; worker < workers && rest.rows() > 0 && noted_signal() == 0;
         ++worker) {
      if (running.contains(worker)) continue;
      processes_->start(invocation_of(running[worker] = take_batch(rest, even_share), worker));
    }
    // The batches that ended well are kept before any failure is reported.
    std::optional<Error> failure;
    for (Ending& ending : processes_->collect()) {
      const Batch batch = running.extract(ending.worker).mapped();
      try {
        if (ending.problem.empty()) read_results_csv(ending.output, batch);
      } catch (const Error& error) {
        ending.problem = error.cause();
      }
      if (!ending.problem.empty()) {
        failure = failure_of(batch, ending);
        continue;
      }
      note_time(batch, ending.seconds);
      done(batch);
    }
    if (noted_signal() != 0) throw Interrupted{noted_signal()};
    if (failure) throw Error(*failure);
  }
}

}  // namespace tombola

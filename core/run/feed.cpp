#include "core/run/feed.hpp"

#include <algorithm>

#include "core/run/recorder.hpp"

namespace tombola {
namespace {

/// Copies each row of `from` into that of `to`, from column `first` on.
void copy_columns(std::span<const double> from, std::span<double> to, i64 rows, i64 first) {
  const i64 width = std::ssize(from) / rows;
  const i64 stride = std::ssize(to) / rows;
  for (i64 row = 0; row < rows; ++row) {
    for (i64 k = 0; k < width; ++k) to[row * stride + first + k] = from[row * width + k];
  }
}

/// Whether under half of the first rows differ from each other.
bool mostly_repeat(std::span<const double> numbers, i64 rows) {
  constexpr i64 looked_at = 256;
  const std::size_t width = numbers.size() / rows;
  std::set<std::string_view> seen;
  i64 sent = 0;
  for (i64 k = 0; k < std::min(rows, looked_at); ++k) {
    const std::span<const double> row = numbers.subspan(k * width, width);
    if (std::ranges::any_of(row, [](double x) { return std::isnan(x); })) continue;
    seen.emplace(reinterpret_cast<const char*>(row.data()), row.size_bytes());
    ++sent;
  }
  return 2 * std::ssize(seen) < sent;
}

}  // namespace

Feed::Feed(Plan& plan, const Program& program)
    : plan_(&plan),
      calls_(program.outside_calls),
      columns_(program.given_columns),
      use_(program.role == Role::run ? Calls::Use::once : Calls::Use::again) {
  for (int stage = 0;; ++stage) {
    std::vector<NodeId> arguments;
    for (const OutsideCall& call : calls_) {
      if (call.stage == stage)
        arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
    }
    if (arguments.empty()) break;
    recorders_.push_back(std::make_unique<Recorder>(
        plan, arguments, program.role == Role::run ? Role::replay : program.role, most_samples()));
  }
}

Feed::~Feed() = default;

u64 Feed::fewest_samples() const {
  u64 samples = 1;
  for (const OutsideCall& call : calls_)
    samples =
        std::max(samples, plan_->calls->dispatcher().appetite(plan_->outside_models[call.model]) /
                              call.times);
  return std::min(samples, most_samples());
}

u64 Feed::most_samples() const {
  constexpr i64 most_numbers = 1 << 21;
  i64 numbers = std::max<i64>(columns_, 1);
  for (const OutsideCall& call : calls_)
    numbers += call.times * width_of(plan_->outside_models[call.model].arguments);
  return std::clamp<u64>(most_numbers / numbers, 1, 1 << 15);
}

std::vector<std::string> Feed::warnings() const {
  std::vector<std::string> warnings;
  for (const int number : repeating_models_) {
    const OutsideModel& model = plan_->outside_models[number];
    warnings.push_back(
        diagnostic(model.position, "warning",
                   fmt::format("many samples give {} the same arguments, and share one call; if it "
                               "draws random numbers of its own, the results are wrong, so pass it "
                               "a seed such as integers(0, 2^31 - 1)",
                               model.name)));
  }
  return warnings;
}

Effort Feed::compile(const Device& device) {
  Effort effort;
  for (const auto& recorder : recorders_) effort += recorder->compile(device);
  return effort;
}

void Feed::make_calls(int stage, const std::vector<Value>& arguments, Value& table,
                      const std::function<void(double)>& progress) {
  const i64 samples = table.shape.rows;
  // All the calls of one model go together, so that its workers have as much as possible to share.
  for (int number = 0; number < std::ssize(plan_->outside_models); ++number) {
    const OutsideModel& model = plan_->outside_models[number];
    const auto is_due = [&](const OutsideCall& call) {
      return call.stage == stage && call.model == number;
    };
    const i64 width = width_of(model.arguments);
    i64 times = 0;
    for (const OutsideCall& call : calls_) times += is_due(call) ? call.times : 0;
    if (times == 0) continue;

    std::vector<double> rows(samples * times * width);
    std::vector<double> own;
    auto argument = arguments.begin();
    i64 column = 0;
    for (const OutsideCall& call : calls_) {
      if (call.stage == stage && call.model != number) argument += std::ssize(call.arguments);
      if (!is_due(call)) continue;
      own.resize(samples * call.times * width);
      i64 first = 0;
      for (const Port& port : model.arguments)
        copy_columns((argument++)->items, own, samples * call.times,
                     std::exchange(first, first + port.shape.size()));
      copy_columns(own, rows, samples, std::exchange(column, column + call.times * width));
    }
    if (mostly_repeat(rows, samples)) repeating_models_.insert(number);
    const std::vector<double> results = plan_->calls->results(model, rows, use_, progress);
    auto next = results.begin();
    for (i64 sample = 0; sample < samples; ++sample) {
      for (const OutsideCall& call : calls_) {
        const i64 count = is_due(call) ? call.times * width_of(model.results) : 0;
        std::copy_n(std::exchange(next, next + count), count,
                    &table.items[sample * columns_ + call.first_column]);
      }
    }
  }
}

void Feed::fill(Kernel& kernel, u64 seed, u64 first, u64 count, const Value& given,
                const std::function<void(u64)>& progress) {
  if (columns_ == 0) return;
  const auto rows = static_cast<i64>(count);
  Value table = given;
  if (calls_outside()) {
    table = {Shape::matrix(rows, columns_), std::vector<double>(rows * columns_)};
    copy_columns(given.items, table.items, rows, 0);
  }
  const auto stages = static_cast<double>(recorders_.size());
  for (int stage = 0; stage < std::ssize(recorders_); ++stage) {
    const auto tell = [&](double share) {
      progress(std::llround(static_cast<double>(count) * (stage + share) / stages));
    };
    make_calls(stage, recorders_[stage]->record(seed, first, count, table), table, tell);
  }
  table.items.insert(table.items.begin(),
                     {from_bits(first), from_bits(count), from_bits(table.shape.columns)});
  if (kernel.given_table) kernel.arguments.fill(*kernel.given_table, std::move(table.items));
}

}  // namespace tombola

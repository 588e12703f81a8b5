#include "tombola/experiment.hpp"

#include <csignal>
#include <mutex>

#include "core/app/job.hpp"
#include "core/formats/public_fields.hpp"
#include "core/support/signals.hpp"

namespace tombola {
namespace {

Output output_of(const Result& result) {
  std::vector<Field> fields = public_fields(result);
  if (const Field* const kept = result.find("values")) fields.push_back(*kept);
  Output output;
  output.texts["warnings"] = result.warnings;
  for (const Field& field : fields) {
    if (const auto* const texts = std::get_if<std::vector<std::string>>(&field.items)) {
      output.texts[field.name] = *texts;
      continue;
    }
    if (const auto* const counts = std::get_if<std::vector<u64>>(&field.items))
      output.counts[field.name] = *counts;
    std::vector<double>& numbers = output.numbers[field.name];
    for (std::size_t i = 0; i < field.size(); ++i) numbers.push_back(field.number(i));
  }
  return output;
}

/// A signal that ended the compiler goes on to the calling program, once all is cleaned up.
JobResult run_passing_on_signals(const Job& job) {
  try {
    return run_job(job);
  } catch (const Interrupted& interruption) {
    take_signal();
    std::raise(interruption.signal);
    fail_machine("a signal interrupted the compiler");
  }
}

}  // namespace

Results run_experiment(const std::filesystem::path& file, const RunSettings& settings) {
  // HDF5 is not safe to use from several threads.
  static std::mutex mutex;
  const std::scoped_lock turn(mutex);
  if (settings.threads < 0) fail({}, "threads must not be negative");
  Results results;
  const JobResult done = run_passing_on_signals(
      {.file = file,
       .overrides = settings.set,
       .device = settings.device,
       .threads = settings.threads,
       .save = !settings.output.empty(),
       .output = settings.output,
       .tell = [&](const std::string& message) { results.warnings.push_back(message); }});
  if (done.unsaved) throw Error(*done.unsaved);
  if (done.invalid) throw std::runtime_error(results.warnings.back());
  const Outcome& outcome = done.outcomes.front();
  results.samples = outcome.samples;
  results.stopped_by = outcome.stopped_by;
  results.device = outcome.device;
  for (const Result& result : outcome.outputs) results.outputs[result.name] = output_of(result);
  return results;
}

}  // namespace tombola

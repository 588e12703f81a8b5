#include "core/run/simulation.hpp"

#include <future>

#include "core/run/pilot.hpp"
#include "core/run/provenance.hpp"
#include "core/run/rare_search.hpp"
#include "core/support/embedded.hpp"
#include "core/support/hash.hpp"
#include "core/support/stopwatch.hpp"

namespace tombola {

Simulation::Simulation(Plan& plan, const Device& device, bool with_plots,
                       std::optional<Kernel> kernel, const Outcome* earlier)
    : plan_(&plan), device_(device), replayer_(plan, device) {
  const Stopwatch searching;
  const Effort search_effort = steer(plan, device, earlier);
  pilot_seconds_ = std::max(searching.seconds() - search_effort.seconds, 0.0);

  if (earlier != nullptr) check_same_parts(*earlier, plan);

  const Stopwatch compiling;
  const Program program = main_program(plan, device.gpu.has_value());
  feed_ = std::make_unique<Feed>(plan, program);
  kernel_ = kernel && !plan.rare ? std::move(*kernel) : make_kernel(plan, program);
  Pilot pilot(plan);
  if (with_plots) nulls_.emplace(plan);
  std::future<Effort> pilot_effort = std::async(std::launch::async, [&] {
    return pilot.recorder() != nullptr ? pilot.recorder()->compile(device) : Effort();
  });
  std::future<Effort> nulls_effort =
      std::async(std::launch::async, [&] { return nulls_ ? nulls_->draw(device) : Effort(); });
  engine_ = make_engine(device, kernel_);
  effort_.compiled = pilot_effort.get().compiled || engine_->effort.compiled;
  effort_.compiled = nulls_effort.get().compiled || effort_.compiled || search_effort.compiled;
  effort_.compiled = feed_->compile(device).compiled || effort_.compiled;
  effort_.seconds = compiling.seconds() + search_effort.seconds;

  const Stopwatch piloting;
  pilot.calibrate();
  for (std::size_t k = 0; k < plan.outputs.size(); ++k)
    kernel_.arguments.fill(kernel_.settings_tables[k], plan.outputs[k].estimator->settings);
  engine_->start(plan.experiment.seed);
  pilot_seconds_ += piloting.seconds();
}

void Simulation::call_outside(SampleRange samples, const std::function<void(u64)>& progress) {
  feed_->fill(kernel_, plan_->experiment.seed, samples.first, samples.count, {}, progress);
  engine_->take_arguments();
}

Effort Simulation::effort() const {
  return {effort_.compiled || replayer_.effort.compiled || plan_->registry->compiled,
          effort_.seconds + replayer_.effort.seconds};
}

void Simulation::simplify(Words& words) const {
  for (std::size_t k = 0; k < plan_->outputs.size(); ++k)
    plan_->outputs[k].estimator->simplify(pooled_words_of(layout(), k, words));
}

std::vector<Result> Simulation::results(const Words& words, SampleRange samples, bool whole) {
  std::vector<std::pair<u64, Result>> reduced;
  for (std::size_t k = 0; k < plan_->outputs.size(); ++k) {
    const Estimator& estimator = *plan_->outputs[k].estimator;
    if (!whole && !estimator.has_error_bar) continue;
    Evidence evidence = evidence_of(estimator.accumulator, layout(), k, words, plan_->points,
                                    samples, plan_->samples);
    if (whole) evidence.replay = std::bind_front(&Replayer::replay, &replayer_);
    reduced.emplace_back(estimator.place, estimator.result(evidence));
  }
  return assembled_outputs(std::move(reduced), plan_->formulas, plan_->points);
}

std::string Simulation::fingerprint() const {
  std::string all =
      fmt::format("{} {} {} {} {}", device_.gpu ? "gpu" : "cpu", plan_->experiment.seed,
                  plan_->replicates, hash_of(kernel_.unit.source), embedded_hash());
  for (const auto& source : kernel_.unit.plugin_sources) all += hash_of(source->text);
  const std::vector<char> bytes = kernel_.arguments.bytes([&](const KernelTable& table) {
    all += hash_of({static_cast<const char*>(table.data.get()), table.bytes});
    return nullptr;
  });
  return hash_of(all.append(bytes.data(), bytes.size()));
}

}  // namespace tombola

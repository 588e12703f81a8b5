#include "core/outside/calls.hpp"

#include <algorithm>

#include "core/support/hash.hpp"
#include "core/support/signals.hpp"

namespace tombola {
namespace {

/// Arguments and results together: 32 MB.
constexpr i64 most_remembered = 1 << 22;

/// It leaves out the program's own files, so that a run can go on after a fault in them is mended.
std::string identity_of(const OutsideModel& model) {
  std::string text = hash_of(model.name);
  for (const std::string& word : model.command.words) text += hash_of(word);
  for (const auto* const ports : {&model.arguments, &model.results}) {
    text += ';';
    for (const Port& port : *ports) text += hash_of(port.name) + port.shape.described();
  }
  return hash_of(text);
}

}  // namespace

std::vector<double> Calls::results(const OutsideModel& model, std::span<const double> arguments,
                                   Use use, const std::function<void(double)>& progress) {
  const i64 given = width_of(model.arguments);
  const i64 wanted = width_of(model.results);
  const std::string identity = identity_of(model);
  KnownPoints& points = points_.try_emplace(identity, given, given + wanted).first->second;
  const i64 known = points.size();
  const std::vector<i64> numbers = points.find_or_add(arguments, use == Use::again);

  i64 missing = points.size() - known;
  const auto done = [&](const Batch& batch) {
    if (journal_) journal_->append(identity, points, batch.numbers);
    points.note_answered(batch.numbers);
    missing -= batch.rows();
  };
  const auto waiting = [&] {
    if (progress) progress(1 - static_cast<double>(missing) / static_cast<double>(numbers.size()));
  };
  if (!has_stopped_ && missing > 0) {
    has_stopped_ = true;
    dispatcher_.evaluate({&model, points.rows_from(known)}, done, waiting);
    has_stopped_ = false;
  }

  std::vector<double> results(numbers.size() * wanted, NAN);
  const std::span<const double> rows = points.rows_from(0);
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (numbers[k] < 0) continue;
    if (points.is_answered(numbers[k])) {
      std::copy_n(&rows[numbers[k] * points.width() + given], wanted, &results[k * wanted]);
    } else if (use == Use::once) {
      throw Interrupted{noted_signal()};
    }
  }
  return results;
}

bool Calls::is_full() const {
  i64 numbers = 0;
  for (const auto& [model, points] : points_) numbers += points.unpinned() * points.width();
  return numbers > most_remembered && !has_stopped_;
}

void Calls::forget() {
  for (auto& [model, points] : points_) points.forget_unpinned();
  if (journal_) journal_->rewrite(points_);
}

}  // namespace tombola

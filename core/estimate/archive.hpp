// An estimator as plain fields, so that shards can be merged without planning the experiment again.
#pragma once

#include "core/estimate/estimator.hpp"
#include "core/support/error.hpp"

namespace tombola {

/// Writes members into a Result, or reads them back, through one list of calls.
class Archive {
 public:
  explicit Archive(Result& target) : target_(&target), source_(&target) {}
  explicit Archive(const Result& source) : source_(&source) {}

  bool reading() const { return target_ == nullptr; }

  template <class T> void operator()(const std::string& name, std::vector<T>& items) {
    if (!reading()) return target_->add(name, {{name + "_item", items.size()}}, items);
    const auto* const stored = std::get_if<std::vector<T>>(&(*source_)[name].items);
    if (stored == nullptr) fail({}, "the state of output '{}' is damaged", source_->name);
    items = *stored;
  }

  /// A text, a double, or a whole number or truth value that is not negative.
  template <class T> void operator()(const std::string& name, T& item) {
    using Stored = std::conditional_t<std::is_integral_v<T> || std::is_enum_v<T>, u64, T>;
    std::vector<Stored> one{static_cast<Stored>(item)};
    (*this)(name, one);
    item = static_cast<T>(one.at(0));
  }

  void operator()(const std::string& name, Shape& shape);
  void operator()(const std::string& name, Labels& labels);
  void operator()(const std::string& name, std::vector<Segment>& segments);

 private:
  Result* target_ = nullptr;
  const Result* source_;
};

Result archived(Estimator& estimator);
/// It can give results, but cannot be calibrated.
std::unique_ptr<Estimator> restored(const Result& archive);

}  // namespace tombola

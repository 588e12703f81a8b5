// A formula's value as the language sees it: a node, with labels, selections and text.
#pragma once

#include <array>
#include <memory>
#include <set>

#include "core/ir/graph.hpp"
#include "core/support/error.hpp"

namespace tombola {

struct Axis {
  Labels labels;
  /// For a selection that differs by sample: the node keeps every item, and this says which count.
  std::optional<NodeId> mask;
};

struct Term;

/// What has named parts: a table, or the results of a function.
class Record {
 public:
  Record() = default;
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;
  virtual ~Record() = default;

  virtual Term field(const std::string& name, const Position& position) = 0;
  virtual std::vector<std::string> names() const = 0;
  virtual std::string described() const = 0;
  /// What it stands for where an array is needed, if it can be one.
  virtual std::optional<Term> as_array();
  /// For a table, the length of every field.
  virtual std::optional<i64> row_count() { return std::nullopt; }
  /// Whether its fields may still be read once the plan is made.
  virtual bool outlives_lowering() const { return true; }
};

struct Term {
  NodeId node = -1;
  std::array<Axis, 2> axes;
  /// For text, the codes that may occur.
  std::shared_ptr<const std::set<double>> vocabulary;
  /// If set, there is no node; but rows drawn from a table keep their positions there.
  std::shared_ptr<Record> record;
  /// For a discrete input.
  std::optional<NodeId> log_probability;

  bool is_text() const { return vocabulary != nullptr; }
  bool is_selection() const { return axes[0].mask || axes[1].mask; }
  /// Another node, with the same axes and kind of item.
  Term with(NodeId other) const { return {other, axes, vocabulary}; }
};

inline std::optional<Term> Record::as_array() { return std::nullopt; }

/// Gives each text a number, which is all that kernels see of it.
class TextCodes {
 public:
  double code(const std::string& text) {
    const auto [found, added] = codes_.emplace(text, static_cast<double>(texts_.size()));
    if (added) texts_.push_back(text);
    return found->second;
  }
  /// Empty for NaN.
  std::string text(double code) const {
    return code >= 0 && code < static_cast<double>(texts_.size())
               ? texts_[static_cast<std::size_t>(code)]
               : "";
  }
  std::vector<std::string> texts(const std::vector<double>& codes) const {
    std::vector<std::string> all;
    all.reserve(codes.size());
    for (const double one : codes) all.push_back(text(one));
    return all;
  }
  /// For each code, its place among all texts by code point.
  std::vector<double> ranks() const {
    std::vector<double> ranks(texts_.size());
    double next = 0;
    for (const auto& entry : codes_) ranks[static_cast<std::size_t>(entry.second)] = next++;
    return ranks;
  }

 private:
  std::map<std::string, double> codes_;
  std::vector<std::string> texts_;
};

}  // namespace tombola

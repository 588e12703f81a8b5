// The nested blocks of a kernel's body, into which statements go in any order.
//
// A scope is a row of stages, each some statements and then some loops. What a loop computes is
// ready in the next stage, so loops of one length in one stage can be, and are, the same loop.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tombola/detail/scalar.hpp"

namespace tombola {

class Scope {
 public:
  Scope() = default;

  /// Adds a statement that costs about `cost` additions.
  void add(int stage, std::string statement, double cost = 0);
  /// Puts statements before all the others of a stage.
  void add_first(int stage, const std::vector<std::string>& statements);
  /// The stage after the last one in which this name stands.
  int stage_after(std::string_view name) const;
  /// The loop of this length in this stage; `fresh` names its counter if it is new. The threads
  /// that share a sample divide a `divided` loop among them.
  Scope& loop(int stage, i64 trips, bool divided, const std::string& fresh);
  /// A block that is seldom entered.
  Scope& branch(int stage, const std::string& condition);
  /// Statements for the end of this scope's body, and for just after it.
  void at_end(std::string statement) { ending_.push_back(std::move(statement)); }
  void afterwards(std::string statement) { following_.push_back(std::move(statement)); }

  Scope* parent() const { return parent_; }
  int depth() const { return depth_; }
  /// Its stage in its parent.
  int stage() const { return stage_; }
  const std::string& counter() const { return counter_; }
  i64 trips() const { return trips_; }
  bool divided() const { return divided_; }
  /// How often its body runs for one sample.
  double runs() const { return runs_; }
  /// Of one pass through its body.
  double cost() const;

  void render_body(std::string& out, int indent) const;

 private:
  struct Stage {
    std::vector<std::string> statements;
    std::vector<std::unique_ptr<Scope>> children;
  };

  Scope& child(int stage, double passes);
  void render(std::string& out, int indent) const;
  static void render_stage(const Stage& stage, std::string& out, int indent);
  /// The size of its body once compiled, and how far to unroll it, within a budget for each loop.
  double code_size(double budget) const;
  i64 unrolling(double budget) const;

  Scope* parent_ = nullptr;
  int depth_ = 0;
  int stage_ = 0;
  std::string counter_;
  std::string condition_;
  i64 trips_ = 1;
  bool divided_ = false;
  double runs_ = 1;
  double own_cost_ = 0;
  std::map<int, Stage> stages_;
  std::vector<std::string> ending_;
  std::vector<std::string> following_;
};

}  // namespace tombola

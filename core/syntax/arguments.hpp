// Matches the arguments of a call to the parameters that it takes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/syntax/syntax.hpp"

namespace tombola {

/// The parameters are written as in the manual: "x, k, *, show=, tail=upper". Those with `=` are
/// optional, and those after `*` must be given by name. The call must outlive this.
class Arguments {
 public:
  Arguments(const Formula& call, std::string_view parameters);

  const Formula& call() const { return *call_; }
  /// Null if it was left out.
  const Formula* find(const std::string& parameter) const;
  const Formula& operator[](const std::string& parameter) const { return *given_.at(parameter); }
  /// Of the argument, or else of the call.
  const Position& position(const std::string& parameter) const;
  /// An argument that is one of some words, quoted or not; `choices[0]` if it was left out.
  std::string word(const std::string& parameter, const std::vector<std::string>& choices) const;

 private:
  const Formula* call_;
  std::map<std::string, const Formula*> given_;
};

}  // namespace tombola

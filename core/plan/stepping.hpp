// The statements that take each lane of a kernel through its run of an enumeration's cases.
#pragma once

#include "core/plan/emitter.hpp"

namespace tombola {

struct Stepping {
  /// Unranks each lane's first case.
  std::vector<std::string> start;
  /// Moves on to the next like an odometer, last input fastest.
  std::vector<std::string> step;
};

Stepping write_stepping(const Plan& plan, Emitter& emitter);

}  // namespace tombola

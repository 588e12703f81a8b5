/*
tombola: 1
function: period
summary: The period of a pendulum, from a C library.
parameters:
  length: in metres
  angle: that it is released from, in radians
link: [libpendulum.so]
examples: ["period(1, 0.5)"]
*/
#pragma once

#include "tombola/plugin.hpp"

extern "C" double period_of(double length, double angle);

namespace tombola::plugins::period {

inline double call(double length, double angle) { return period_of(length, angle); }

}  // namespace tombola::plugins::period

#pragma once

#include "core/outcome/outcome.hpp"

namespace tombola {

/// Every combination of the values of each NAME=A,B,C, the last name fastest. Commas inside
/// brackets or quotes belong to a value. With no sweeps there is one point, which sets nothing.
std::vector<Pairs> sweep_points(const std::vector<std::string>& sweeps);

}  // namespace tombola

#pragma once

#include "core/backend/engine.hpp"

namespace tombola {

std::unique_ptr<Engine> make_cpu_engine(const Device& device, const Kernel& kernel);

}  // namespace tombola

// Everything a plugin may use. docs/plugins.md describes the contract.
#pragma once

#include "core/kernel/coordinates.hpp"
#include "core/kernel/vector.hpp"
#include "tombola/random.hpp"

#if defined(TOMBOLA_HOST)
#include "core/kernel/setup.hpp"
#endif

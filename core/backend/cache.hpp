// The compile cache. An entry is compiled code followed by its hash, and is published by rename,
// so racing runs and damaged files cost only a compilation. Its source lies beside it, to be read.
#pragma once

#include <functional>

#include "core/backend/unit.hpp"
#include "core/support/files.hpp"

namespace tombola {

/// Where the environment says the cache is; empty if it names no place.
Path configured_cache();
/// That folder if it can be written and is the user's own; else one that lasts for this process.
const Path& cache_folder();

struct CacheEntry {
  Path path;
  std::string code;
  Effort effort;
};

/// `toolchain` names all else that shapes the code: the compiler, its flags and the processor.
CacheEntry cached(const Unit& unit, std::string_view toolchain, std::string_view extension,
                  const std::function<std::string()>& compile);

}  // namespace tombola

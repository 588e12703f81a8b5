// The library's bulk calls and the standard library's peer, for cpu_library.py to call.
#include <algorithm>
#include <random>

#include "tombola/host.hpp"

using namespace tombola;

extern "C" {

void shuffle(u32* items, u64 count) { host::shuffle(items, count, 1, 1); }

void standard_shuffle(u32* items, u64 count) {
  std::shuffle(items, items + count, std::mt19937_64(1));
}

void histogram(const double* values, u64 count, u64 bins, u64* counts) {
  host::histogram(values, count, EvenBins(bins, 0, 1), counts, 1);
}
}

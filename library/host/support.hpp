// What the bulk calls on the host share: threads, and loops compiled for each instruction set.
#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "core/support/resources.hpp"
#include "tombola/host.hpp"

// Before a function whose loops the compiler is to vectorise. The best version is chosen on loading.
#if defined(__x86_64__) && !defined(__clang__)
#define TOMBOLA_VECTORISED \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TOMBOLA_VECTORISED
#endif

namespace tombola::bulk {

/// As many as were asked for, but no more than can each have `least` of the work.
inline u64 threads_for(int asked, u64 work, u64 least = 1 << 16) {
  require_argument(asked >= 0, "threads must not be negative");
  const u64 threads = asked > 0 ? asked : usable_cores();
  return greater<u64>(lesser(threads, work / least), 1);
}

/// Calls `work(task)` for every task. It must not throw.
template <class F> void in_parallel(u64 tasks, u64 threads, F work) {
  std::atomic<u64> next = 0;
  const auto take_tasks = [&] {
    for (u64 task = next++; task < tasks; task = next++) work(task);
  };
  std::vector<std::jthread> others;
  for (u64 k = 1; k < lesser(threads, tasks); ++k) others.emplace_back(take_tasks);
  take_tasks();
}

/// Calls `work(first, count)` for pieces of at most `size` that make up `count`.
template <class F> void in_pieces(u64 count, u64 size, u64 threads, F work) {
  in_parallel((count + size - 1) / size, threads,
              [&](u64 piece) { work(piece * size, lesser(size, count - piece * size)); });
}

/// Block `block` of `count` consecutive samples: all their first words, then their second, and so on.
void philox_blocks(u64 seed, u32 stream, u32 block, u64 first_sample, u64 count, u32* words);

}  // namespace tombola::bulk

// Finds a rare event, and chooses how a run will reach it.
#pragma once

#include "core/rare/explorer.hpp"
#include "core/rare/steering.hpp"

namespace tombola {

inline constexpr u64 fewest_rare_samples = 1 << 14;
inline constexpr i64 most_steered_scores = 1 << 16;

/// Each input that the margin reads, with its number of scores.
using SteeredInputs = std::vector<std::pair<std::string, i64>>;

/// The most points that the search evaluates at once.
u64 search_batch(u64 dimensions, u64 samples);

/// It takes at most half of the run's `samples`. Annealing evaluates the margin in a loop, which not
/// every model allows.
Steering search(const Explorer::Evaluate& evaluate, const SteeredInputs& inputs, u64 samples,
                bool may_anneal);

}  // namespace tombola

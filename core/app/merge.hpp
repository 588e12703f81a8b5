// Joins the shards of a run. It needs the files alone: no experiment, data, plugin or compiler.
#pragma once

#include "core/outcome/outcome.hpp"

namespace tombola {

/// Each with the name of its file. Fails, naming it, on a missing, repeated, foreign or unfinished shard.
Outcome merge_shards(std::vector<std::pair<std::string, Outcome>> shards);

}  // namespace tombola

// The manual of everything that an experiment can name, made from the definitions themselves.
#pragma once

#include "core/plugin/registry.hpp"

namespace tombola {

struct ManualEntry {
  /// "sampler", "input", "function" or "output".
  std::string kind;
  std::string name;
  /// Such as "normal(mean=0, sd=1)".
  std::string usage;
  std::string summary;
  std::string details;
  std::vector<std::string> examples;
  /// Each parameter with what it means.
  std::vector<std::pair<std::string, std::string>> parameters;
};

ManualEntry manual_entry(const Plugin& plugin);
/// In that order of kinds.
std::vector<ManualEntry> manual(Registry& registry);

}  // namespace tombola

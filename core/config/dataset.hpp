// Reads an array from an HDF5 file.
#pragma once

#include "core/formula/value.hpp"
#include "core/support/files.hpp"

namespace tombola {

struct Dataset {
  /// With no items, if it is text.
  Value value;
  std::vector<std::string> texts;
  bool truth = false;
};

Dataset read_dataset(const Path& file, const std::string& path, const Position& position);

}  // namespace tombola

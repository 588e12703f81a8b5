// Reads an array from an HDF5 or netCDF-4 file.
#pragma once

#include "core/support/files.hpp"
#include "core/support/value.hpp"

namespace tombola {

struct Dataset {
  /// With no items, if it is text.
  Value value;
  std::vector<std::string> texts;
  bool truth = false;
  /// How many items the file marks as missing. They are NaN.
  std::size_t missing = 0;
};

Dataset read_dataset(const Path& file, const std::string& path, const Position& position);

}  // namespace tombola

// Cuts delimited text into a header and rows, finding the delimiter and the header by itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/support/error.hpp"

namespace tombola {

struct Cell {
  std::string text;
  /// In the source.
  std::size_t offset = 0;
};
using Row = std::vector<Cell>;

struct Grid {
  char delimiter = ',';
  /// A column of R's row names has an empty name.
  Row header;
  /// All as long as the header. Blank rows are left out.
  std::vector<Row> rows;
};

struct GridOptions {
  std::optional<char> delimiter;
  std::optional<bool> header;
};

Grid read_grid(const std::shared_ptr<const Source>& source, const GridOptions& options);

}  // namespace tombola

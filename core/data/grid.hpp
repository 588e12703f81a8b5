// Finds the table in the records of a CSV file: its header, its rows, and what is doubtful in them.
#pragma once

#include "core/data/csv.hpp"

namespace tombola {

struct Grid {
  char delimiter = ',';
  /// A name may be empty, as that of a column of R's row names is.
  Row header;
  /// All as long as the header.
  std::vector<Row> rows;
  /// How many records of empty fields and repeated headers are left out of `rows`.
  std::size_t dropped = 0;
  /// Whether lines other than comments are skipped above the header.
  bool has_title = false;
  /// The offset of the first row that looks like the start of another table.
  std::optional<std::size_t> second_table;
  /// Ready to print.
  std::vector<std::string> warnings;
};

struct GridOptions {
  std::optional<char> delimiter;
  std::optional<bool> header;
  bool drop_missing = false;
};

Grid read_grid(const std::shared_ptr<const Source>& source, const GridOptions& options);

}  // namespace tombola

// Cuts delimited text into records, as RFC 4180 says, and finds its delimiter.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/support/error.hpp"

namespace tombola {

struct Cell {
  std::string text;
  /// In the source, at the opening quote if there is one.
  std::size_t offset = 0;

  bool filled() const { return !text.empty(); }
};
/// A blank line is a row of one empty cell.
using Row = std::vector<Cell>;

inline bool is_blank(const Row& row) { return std::ranges::none_of(row, &Cell::filled); }

class CsvText {
 public:
  /// Without a `delimiter`, it is the one that a first line such as `sep=;` names, or else the one
  /// that cuts the longest run of rows to the same length.
  CsvText(std::shared_ptr<const Source> source, std::optional<char> delimiter);

  char delimiter() const { return delimiter_; }
  /// A warning, ready to print, if another delimiter fits as well.
  const std::optional<std::string>& doubt() const { return doubt_; }

  /// The first records, which are enough to find the header. Of the lines that start with `#`, they
  /// include those with the usual number of fields.
  std::vector<Row> sample() const;
  /// All records. A line that starts with `#` is one only if its number of fields is in `widths`.
  std::vector<Row> records(const std::set<std::size_t>& widths) const;

  Position position(const Cell& cell) const { return {source_, cell.offset}; }
  bool is_quoted(const Cell& cell) const { return source_->text[cell.offset] == '"'; }
  bool starts_with_hash(const Row& row) const { return source_->text[row[0].offset] == '#'; }

 private:
  void find_delimiter();
  bool has_only_decimal_commas() const;

  std::shared_ptr<const Source> source_;
  std::size_t start_ = 0;
  char delimiter_ = ',';
  std::optional<std::string> doubt_;
};

/// The commonest number of fields in rows that are not blank and have at least `least`. It is the
/// greater on a tie, and 0 if there are no such rows.
std::size_t usual_width(const std::vector<Row>& rows, std::size_t least = 1);

}  // namespace tombola

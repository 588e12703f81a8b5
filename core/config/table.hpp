// A CSV file as columns of numbers or of text. A cell is judged only when its column is used.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/config/csv.hpp"

namespace tombola {

struct TableOptions : GridOptions {
  std::optional<char> decimal;
  bool drop_missing = false;
  /// Columns to take as text although they hold numbers.
  std::vector<std::string> text_columns;
};

/// Thrown when using a column drops more rows, so that what was read before is out of date.
struct RowsDropped {};

class Table {
 public:
  Table(std::shared_ptr<const Source> source, TableOptions options, const Position& position);

  const std::string& file() const { return source_->name; }
  std::vector<std::string> names() const;
  std::size_t find(const std::string& name, const Position& position) const;
  std::size_t column_count() const { return grid_.header.size(); }
  const std::string& name(std::size_t column) const { return grid_.header[column].text; }
  /// Whether at least half of its cells that are not missing are numbers. R's row names never are.
  bool is_numeric(std::size_t column) const;
  /// Fails if a column of text holds any number: leaving it out of a matrix might lose data.
  void require_no_numbers(std::size_t column) const;

  /// Marks the columns as used. A bad cell in one is an error, or has its row dropped.
  void use(const std::vector<std::size_t>& columns);
  std::vector<double> numbers(std::size_t column) const;
  std::vector<std::string> texts(std::size_t column) const;

  /// Warnings, ready to print, of labels in the columns used that look like slips for one another.
  std::vector<std::string> lookalikes() const;

  const std::set<std::size_t>& used() const { return used_; }
  std::size_t rows() const { return grid_.rows.size(); }
  std::size_t dropped() const { return dropped_; }

 private:
  /// The decimal mark that the column's cells prove, if any do.
  std::optional<char> proven_decimal(std::size_t column) const;
  char decimal_of(std::size_t column) const;

  std::shared_ptr<const Source> source_;
  TableOptions options_;
  Grid grid_;
  std::vector<bool> numeric_;
  std::set<std::size_t> used_;
  std::size_t dropped_ = 0;
};

}  // namespace tombola

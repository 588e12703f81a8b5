#include "core/data/grid.hpp"

#include <cctype>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "core/data/cell_number.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

using RowSpan = std::span<const Row>;

bool is_number_cell(const Cell& cell) { return is_cell_number(cell.text); }
/// Neither a number nor the mark of a missing one.
bool is_word_cell(const Cell& cell) { return !is_missing(cell.text) && !is_number_cell(cell); }
bool is_value_cell(const Cell& cell) { return cell.filled() && !is_word_cell(cell); }
bool holds_number(const Row& row) { return std::ranges::any_of(row, is_number_cell); }
bool holds_value(const Row& row) { return std::ranges::any_of(row, is_value_cell); }
bool holds_word(const Row& row) { return std::ranges::any_of(row, is_word_cell); }

/// A mark such as `***` has none. Any character outside ASCII counts as one.
bool has_letter(const Cell& cell) {
  return std::ranges::any_of(cell.text,
                             [](unsigned char c) { return c > 127 || std::isalpha(c) != 0; });
}

std::size_t filled_width(const Row& row) {
  return row.rend() - std::find_if(row.rbegin(), row.rend(), std::mem_fn(&Cell::filled));
}

/// The columns that hold numbers, and no more words than numbers.
std::vector<std::size_t> number_columns(RowSpan rows) {
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> numbers_and_words;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (is_number_cell(row[column])) {
        ++numbers_and_words[column].first;
      } else if (!is_missing(row[column].text)) {
        ++numbers_and_words[column].second;
      }
    }
  }
  std::vector<std::size_t> columns;
  for (const auto& [column, counts] : numbers_and_words) {
    if (counts.first >= counts.second) columns.push_back(column);
  }
  return columns;
}

/// How many different words a row has in columns of numbers, or 0 if it has a number anywhere. A
/// header has a name for each such column, while the marks of a failed measurement are alike.
std::size_t names_in(const Row& row, const std::vector<std::size_t>& number_columns) {
  if (holds_number(row)) return 0;
  std::set<std::string_view> names;
  for (const std::size_t column : number_columns) {
    if (column < row.size() && is_word_cell(row[column])) names.insert(row[column].text);
  }
  return names.size();
}

class GridReader {
 public:
  GridReader(const std::shared_ptr<const Source>& source, const GridOptions& options)
      : csv_(source, options.delimiter), options_(options) {
    grid_.delimiter = csv_.delimiter();
    if (csv_.doubt()) grid_.warnings.push_back(*csv_.doubt());
    for (Row& row : csv_.sample()) {
      if (!is_blank(row)) {
        sample_.push_back(std::move(row));
        has_blank_below_.push_back(false);
      } else if (!sample_.empty()) {
        has_blank_below_.back() = true;
      }
    }
    if (sample_.empty()) fail({source, 0}, "the table is empty");
  }

  Grid read() && {
    const std::size_t top = find_top();
    const bool has_header = options_.header.value_or(true);
    const std::size_t first = has_header ? top : first_data_row(top);
    const RowSpan below = RowSpan(sample_).subspan(has_header ? top + 1 : first);
    number_columns_ = number_columns(below);
    // Rows differ from the header in length if they have row names or end in a delimiter.
    std::vector<Row> records = csv_.records({sample_[top].size(), usual_width(sample_)});
    if (!options_.header) check_header(sample_[top]);
    check_titles(first);

    grid_.header = sample_[top];
    if (!has_header) {
      for (std::size_t k = 0; k < grid_.header.size(); ++k)
        grid_.header[k].text = fmt::format("column{}", k + 1);
    }
    if (has_header || first > 0) {
      const std::size_t start = sample_[first][0].offset + (has_header ? 1 : 0);
      std::erase_if(records, [&](const Row& row) { return row[0].offset < start; });
    }
    take_rows(std::move(records));
    if (grid_.rows.empty()) fail(csv_.position(grid_.header[0]), "the table has no rows of data");
    add_row_names();
    fit_rows_to_header();
    check_totals();
    return std::move(grid_);
  }

 private:
  template <class... Arguments>
  void warn(const Cell& cell, fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
    grid_.warnings.push_back(diagnostic(csv_.position(cell), "warning",
                                        fmt::format(cause, std::forward<Arguments>(arguments)...)));
  }

  /// Whether row `i` of the sample has words above columns of numbers, and no number itself.
  bool is_names(std::size_t i) const {
    return i < sample_.size() &&
           names_in(sample_[i], number_columns(RowSpan(sample_).subspan(i + 1))) > 0;
  }

  /// The number of columns with values: the greatest that a third of the rows reach.
  std::size_t data_width() const {
    std::map<std::size_t, std::size_t> counts;
    for (const Row& row : sample_) ++counts[filled_width(row)];
    std::pair<std::size_t, std::size_t> best{0, 0};
    for (const auto& entry : counts) {
      if (3 * entry.second >= sample_.size() || entry.second >= best.second) best = entry;
    }
    return best.first;
  }

  /// Whether row `i` of the sample, which is not the last, stands above the table.
  bool is_title(std::size_t i, std::size_t width) const {
    const Row& row = sample_[i];
    const Row& next = sample_[i + 1];
    std::size_t plain = i + 1;
    while (plain < sample_.size() && csv_.starts_with_hash(sample_[plain])) ++plain;
    // A comment that happens to have the header's number of fields is followed by the header, or by
    // another comment.
    if (csv_.starts_with_hash(row) && is_names(plain)) return true;
    if (row[0].text.starts_with("# ") && ((options_.header == false && !holds_value(row)) ||
                                          (next[0].text.starts_with("# ") && !holds_value(next)))) {
      return true;
    }
    // In a single column, a title is followed by a name above numbers, within a few lines.
    if (filled_width(row) == 1 && width == 1) {
      const std::size_t end = std::min(i + 4, sample_.size());
      for (std::size_t k = plain; k < end && holds_word(row) && holds_word(sample_[k]); ++k) {
        if (is_names(k) && !csv_.starts_with_hash(sample_[k]) && has_letter(sample_[k][0]))
          return true;
      }
      return false;
    }
    // R names no column of row names.
    const bool lacks_row_names = row.size() + 1 == width && filled_width(row) == row.size() &&
                                 next.size() == width && !is_number_cell(row.back()) &&
                                 holds_value(next);
    if (filled_width(row) < width) return !lacks_row_names;
    // A title with delimiters of its own is followed by the names.
    return is_names(i + 1) && row.size() != sample_[i + 2].size();
  }

  /// The index in the sample of the header, or of the first whole row if there is no header.
  std::size_t find_top() const {
    const std::size_t width = data_width();
    std::size_t top = 0;
    while (top + 1 < sample_.size() && is_title(top, width)) ++top;
    if (top + 1 == sample_.size() && !is_names(top) && filled_width(sample_[top]) < width) return 0;
    if (options_.header == false || is_names(top)) return top;

    // This row may be data, under a header that leaves its last columns unnamed.
    const Row& row = sample_[top];
    for (std::size_t i = top; i > 0 && !has_blank_below_[i - 1]; --i) {
      const Row& above = sample_[i - 1];
      if (above.size() < width || filled_width(above) >= width) break;
      if (holds_number(above)) continue;
      const bool names_one_column = is_number_cell(row[0]) && (!options_.header || holds_word(row));
      if (std::ranges::count_if(above, &Cell::filled) > 1 || names_one_column) return i - 1;
    }
    return top;
  }

  /// Without a header, a row with a number or a gap mark is data, however short it is.
  std::size_t first_data_row(std::size_t top) const {
    std::size_t first = 0;
    while (first < top && !holds_value(sample_[first])) ++first;
    return first;
  }

  /// Refuses a header that is likely to be data, and warns of one that may be.
  void check_header(const Row& header) {
    constexpr std::string_view fix =
        "give header=false if it is data, or header=true if it names the columns";
    // A header such as `,2019,2020` is what pandas and R write above row names.
    if (header[0].filled() && !holds_word(header)) {
      fail(csv_.position(header[0]), "the first row holds only numbers{}; {}",
           std::ranges::all_of(header, is_number_cell) ? "" : " and gaps", fix);
    }
    const auto values = std::ranges::count_if(number_columns_, [&](std::size_t column) {
      return column < header.size() && is_value_cell(header[column]);
    });
    if (values > 0 && 2 * values >= std::ssize(number_columns_))
      warn(header[0], "this row is read as the header, but it looks like data; {}", fix);
  }

  /// Warns if the lines above `first`, which are skipped, may belong to a table.
  void check_titles(std::size_t first) {
    for (std::size_t i = first; i-- > 0;) {
      const Row& row = sample_[i];
      if (csv_.starts_with_hash(row)) continue;
      grid_.has_title = true;
      const bool fits_table = i + 1 == first && !has_blank_below_[i] &&
                              row.size() == sample_[first].size() &&
                              (row.size() == 1 || !is_names(first));
      if (!fits_table && !holds_number(row)) continue;
      warn(row[0],
           "this line is skipped as a title above the header, but it may be part of a table; start "
           "it with # if it is a title, give the header a name for each column, and keep one "
           "table in a file");
      return;
    }
  }

  /// Keeps the records that hold data, and says what became of the others.
  void take_rows(std::vector<Row> records) {
    const bool is_one_column = grid_.header.size() == 1;
    const auto is_blank_line = [&](const Row& row) {
      return row.size() == 1 && !row[0].filled() && !csv_.is_quoted(row[0]);
    };
    while (!records.empty() && is_blank_line(records.back())) records.pop_back();

    std::vector<Cell> empty_records;
    bool follows_break = false;
    for (Row& row : records) {
      // In a single column, `""` is how a missing value is written, and a blank line may be one.
      if (is_blank(row) && !(is_one_column && csv_.is_quoted(row[0]))) {
        if (is_one_column || !is_blank_line(row)) empty_records.push_back(row[0]);
        follows_break = true;
        continue;
      }
      if (drops_as_repeated_header(row, follows_break)) continue;
      follows_break = check_for_second_table(row, follows_break);
      grid_.rows.push_back(std::move(row));
    }
    if (empty_records.empty()) return;
    grid_.dropped += empty_records.size();
    warn(empty_records[0],
         "dropped {} with no value in any column, starting here; fill in or remove such rows",
         counted(empty_records.size(), "row"));
  }

  [[noreturn]] void refuse_second_table(const Row& header) const {
    fail(csv_.position(header[0]),
         "this is the header of a second table; move that table to a file of its own, or remove "
         "its title and header if its rows continue the first");
  }

  /// Files that were joined end to end repeat the header with no break above it.
  bool drops_as_repeated_header(const Row& row, bool follows_break) {
    if (!std::ranges::equal(row, grid_.header, {}, &Cell::text, &Cell::text) || !holds_word(row))
      return false;
    if (number_columns_.empty() && !follows_break) {
      // Among labels, a row may equal the header by chance.
      if (!options_.header && !std::exchange(has_repeated_header_, true)) {
        warn(row[0],
             "this row repeats the header, and is read as data; remove it, or give header=true if "
             "it is data");
      }
      return false;
    }
    if (follows_break || !options_.drop_missing) refuse_second_table(row);
    if (!std::exchange(has_repeated_header_, true)) {
      warn(row[0],
           "this repeat of the header is dropped, and the rows below it are read as more of the "
           "same table; if they are not, move them to a file of their own");
    }
    ++grid_.dropped;
    return true;
  }

  /// Refuses what is surely another table's header, and warns of what may start one. Returns whether
  /// the row looks like a title, which parts tables as a blank line does.
  bool check_for_second_table(const Row& row, bool follows_break) {
    if (grid_.rows.empty()) return false;  // A row of units may stand under the header.
    const std::size_t names = names_in(row, number_columns_);
    const std::size_t last_width = grid_.rows.back().size();
    const bool is_title = grid_.header.size() > 1 && filled_width(row) == 1 && holds_word(row) &&
                          (follows_break || names > 0 || row.size() < last_width);
    if (follows_break && names > 1) refuse_second_table(row);
    const bool is_other_width = row.size() != last_width && row.size() != grid_.header.size();
    const bool is_doubtful =
        is_title || names > 1 ||
        (follows_break && (names > 0 || is_other_width || row[0].text == grid_.header[0].text));
    if (is_doubtful && !grid_.second_table) {
      grid_.second_table = row[0].offset;
      warn(row[0],
           "this may be a note, or the title, header or first row of a second table, but all that "
           "follows is read as more of the first; remove it, or keep one table in a file");
    }
    return is_title;
  }

  /// R's `write.table` starts each row with its name, in quotes, and has no header for that column.
  void add_row_names() {
    const auto is_longer = [&](const Row& row) { return row.size() == grid_.header.size() + 1; };
    const auto ends_filled = [](const Row& row) { return row.back().filled(); };
    if (!std::ranges::all_of(grid_.rows, is_longer) ||
        std::ranges::none_of(grid_.rows, ends_filled))
      return;
    if (!csv_.is_quoted(grid_.rows[0][0])) {
      warn(grid_.header[0],
           "the header has one name too few, so the first cell of each row is read as the row's "
           "name; add the name that is missing, or give delimiter= if the cells are cut wrongly");
    }
    grid_.header.insert(grid_.header.begin(), {"", grid_.header[0].offset});
  }

  /// Pads short rows, and removes the last columns if they have neither a name nor a value.
  void fit_rows_to_header() {
    const std::size_t named = filled_width(grid_.header);
    std::size_t width = named;
    for (const Row& row : grid_.rows) {
      const std::size_t filled = filled_width(row);
      if (filled > named && row.size() > grid_.header.size()) {
        fail(csv_.position(row[filled - 1]), "this row has {}, but the header names {}; {}",
             counted(filled, "cell"), named,
             grid_.second_table && *grid_.second_table <= row[0].offset
                 ? "if it is in a second table, move that to a file of its own"
                 : "quote any cell that holds the delimiter");
      }
      width = std::max(width, filled);
    }
    grid_.header.resize(width);
    const std::string& text = csv_.position(grid_.header[0]).source->text;
    for (Row& row : grid_.rows)
      row.resize(width, {"", std::min(text.find('\n', row.back().offset), text.size())});
  }

  void check_totals() {
    const Cell& label = grid_.rows.back()[0];
    const auto has_label = [&](const Row& row) { return row[0].text == label.text; };
    if ((label.text == "Total" || label.text == "TOTAL" || label.text == "Grand Total") &&
        std::ranges::count_if(grid_.rows, has_label) == 1) {
      warn(label, "this row is read as data; remove it if it holds the totals of the others");
    }
  }

  CsvText csv_;
  GridOptions options_;
  /// The first rows that are not blank, titles included.
  std::vector<Row> sample_;
  std::vector<bool> has_blank_below_;
  std::vector<std::size_t> number_columns_;
  bool has_repeated_header_ = false;
  Grid grid_;
};

}  // namespace

Grid read_grid(const std::shared_ptr<const Source>& source, const GridOptions& options) {
  return GridReader(source, options).read();
}

}  // namespace tombola

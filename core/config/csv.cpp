#include "core/config/csv.hpp"

#include <algorithm>
#include <map>

#include "core/config/cell_number.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// The delimiter of a file with one column.
constexpr char no_delimiter = '\0';
constexpr std::size_t rows_to_judge_by = 200;

bool filled(const Cell& cell) { return !cell.text.empty(); }
bool numeric(const Cell& cell) { return is_cell_number(cell.text); }
bool holds_number(const Row& row) { return std::ranges::any_of(row, numeric); }

class Cutter {
 public:
  Cutter(std::string_view text, std::size_t start, char delimiter)
      : text_(text), at_(start), delimiter_(delimiter) {}

  /// Up to `most` rows that are not blank.
  std::vector<Row> rows(std::size_t most) {
    std::vector<Row> rows;
    while (at_ < text_.size() && rows.size() < most) {
      Row row;
      row.reserve(rows.empty() ? 1 : rows.back().size());
      for (bool more = true; more; ++at_) {
        row.push_back(cell());
        more = at_ < text_.size() && text_[at_] != '\n';
      }
      if (std::ranges::any_of(row, filled)) rows.push_back(std::move(row));
    }
    return rows;
  }

  /// Where a quote was opened that does not close at the end of a cell.
  std::optional<std::size_t> bad_quote;

 private:
  bool ends_cell(std::size_t i) const {
    return i >= text_.size() || text_[i] == delimiter_ || text_[i] == '\n';
  }
  void skip_padding() {
    while (!ends_cell(at_) && (text_[at_] == ' ' || text_[at_] == '\t')) ++at_;
  }

  Cell cell() {
    skip_padding();
    const std::size_t start = at_;
    if (text_.substr(at_).starts_with('"')) {
      std::string inside;
      for (++at_; at_ < text_.size(); ++at_) {
        if (text_.substr(at_).starts_with("\"\"")) {
          ++at_;
        } else if (text_[at_] == '"') {
          ++at_;
          skip_padding();
          if (ends_cell(at_)) return {std::string(trimmed(inside)), start};
          break;
        }
        inside += text_[at_];
      }
      if (!bad_quote) bad_quote = start;
      at_ = start;
    }
    while (!ends_cell(at_)) ++at_;
    return {std::string(trimmed(text_.substr(start, at_ - start))), start};
  }

  std::string_view text_;
  std::size_t at_;
  char delimiter_;
};

/// The commonest length of row, the longer on a tie, and how many rows have it.
std::pair<std::size_t, std::size_t> usual_width(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) ++counts[row.size()];
  std::pair<std::size_t, std::size_t> best{0, 0};
  for (const auto& entry : counts) {
    if (entry.second >= best.second) best = entry;
  }
  return best;
}

/// Whether commas stand only inside the numbers of a single column.
bool has_only_decimal_commas(const std::shared_ptr<const Source>& source, std::size_t start) {
  const std::vector<Row> lines = Cutter(source->text, start, no_delimiter).rows(rows_to_judge_by);
  const auto first = std::ranges::find_if(lines, [](const Row& row) { return numeric(row[0]); });
  if (first == lines.end() || first == lines.begin()) return false;
  if ((first - 1)->front().text.find(',') != std::string::npos) return false;
  bool counts_rows = lines.end() - first > 1;
  for (auto line = first; line != lines.end(); ++line) {
    const std::string& text = line->front().text;
    if (!numeric(line->front()) && text.find(',') != std::string::npos) return false;
    counts_rows = counts_rows && text.starts_with(fmt::format("{},", line - first + 1));
  }
  if (counts_rows) {
    fail({source, first->front().offset},
         "this may be a row number and a value, or one number with a decimal comma; give "
         "delimiter=\",\" for the first or delimiter=\";\" for the second");
  }
  return true;
}

char find_delimiter(const std::shared_ptr<const Source>& source, std::size_t start) {
  char best = no_delimiter;
  std::size_t most = 0;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const std::vector<Row> rows = Cutter(source->text, start, delimiter).rows(rows_to_judge_by);
    const auto [width, count] = usual_width(rows);
    // A delimiter other than the comma is seldom there by chance, so it has the benefit of doubt.
    const std::size_t score = count + (delimiter == ',' ? 0 : 1);
    if (width > 1 && score > most) {
      most = score;
      best = delimiter;
    }
  }
  return best == ',' && has_only_decimal_commas(source, start) ? no_delimiter : best;
}

std::size_t filled_width(const Row& row) {
  return row.rend() - std::find_if(row.rbegin(), row.rend(), filled);
}

/// The first row that is not a title. A title leaves the last columns of the data unnamed.
std::size_t find_header(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) ++counts[filled_width(row)];
  std::size_t width = 0;
  for (const auto& [filled_cells, count] : counts) {
    if (3 * count >= rows.size() || count >= counts[width]) width = filled_cells;
  }
  // A missing value stands for a number.
  const auto has_number = [&](std::size_t i) {
    const auto missing = [](const Cell& cell) { return is_missing(cell.text); };
    return i < rows.size() && (holds_number(rows[i]) || std::ranges::all_of(rows[i], missing));
  };
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    const bool names_follow = !has_number(i + 1) && has_number(i + 2);
    if (width == 1 && !has_number(i) && (names_follow || !has_number(i + 1)) &&
        has_number(rows.size() - 1) && i < 3) {
      continue;
    }
    const bool lacks_row_names = rows[i].size() + 1 == width && rows[i + 1].size() == width &&
                                 filled_width(rows[i]) + 1 == width && has_number(i + 1) &&
                                 !numeric(rows[i].back());
    const bool is_comment = rows[i][0].text.starts_with("# ") && names_follow;
    if ((filled_width(rows[i]) >= width || lacks_row_names) && !is_comment) {
      // A title with delimiters of its own is followed by the names.
      if (!(names_follow && rows[i].size() != rows[i + 2].size())) return i;
    }
  }
  return 0;
}

}  // namespace

Grid read_grid(const std::shared_ptr<const Source>& source, const GridOptions& options) {
  const std::string_view text = source->text;
  const bool declared = text.starts_with("sep=") && text.size() > 5 && text[5] == '\n';
  const std::size_t start = declared ? 6 : 0;
  Grid grid;
  if (options.delimiter) {
    grid.delimiter = *options.delimiter;
  } else {
    grid.delimiter = declared ? text[4] : find_delimiter(source, start);
  }
  Cutter cutter(text, start, grid.delimiter);
  grid.rows = cutter.rows(SIZE_MAX);
  if (cutter.bad_quote) {
    fail({source, *cutter.bad_quote}, "this quote does not close at the end of its cell");
  }
  if (grid.rows.empty()) fail({source, 0}, "the table is empty");

  const auto first = grid.rows.begin() + static_cast<std::ptrdiff_t>(find_header(grid.rows));
  if (options.header.value_or(true)) {
    if (!options.header && std::ranges::all_of(*first, numeric)) {
      fail({source, first->front().offset},
           "the first row holds only numbers; give header=false "
           "if it is data, or header=true if it names the columns");
    }
    grid.header = std::move(*first);
    grid.rows.erase(grid.rows.begin(), first + 1);
  } else {
    for (const Cell& cell : *first) {
      grid.header.push_back({fmt::format("column{}", grid.header.size() + 1), cell.offset});
    }
    // A row with a number is data, however short it is.
    grid.rows.erase(grid.rows.begin(), std::find_if(grid.rows.begin(), first, holds_number));
  }
  if (grid.rows.empty()) fail({source, grid.header[0].offset}, "the table has no rows of data");

  const auto has_row_name = [&](const Row& row) { return row.size() == grid.header.size() + 1; };
  const auto ends_filled = [](const Row& row) { return filled(row.back()); };
  if (std::ranges::all_of(grid.rows, has_row_name) && std::ranges::any_of(grid.rows, ends_filled)) {
    grid.header.insert(grid.header.begin(), {"", grid.header[0].offset});
  }
  grid.header.resize(filled_width(grid.header));
  for (Row& row : grid.rows) {
    if (filled_width(row) > grid.header.size()) {
      fail({source, row[filled_width(row) - 1].offset},
           "this row has {}, but the header names {}; quote any cell that holds the delimiter",
           counted(filled_width(row), "cell"), grid.header.size());
    }
    row.resize(grid.header.size(), {"", std::min(text.find('\n', row.back().offset), text.size())});
  }
  return grid;
}

}  // namespace tombola

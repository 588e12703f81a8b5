#include "core/data/csv.hpp"

#include <map>

#include "core/data/cell_number.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// The delimiter of a single column whose cells hold commas.
constexpr char no_delimiter = '\0';
constexpr std::size_t rows_to_judge_by = 200;

class Cutter {
 public:
  Cutter(std::string_view text, std::size_t start, char delimiter)
      : text_(text), at_(start), delimiter_(delimiter) {}

  /// Stops after `most` rows that are not blank. A line that starts with `#` is skipped, unless it
  /// is a well-formed record and `keeps(its number of fields)`.
  template <class F> std::vector<Row> rows(std::size_t most, F keeps) {
    std::vector<Row> rows;
    while (at_ < text_.size() && most > 0) {
      const std::size_t start = at_;
      const std::size_t bad_before = bad_quotes.size();
      Row row;
      row.reserve(rows.empty() ? 1 : rows.back().size());
      for (bool more = true; more; ++at_) {
        row.push_back(cell());
        more = at_ < text_.size() && text_[at_] != '\n';
      }
      if (text_[start] == '#' && (bad_quotes.size() > bad_before || !keeps(row.size()))) {
        // A quote in a comment means nothing, so the comment ends with its line.
        at_ = std::min(text_.find('\n', start), text_.size()) + 1;
        bad_quotes.resize(bad_before);
        continue;
      }
      most -= is_blank(row) ? 0 : 1;
      rows.push_back(std::move(row));
    }
    return rows;
  }

  /// The first rows, without any line that starts with `#`.
  std::vector<Row> plain_sample() {
    return rows(rows_to_judge_by, [](std::size_t) { return false; });
  }

  /// The first rows, with the lines that start with `#` and are as wide as the other rows.
  std::vector<Row> sample() {
    std::vector<Row> others = Cutter(*this).plain_sample();
    if (std::ranges::all_of(others, is_blank))
      others = Cutter(*this).rows(rows_to_judge_by, [](std::size_t) { return true; });
    const std::size_t width = std::max<std::size_t>(usual_width(others, 2), 1);
    return rows(rows_to_judge_by, [&](std::size_t fields) { return fields == width; });
  }

  /// Where quotes were opened that do not close at the end of a cell.
  std::vector<std::size_t> bad_quotes;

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
      bad_quotes.push_back(start);
      at_ = start;
    }
    while (!ends_cell(at_)) ++at_;
    return {std::string(trimmed(text_.substr(start, at_ - start))), start};
  }

  std::string_view text_;
  std::size_t at_;
  char delimiter_;
};

/// How well a delimiter cuts a text. The first member counts most.
struct DelimiterFit {
  /// The longest run of rows with the usual number of fields, less one for each bad quote.
  std::ptrdiff_t regular_rows = 0;
  std::ptrdiff_t numbers = 0;

  auto operator<=>(const DelimiterFit&) const = default;
};

/// Nothing if the text is a single column as far as this delimiter goes.
std::optional<DelimiterFit> fit_of(std::string_view text, std::size_t start, char delimiter) {
  Cutter cutter(text, start, delimiter);
  const std::vector<Row> rows = cutter.sample();
  const std::size_t width = usual_width(rows);
  if (width < 2) return std::nullopt;
  DelimiterFit fit;
  std::ptrdiff_t run = 0;
  bool has_lone_number = false;
  for (const Row& row : rows) {
    if (is_blank(row)) continue;
    const auto numbers = std::ranges::count_if(row, is_cell_number, &Cell::text);
    if (row.size() == width) {
      run += text[row[0].offset] == '#' ? 0 : 1;
      fit.regular_rows = std::max(fit.regular_rows, run);
      fit.numbers += numbers;
    } else {
      run = 0;
      has_lone_number = has_lone_number || (row.size() == 1 && numbers == 1);
    }
  }
  fit.regular_rows -= std::ssize(cutter.bad_quotes);
  // `tags` above `a;b` and `c;d` is one column by RFC 4180. It takes a blank line, or a table of
  // numbers, to make that first line a title.
  const auto first = std::ranges::find_if_not(rows, is_blank);
  const bool heads_one_column = first->size() == 1 && !is_blank(*(first + 1));
  if (delimiter != ',' && heads_one_column && (fit.numbers == 0 || has_lone_number))
    return std::nullopt;
  return fit;
}

std::string delimiter_option(char delimiter) {
  return delimiter == '\t' ? "delimiter=tab" : fmt::format("delimiter=\"{}\"", delimiter);
}

}  // namespace

std::size_t usual_width(const std::vector<Row>& rows, std::size_t least) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) {
    if (row.size() >= least && !is_blank(row)) ++counts[row.size()];
  }
  std::pair<std::size_t, std::size_t> best{0, 0};
  for (const auto& entry : counts) {
    if (entry.second >= best.second) best = entry;
  }
  return best.first;
}

CsvText::CsvText(std::shared_ptr<const Source> source, std::optional<char> delimiter)
    : source_(std::move(source)) {
  const std::string_view text = source_->text;
  if (text.starts_with("sep=") && text.size() > 5 && text[5] == '\n') {
    start_ = 6;
    delimiter = delimiter.value_or(text[4]);
  }
  if (delimiter) {
    delimiter_ = *delimiter;
  } else {
    find_delimiter();
  }
}

void CsvText::find_delimiter() {
  std::optional<DelimiterFit> best;
  // The comma loses a tie, as it is the likeliest to stand inside a cell.
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const std::optional<DelimiterFit> fit = fit_of(source_->text, start_, delimiter);
    if (fit > best) {
      best = fit;
      delimiter_ = delimiter;
      doubt_.reset();
    } else if (fit && fit == best) {
      doubt_ = diagnostic({source_, start_}, "warning",
                          fmt::format("two delimiters fit this table; it is read with {0}, so give "
                                      "{0} if that is right, or else {1}",
                                      delimiter_option(delimiter_), delimiter_option(delimiter)));
    }
  }
  if (delimiter_ != ',') return;
  const auto is_cut_by_comma = [](std::string_view line) {
    return !line.starts_with('#') && line.find(',') != std::string_view::npos;
  };
  if (best ? has_only_decimal_commas()
           : std::ranges::any_of(split(source_->text, '\n'), is_cut_by_comma)) {
    delimiter_ = no_delimiter;
  }
}

/// Whether commas stand only inside the numbers of a single column.
bool CsvText::has_only_decimal_commas() const {
  std::vector<Row> lines = Cutter(source_->text, start_, no_delimiter).plain_sample();
  std::erase_if(lines, is_blank);
  const auto is_number = [](const Row& line) { return is_cell_number(line[0].text); };
  const auto first = std::ranges::find_if(lines, is_number);
  if (first == lines.end() || first == lines.begin()) return false;
  if ((first - 1)->front().text.find(',') != std::string::npos) return false;
  bool counts_rows = lines.end() - first > 1;
  for (auto line = first; line != lines.end(); ++line) {
    const std::string& text = line->front().text;
    if (!is_number(*line) && text.find(',') != std::string::npos) return false;
    counts_rows = counts_rows && text.starts_with(fmt::format("{},", line - first + 1));
  }
  if (counts_rows) {
    fail(position(first->front()),
         "this may be a row number and a value, or one number with a decimal comma; give "
         "delimiter=\",\" for the first or delimiter=\";\" for the second");
  }
  return true;
}

std::vector<Row> CsvText::sample() const {
  return Cutter(source_->text, start_, delimiter_).sample();
}

std::vector<Row> CsvText::records(const std::set<std::size_t>& widths) const {
  Cutter cutter(source_->text, start_, delimiter_);
  std::vector<Row> rows =
      cutter.rows(SIZE_MAX, [&](std::size_t fields) { return widths.contains(fields); });
  if (!cutter.bad_quotes.empty())
    fail({source_, cutter.bad_quotes[0]}, "this quote does not close at the end of its cell");
  return rows;
}

}  // namespace tombola

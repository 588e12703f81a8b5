#include "core/outside/exchange.hpp"

#include <cmath>

#include "core/data/cell_number.hpp"
#include "core/data/csv.hpp"
#include "core/support/encoding.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// An array has a column for each item, such as x[0] or m[0 1].
std::vector<std::string> column_names(const std::vector<Port>& ports) {
  std::vector<std::string> names;
  for (const auto& [name, shape] : ports) {
    for (i64 at = 0; at < shape.size(); ++at) {
      const std::string place = shape.rank == 1
                                    ? std::to_string(at)
                                    : fmt::format("{} {}", at / shape.columns, at % shape.columns);
      names.push_back(shape.rank == 0 ? name : fmt::format("{}[{}]", name, place));
    }
  }
  return names;
}

std::string line_text(const Row& row) {
  constexpr std::size_t most_shown = 200;
  std::vector<std::string> cells;
  for (const Cell& cell : row) cells.push_back(cell.text);
  const std::string line = joined(cells, ",");
  return printable(line.size() > most_shown ? line.substr(0, most_shown) + "..." : line);
}

std::vector<Row> rows_of(std::string output) {
  try {
    const Path name = "its output";
    std::vector<Row> rows =
        CsvText(std::make_shared<const Source>(Source{name, decoded_text(std::move(output), name)}),
                ',')
            .records({});
    // Fortran puts a space before a comment too.
    std::erase_if(rows, [](const Row& row) { return row[0].text.starts_with('#'); });
    return rows;
  } catch (const Error& error) {
    fail({}, "wrote something that is not CSV: {}", error.cause());
  }
}

/// Where in a row each result is.
std::vector<std::size_t> result_places(const Row& header, const std::vector<Port>& results) {
  if (results[0].name.empty()) {
    if (header.size() > 1)
      fail({}, "wrote the columns '{}'; name those to read in results", line_text(header));
    return {0};
  }
  std::multimap<std::string, std::size_t> columns;
  for (const Cell& cell : header) columns.emplace(cell.text, columns.size());
  std::vector<std::size_t> places;
  for (const std::string& name : column_names(results)) {
    if (columns.count(name) != 1)
      fail({}, "wrote {} column '{}': its first line, the header, is '{}'",
           columns.contains(name) ? "more than one" : "no", printable(name), line_text(header));
    places.push_back(columns.find(name)->second);
  }
  return places;
}

double result_number(const Row& row, std::size_t place) {
  std::string text = row[place].text;
  if (is_missing(text)) return NAN;
  // Fortran writes 1.5D+02, and 1.5-102 where the exponent has three digits.
  if (const std::size_t sign = text.find_last_of("+-");
      sign != std::string::npos && sign > 0 && sign + 4 == text.size() &&
      is_digit(text[sign - 1]) && text.find('.') < sign)
    text.insert(sign, "e");
  std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  const std::optional<double> number = read_number(text);
  if (!number)
    fail({}, "wrote '{}' for a number, in the line '{}'", line_text({row[place]}), line_text(row));
  return *number;
}

}  // namespace

std::string arguments_csv(const Batch& batch) {
  std::string text = joined(column_names(batch.model->arguments), ",") + "\n";
  const i64 columns = batch.argument_width();
  for (i64 row = 0; row < batch.rows(); ++row) {
    for (const double x : batch.part(row, 1).numbers.first(columns)) text += number_text(x) + ",";
    text.back() = '\n';
  }
  return text;
}

std::string arguments_text(const Batch& batch) {
  constexpr std::size_t most_shown = 24;
  std::vector<std::string> parts = column_names(batch.model->arguments);
  for (std::size_t k = 0; k < parts.size(); ++k) parts[k] += " = " + number_text(batch.numbers[k]);
  if (parts.size() > most_shown) {
    parts.resize(most_shown);
    parts.emplace_back("...");
  }
  return joined(parts);
}

void read_results_csv(std::string output, const Batch& batch) {
  std::vector<Row> rows = rows_of(std::move(output));
  const auto first = std::ranges::find_if_not(rows, is_blank);
  if (first == rows.end()) fail({}, "wrote nothing to its standard output");
  const Row header = std::move(*first);
  rows.erase(rows.begin(), first + 1);
  const std::vector<std::size_t> places = result_places(header, batch.model->results);
  // An empty line is a row without results, unless the rows are all there without it.
  const auto is_empty_line = [](const Row& row) { return row.size() == 1 && is_blank(row); };
  if (std::ssize(rows) - std::ranges::count_if(rows, is_empty_line) == batch.rows())
    std::erase_if(rows, is_empty_line);
  while (std::ssize(rows) > batch.rows() && is_empty_line(rows.back())) rows.pop_back();
  for (const Row& row : rows) {
    if (row.size() != header.size() && !is_empty_line(row))
      fail({}, "wrote the line '{}', which does not fit its header '{}'; commas divide the columns",
           line_text(row), line_text(header));
  }
  if (std::ssize(rows) != batch.rows())
    fail({}, "wrote {} after its header '{}', but was given {}", counted(rows.size(), "row"),
         line_text(header), with_commas(batch.rows()));
  for (i64 k = 0; k < batch.rows(); ++k) {
    const std::span<double> results = batch.part(k, 1).numbers.last(places.size());
    for (std::size_t j = 0; j < places.size(); ++j)
      results[j] = is_empty_line(rows[k]) ? NAN : result_number(rows[k], places[j]);
  }
}

}  // namespace tombola

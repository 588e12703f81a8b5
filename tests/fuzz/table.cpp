// A table's bytes, as far as every column's values. Their count chooses the options.
#include "core/data/table.hpp"

#include "core/support/encoding.hpp"
#include "core/support/files.hpp"

namespace {

void read_columns(tombola::Table& table) {
  for (std::size_t column = 0; column < table.column_count();) {
    try {
      table.use({column});
      const std::size_t count =
          table.is_numeric(column) ? table.numbers(column).size() : table.texts(column).size();
      if (count != table.rows()) __builtin_trap();
      ++column;
    } catch (const tombola::RowsDropped&) {
      column = 0;
    }
  }
  table.warnings();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace tombola;
  TableOptions options;
  options.drop_missing = size % 2 == 1;
  if (size % 3 == 1) options.decimal = size % 9 == 1 ? ',' : '.';
  if (size % 5 == 1) options.header = size % 25 == 1;
  if (size % 7 == 1) options.delimiter = ';';
  if (size % 11 == 1) options.missing_marks = {"NA"};
  try {
    Table table(std::make_shared<const Source>(
                    Source{"fuzz.csv", decoded_text({bytes, size}, "fuzz.csv", StrayBytes::mark)}),
                options, {});
    read_columns(table);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

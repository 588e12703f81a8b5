// JSON values, and the text that tombola prints for them. A file that builds a value must also
// include <nlohmann/json.hpp>, which is slow to compile.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace tombola {

/// Its objects keep their keys in the order of insertion.
using Json = nlohmann::ordered_json;

/// Prints a value on one line, with a space after each comma and colon. A whole number has no ".0",
/// a number that is not finite is null, and bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const Json& value);

/// Quotes and escapes a text as a JSON string.
std::string json_text(std::string_view text);

/// A JSON array that stores its items as text. An ordinary array takes 16 bytes for each item, and
/// as much again to destroy, which for a histogram of 2^26 counts comes to 2 GB.
class PackedArray {
 public:
  void push_back(const Json& item);
  /// Returns a binary value, which dump_json() prints as the array.
  Json finish() &&;

 private:
  std::vector<std::uint8_t> text_{'['};
};

}  // namespace tombola

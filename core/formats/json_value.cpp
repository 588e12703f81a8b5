#include "core/formats/json_value.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Json::dump() has no options for the spaces, for the notation of numbers or for packed arrays.
void append_json(std::string& out, const Json& value) {
  if (value.is_structured()) {
    out += value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      if (item != value.begin()) out += ", ";
      if (value.is_object()) out += json_text(item.key()) + ": ";
      append_json(out, *item);
    }
    out += value.is_object() ? '}' : ']';
  } else if (value.is_binary()) {
    out.append(reinterpret_cast<const char*>(value.get_binary().data()), value.get_binary().size());
  } else if (value.is_number_unsigned()) {
    out += std::to_string(value.get<std::uint64_t>());
  } else if (value.is_number_float() && std::isfinite(value.get<double>())) {
    out += number_text(value.get<double>());
  } else {
    out += value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
}

}  // namespace

std::string dump_json(const Json& value) {
  std::string out;
  append_json(out, value);
  return out;
}

std::string json_text(std::string_view text) { return dump_json(text); }

void PackedArray::push_back(const Json& item) {
  std::string more = text_.size() > 1 ? ", " : "";
  append_json(more, item);
  text_.insert(text_.end(), more.begin(), more.end());
}

Json PackedArray::finish() && {
  text_.push_back(']');
  return Json::binary(std::move(text_));
}

}  // namespace tombola

#include "core/support/encoding.hpp"

#include <iconv.h>

#include "core/support/text.hpp"

namespace tombola {
namespace {

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = first_character(text).second;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string converted(std::string bytes, const char* encoding, const Path& path) {
  iconv_t const converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail_machine("cannot read {}: this system cannot convert {}", path.string(), encoding);
  }
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) {
    fail({}, "{} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8", path.string());
  }
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string decoded_text(std::string bytes, const Path& path) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0")) {
    fail({}, "{} is a spreadsheet or an archive, not text; save it as CSV", path.string());
  }
  if (bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[0] != 0 && bytes[1] == 0)) {
    bytes = converted(std::move(bytes), "UTF-16LE", path);
  } else if (bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == 0)) {
    bytes = converted(std::move(bytes), "UTF-16BE", path);
  } else if (!is_utf8(bytes)) {
    bytes = converted(std::move(bytes), "WINDOWS-1252", path);
  }
  std::string_view rest = bytes;
  while (rest.starts_with("\ufeff")) rest.remove_prefix(3);
  if (rest.ends_with('\x1a')) rest.remove_suffix(1);  // The end-of-file mark of DOS.
  if (rest.find('\0') != std::string_view::npos) fail({}, "{} is not a text file", path.string());

  std::string text;
  text.reserve(rest.size());
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] != '\r') {
      text += rest[i];
    } else if (!rest.substr(i).starts_with("\r\n") && !rest.substr(i).starts_with("\r\r\n")) {
      text += '\n';
    }
  }
  return text;
}

}  // namespace tombola

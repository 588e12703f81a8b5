// Writes the files of tools/cli/templates/ under the user's name.
#include <algorithm>

#include "core/support/embedded.hpp"
#include "core/support/files.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {
namespace {

/// A plugin's name is that of its namespace too.
void check_plugin_name(const std::string& name) {
  constexpr std::string_view keywords =
      " alignas alignof and asm auto bitand bitor bool break case catch char class compl concept "
      "const consteval constexpr constinit continue decltype default delete do double else enum "
      "explicit export extern false float for friend goto if inline int long mutable namespace new "
      "noexcept not nullptr operator or private protected public register requires return short "
      "signed sizeof static std struct switch template this throw true try typedef typeid typename "
      "union unsigned using virtual void volatile while xor and_eq char8_t char16_t char32_t "
      "co_await co_return co_yield const_cast dynamic_cast not_eq or_eq reinterpret_cast "
      "static_assert static_cast thread_local wchar_t xor_eq ";
  const auto is_letter = [](char c) { return c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z'); };
  if (name.empty() || !is_letter(name[0]) || keywords.find(" " + name + " ") != keywords.npos ||
      !std::ranges::all_of(name, [&](char c) { return is_letter(c) || is_digit(c); })) {
    fail({},
         "'{}' cannot name a plugin: use letters, digits and _, no digit first, and no C++ keyword",
         printable(name));
  }
}

std::string renamed(std::string_view text, const std::string& name) {
  constexpr std::string_view mark = "template_name";
  std::string result;
  for (std::size_t at = text.find(mark); at != text.npos; at = text.find(mark)) {
    result.append(text.substr(0, at)).append(name);
    text.remove_prefix(at + mark.size());
  }
  return result.append(text);
}

}  // namespace

int new_command(const Options& options) {
  const std::vector<std::string> kinds{"experiment", "sampler", "input", "function"};
  if (std::ranges::count(kinds, options.kind) == 0)
    fail({}, "cannot write a new '{}'{}", printable(options.kind),
         suggestion(options.kind, kinds, "kinds"));
  Path stem = options.name;
  if (stem.extension() == ".yaml" || stem.extension() == ".hpp") stem.replace_extension();
  const std::string name = stem.filename();
  if (name.empty()) fail({}, "'{}' is a folder; add a name to it", printable(options.name));
  const bool is_plugin = options.kind != "experiment";
  if (is_plugin) check_plugin_name(name);

  std::vector<std::string> extensions{".yaml"};
  if (is_plugin) extensions.emplace_back(".hpp");
  for (const std::string& extension : extensions) {
    std::error_code unknown;
    if (std::filesystem::exists(
            std::filesystem::symlink_status(stem.string() + extension, unknown)))
      fail({}, "{}{} exists already; choose another name", printable(stem.string()), extension);
  }
  for (const std::string& extension : extensions) {
    const std::string path = stem.string() + extension;
    replace_file(path, renamed(resource("tools/cli/templates/" + options.kind + extension), name));
    print(fmt::format("Wrote {}; try: tombola {} {}\n", printable(path),
                      extension == ".hpp" ? "verify" : "run", printable(shell_word(path))));
  }
  return 0;
}

}  // namespace tombola::cli

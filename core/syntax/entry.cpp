#include "core/syntax/entry.hpp"

#include <algorithm>
#include <span>

#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Where a line stands, which decides what it may be.
enum class Place { top, start, repeat, rates, body, parts };

Entry line_of(const Tree& key, const Tree& value, Place place);

Formula key_of(const Tree& key, Place place) {
  const std::size_t bracket = key.text.find_first_of("([");
  const std::string name(trimmed(key.text.substr(0, bracket)));
  check_name(name, key.position, true);
  if (bracket == std::string::npos)
    return {.kind = Formula::Kind::name, .position = key.position, .text = name};
  Formula written = parse_formula(key.text, key.position);
  if (written.kind == Formula::Kind::index && written.parts[0].kind == Formula::Kind::name) {
    if (place == Place::repeat) return written;
    fail(key.position, "only a line of repeat can set one item; elsewhere, use where or each");
  }
  if (written.kind != Formula::Kind::call) check_name(key.text, key.position, true);
  if (place != Place::top) fail(key.position, "a function must stand directly in data or model");
  std::set<std::string> seen;
  for (const Formula& parameter : written.parts) {
    if (parameter.keyword.empty() && parameter.kind != Formula::Kind::name)
      fail(parameter.position, "a parameter is a name, or a name with a default, as in f(x, k=2)");
    const std::string& own = parameter.keyword.empty() ? parameter.text : parameter.keyword;
    check_name(own, parameter.position, true);
    if (!seen.insert(own).second) fail(parameter.position, "'{}' is already a parameter", own);
  }
  return written;
}

std::vector<Entry> lines_of(const Tree& tree, std::string_view what, Place place) {
  tree.require_mapping(what);
  if (tree.keys.empty()) fail(tree.position, "{} needs at least one line of NAME: FORMULA", what);
  std::vector<Entry> lines;
  for (std::size_t i = 0; i < tree.keys.size(); ++i)
    lines.push_back(line_of(tree.keys[i], tree.items[i], place));
  return lines;
}

Compound stepping_block(const Tree& tree, const std::string& name) {
  const bool is_equation = tree.find("rates") != nullptr;
  const std::string what = is_equation ? "a differential equation" : "a loop";
  const std::string lines = is_equation ? "rates" : "repeat";
  std::vector<std::string> keys{"start", "repeat", "while", "until", "steps", "limit"};
  if (is_equation) keys = {"start", "rates", "times", "tolerance"};
  tree.allow_keys(what, keys);
  for (const std::string& key : {keys[0], lines, is_equation ? "times" : lines}) {
    if (tree.find(key) == nullptr)
      fail(tree.position, "'{}' is {}, so it needs {}", name, what, key);
  }
  Compound block{is_equation ? Compound::Kind::equation : Compound::Kind::loop,
                 lines_of(*tree.find("start"), "start", Place::start),
                 lines_of(*tree.find(lines), lines, is_equation ? Place::rates : Place::repeat)};
  for (const std::string& key : std::span(keys).subspan(2)) {
    if (const Tree* const value = tree.find(key)) block.settings[key] = formula_of(*value, key);
  }
  if (block.settings.empty() || (block.settings.size() == 1 && block.setting("limit") != nullptr))
    fail(tree.position, "the loop '{}' would never end; give it steps, while or until", name);
  for (const Entry& state : block.start) {
    if (is_equation ? state.name == "time" : state.name == "steps" || state.name == "path")
      fail(state.position, "'{}' has a meaning of its own in {}, so a state needs another name",
           state.name, what);
  }
  return block;
}

/// Nothing if the mapping is of no kind that may stand here.
std::optional<Compound> block_of(const Entry& entry, const Tree& tree, Place place) {
  const auto is_mapping = [&](std::string_view key) {
    return tree.find(key) != nullptr && tree.find(key)->kind == Tree::Kind::mapping;
  };
  if (place == Place::start || place == Place::parts || entry.is_item()) return std::nullopt;
  if (entry.is_function() && tree.find("return") != nullptr) {
    if (tree.keys.back().text != "return")
      fail(tree.keys.back().position, "return must be the last line of a function");
    return Compound{.kind = Compound::Kind::body, .lines = lines_of(tree, entry.name, Place::body)};
  }
  if (is_mapping("start") || is_mapping("repeat") || is_mapping("rates"))
    return stepping_block(tree, entry.name);
  if (place == Place::body && entry.name == "return")
    return Compound{.kind = Compound::Kind::parts, .lines = lines_of(tree, "return", Place::parts)};
  if (entry.is_function())
    fail(tree.position,
         "the function '{}' needs a last line that starts with return:, or a command:", entry.name);
  return std::nullopt;
}

Entry line_of(const Tree& key, const Tree& value, Place place) {
  Entry entry{.key = key_of(key, place)};
  entry.name = (entry.is_item() ? entry.key.parts[0] : entry.key).text;
  entry.position = key.position;
  if (place == Place::top && value.find("command") != nullptr && value.find("return") == nullptr) {
    if (!entry.is_function())
      fail(key.position, "a command is a function, so name its parameters, as in {}(x, y)",
           entry.name);
    entry.command = std::make_shared<const Command>(command_of(value));
    return entry;
  }
  std::optional<Compound> block =
      value.kind == Tree::Kind::mapping ? block_of(entry, value, place) : std::nullopt;
  if (block) entry.block = std::make_shared<const Compound>(*std::move(block));
  if (!entry.block) entry.formula = formula_of(value, entry.name);
  return entry;
}

void collect_calls(const Formula& formula, std::set<std::string>& names) {
  if (formula.kind == Formula::Kind::call) names.insert(called(formula.text));
  for (const Formula& part : formula.parts) collect_calls(part, names);
}

/// Gathers what some lines read, apart from the names that have been given a meaning among them.
struct Reader {
  std::set<std::string>* names;
  const TakesWord* takes_word;
  std::set<std::string> local;
  /// The name that the loop or the equation gives a meaning of its own.
  std::string clock;

  void keep(const std::set<std::string>& read) const {
    if (read.contains(clock)) names->insert(hidden(clock));
    std::ranges::set_difference(read, local, std::inserter(*names, names->end()));
  }
  void read(const Formula& formula) const {
    std::set<std::string> read;
    collect_names(formula, read, *takes_word);
    collect_calls(formula, read);
    keep(read);
  }
  void read_settings(const Compound& block, const std::vector<std::string>& keys) const {
    for (const std::string& key : keys) {
      if (const Formula* const formula = block.setting(key)) read(*formula);
    }
  }
  void read(const Compound& block) {
    for (const Entry& state : block.start) read(state.formula);
    read_settings(block, {"steps", "limit", "times", "tolerance"});
    for (const Entry& state : block.start) local.insert(state.name);
    const std::string own = block.kind == Compound::Kind::loop ? "step" : "time";
    if (!block.start.empty() && local.insert(own).second) clock = own;
    read_settings(block, {"while"});
    for (const Entry& line : block.lines) {
      std::set<std::string> read;
      collect_reads(line, read, *takes_word);
      // A recurrence reads its own earlier items.
      if (line.formula.is_call("each") && block.kind == Compound::Kind::body) read.erase(line.name);
      keep(read);
      if (block.kind != Compound::Kind::parts) local.insert(line.name);
    }
    read_settings(block, {"until"});
  }
};

}  // namespace

Formula formula_of(const Tree& tree, std::string_view what) {
  if (tree.kind == Tree::Kind::list) {
    Formula vector{.kind = Formula::Kind::vector, .position = tree.position};
    for (const Tree& item : tree.items) {
      vector.parts.push_back(
          item.quoted
              ? Formula{.kind = Formula::Kind::text, .position = item.position, .text = item.text}
              : formula_of(item, what));
    }
    return vector;
  }
  if (tree.kind == Tree::Kind::mapping) {
    fail(tree.position,
         "{} must be a formula, but YAML reads this as a mapping; check the "
         "indentation, or quote the whole value",
         what);
  }
  return parse_formula(tree.scalar(what), tree.position);
}

Entry entry_of(const Tree& key, const Tree& value) { return line_of(key, value, Place::top); }

void collect_reads(const Entry& entry, std::set<std::string>& names, const TakesWord& takes_word) {
  Reader reader{&names, &takes_word};
  if (entry.is_item()) reader.read(entry.key);
  for (std::size_t k = 0; entry.is_function() && k < entry.key.parts.size(); ++k) {
    const Formula& parameter = entry.key.parts[k];
    if (!parameter.keyword.empty()) reader.read(parameter);
    reader.local.insert(parameter.keyword.empty() ? parameter.text : parameter.keyword);
  }
  if (entry.block) return reader.read(*entry.block);
  reader.read(entry.formula);
}

}  // namespace tombola

#include "core/syntax/experiment.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/support/encoding.hpp"
#include "core/support/text.hpp"
#include "core/syntax/tree.hpp"

namespace tombola {
namespace {

constexpr std::size_t largest_file = 16 << 20;
constexpr std::uint64_t most_replicates = 4096;
constexpr std::size_t most_included = 100;

constexpr auto keys = std::to_array<ExperimentKey>({
    {"title", "Text that names the experiment."},
    {"sampler", "How the inputs' space is visited."},
    {"samples", "The total over all replicates, such as 2^24 or 1e9; with stop, a ceiling."},
    {"replicates", "Independent scramblings, up to 4,096."},
    {"seed", "A whole number from 0 to 2^64 - 1."},
    {"precision", "Of the model's arithmetic."},
    {"stop", "When to stop before the samples run out."},
    {"invalid", "Whether invalid samples make the run fail."},
    {"plugins", "C++ headers, relative to this file."},
    {"include", "Files whose data and model are added to this one's, relative to this file."},
    {"data", "Names with formulas that are computed once, and functions."},
    {"inputs", "Names with one draw each."},
    {"correlations", "A list of [a, b, rho] over scalar inputs."},
    {"model", "Names with formulas that are computed for each sample, loops and functions."},
    {"rare", "A comparison that seldom holds, towards which the samples are steered."},
    {"outputs", "Names with a reducer each, or a formula of reducers and other outputs."},
});

std::vector<std::string> top_keys() {
  std::vector<std::string> names;
  for (const ExperimentKey& key : keys) names.emplace_back(key.name);
  return names;
}
constexpr std::array sections{"data", "inputs", "model"};

/// The keys that came after the first release are not reserved, so that older files keep working.
bool is_reserved(const std::string& name) {
  return name != "include" && name != "rare" &&
         std::ranges::count(keys, name, &ExperimentKey::name) > 0;
}

std::vector<Entry> entries_of(const Tree& root, const std::string& section) {
  std::vector<Entry> entries;
  const Tree* const tree = root.find(section);
  if (tree == nullptr) return entries;
  tree->require_mapping(section);
  for (std::size_t i = 0; i < tree->keys.size(); ++i) {
    const Tree& key = tree->keys[i];
    if (section != "outputs" && is_reserved(key.text)) {
      fail(key.position,
           "'{}' is a key of the experiment, so it cannot be a name in {}; rename "
           "it, or check the indentation",
           key.text, section);
    }
    if (section == "data" || section == "model") {
      entries.push_back(entry_of(key, tree->items[i]));
      if (section == "data" && entries.back().command)
        fail(key.position, "a function with a command belongs in model");
      continue;
    }
    check_name(key.text, key.position, section != "outputs");
    entries.push_back({{key.text, key.position}, {}, formula_of(tree->items[i], key.text)});
  }
  return entries;
}

/// Whether the key holds the second of its two words.
bool switched(const Tree& root, std::string_view key, const char* usual, const char* other) {
  const Tree* const tree = root.find(key);
  if (tree == nullptr || tree->scalar(key) == usual) return false;
  if (tree->text == other) return true;
  fail(tree->position, "{} must be {} or {}, not '{}'", key, usual, other, printable(tree->text));
}

std::vector<Named> names_of(const Tree* tree, std::string_view what) {
  std::vector<Named> names;
  if (tree == nullptr) return names;
  for (const Tree& item : tree->list(what)) names.push_back({item.scalar(what), item.position});
  return names;
}

StopRule stop_rule_of(const Tree& tree) {
  tree.allow_keys("stop", {"error", "relative_error", "time", "outputs"});
  const auto target = [&](const std::string& key) -> std::optional<double> {
    const Tree* const value = tree.find(key);
    if (value == nullptr) return std::nullopt;
    const auto number = plain_number(parse_formula(value->scalar("stop." + key), value->position));
    if (!number || !(*number > 0)) fail(value->position, "stop.{} must be a positive number", key);
    return static_cast<double>(*number);
  };
  StopRule rule{.position = tree.position,
                .error = target("error"),
                .relative_error = target("relative_error"),
                .outputs = names_of(tree.find("outputs"), "stop.outputs")};
  if (const Tree* const time = tree.find("time")) {
    rule.seconds = read_duration(time->scalar("stop.time"), "stop.time", time->position);
  }
  if (!rule.has_target() && !rule.seconds) {
    fail(tree.position, "stop needs at least one of error, relative_error and time");
  }
  return rule;
}

std::vector<Correlation> correlations_of(const Tree& tree) {
  std::vector<Correlation> correlations;
  for (const Tree& item : tree.list("correlations")) {
    if (item.kind != Tree::Kind::list || item.items.size() != 3) {
      fail(item.position, "each correlation is a list [a, b, rho] of two inputs and a number");
    }
    const auto name = [&](int k) {
      return Named{item.items[k].scalar("a correlation's input"), item.items[k].position};
    };
    correlations.push_back({name(0), name(1), formula_of(item.items[2], "a correlation")});
  }
  return correlations;
}

/// Adds the entries of the files that `root` includes to its own, each file once. `chain` holds the
/// files that are being read, the last of which is that of `root`.
void add_included(Tree& root, Experiment& experiment, std::vector<Path> chain) {
  std::map<std::string, std::size_t> added;
  for (const Named& name : names_of(root.find("include"), "include")) {
    const Path path = experiment.resolve(name.name, name.position).lexically_normal();
    const auto is_same = [&](const Path& other) {
      std::error_code unknown;
      return std::filesystem::equivalent(path, other, unknown);
    };
    if (std::ranges::any_of(chain, is_same))
      fail(name.position, "'{}' would include itself, which is a circle", printable(name.name));
    if (std::ranges::any_of(experiment.included, is_same, &Source::name)) continue;
    if (experiment.included.size() == most_included)
      fail(name.position, "an experiment may include {} files at most", most_included);
    Tree other = read_yaml(experiment.included.emplace_back(std::make_shared<const Source>(
        Source{path, decoded_text(read_file(path, largest_file, name.position), path)})));
    other.allow_keys("an included file", top_keys());
    chain.push_back(path);
    add_included(other, experiment, chain);
    chain.pop_back();
    for (const std::string section : {"data", "model"}) {
      const Tree* const from = other.find(section);
      if (from == nullptr) continue;
      from->require_mapping(section);
      Tree& to = root.entry(section, from->position);
      to.require_mapping(section);
      to.kind = Tree::Kind::mapping;
      const auto at = static_cast<std::ptrdiff_t>(
          std::exchange(added[section], added[section] + from->keys.size()));
      to.keys.insert(to.keys.begin() + at, from->keys.begin(), from->keys.end());
      to.items.insert(to.items.begin() + at, from->items.begin(), from->items.end());
    }
  }
}

/// The entry of data, inputs or model with this name.
Tree* find_entry(Tree& root, const std::string& name) {
  for (const char* const section : sections) {
    Tree* const entries = root.find(section);
    if (Tree* const found = entries != nullptr ? entries->find(name) : nullptr) return found;
  }
  // The settings of an outside model are reached by its name alone, as in beam.workers.
  Tree* const model = root.find("model");
  for (std::size_t k = 0; model != nullptr && k < model->keys.size(); ++k) {
    if (model->keys[k].text.starts_with(called(name)) && model->items[k].find("command") != nullptr)
      return &model->items[k];
  }
  return nullptr;
}

/// The place in the tree that `--set name=...` replaces. Dots lead into mappings.
Tree& place_of(Tree& root, const std::string& name, const Position& position) {
  if (Tree* const found = is_reserved(name) ? nullptr : find_entry(root, name)) return *found;
  std::vector<std::string> known = top_keys();
  if (std::ranges::count(known, name) > 0) return root.entry(name, position);
  const std::size_t dot = name.rfind('.', name.find_first_of("(["));
  if (dot != std::string::npos) {
    Tree& mapping = place_of(root, name.substr(0, dot), position);
    mapping.require_mapping(name.substr(0, dot));
    return mapping.entry(name.substr(dot + 1), position);
  }
  for (const char* const section : sections) {
    const Tree* const entries = root.find(section);
    for (std::size_t k = 0; entries != nullptr && k < entries->keys.size(); ++k)
      known.push_back(entries->keys[k].text);
  }
  fail(position, "there is no key, and no entry of data, inputs or model, named '{}'{}",
       printable(name), suggestion(name, known));
}

void apply_override(Tree& root, const std::string& text) {
  const auto source = std::make_shared<const Source>(Source{"--set", text});
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) fail({source, 0}, "--set takes NAME=FORMULA");
  const std::string name(trimmed(text.substr(0, equals)));
  const std::string_view value = trimmed(std::string_view(text).substr(equals + 1));
  Tree& place = place_of(root, name, {source, 0});
  if (&place == root.find("include"))
    fail({source, 0}, "--set cannot change include; set the entries that it brings instead");
  const bool is_word_list = name.ends_with(".command") && place.kind == Tree::Kind::list;
  constexpr std::array structured{"stop", "stop.outputs", "plugins", "correlations",
                                  "data", "inputs",       "model",   "outputs"};
  if (std::ranges::count(structured, name) > 0 || is_word_list ||
      (value.starts_with('{') && name != "title")) {
    place = read_yaml(source, equals + 1);
  } else {
    place = {
        .kind = Tree::Kind::scalar, .position = {source, equals + 1}, .text = std::string(value)};
  }
}

void check_names_differ(const Experiment& experiment) {
  std::map<std::string, const char*> section_of;
  const std::array lists{&experiment.data, &experiment.inputs, &experiment.model};
  for (std::size_t k = 0; k < lists.size(); ++k) {
    for (const Entry& entry : *lists[k]) {
      const auto [earlier, added] =
          section_of.emplace(entry.is_function() ? called(entry.name) : entry.name, sections[k]);
      if (!added) fail(entry.position, "'{}' is already a name in {}", entry.name, earlier->second);
    }
  }
}

}  // namespace

std::span<const ExperimentKey> experiment_keys() { return keys; }

std::uint64_t whole_key(const Tree& tree, std::string_view key, std::uint64_t least,
                        std::uint64_t most) {
  const std::string& text = tree.scalar(key);
  if (text.find(',') != std::string::npos) {
    fail(tree.position, "{} cannot hold commas; write 1_000_000 or 1e6", key);
  }
  const std::optional<std::uint64_t> value = exact_whole(parse_formula(text, tree.position));
  if (!value || *value < least || *value > most) {
    fail(tree.position, "{} must be a whole number from {} to {}, not {}", key, least,
         most == UINT64_MAX ? "2^64 - 1" : with_commas(most), printable(text));
  }
  return *value;
}

double read_duration(std::string_view text, std::string_view what, const Position& position) {
  const std::size_t split = text.find_last_of("0123456789.") + 1;
  const std::optional<double> number = read_number(text.substr(0, split));
  const std::map<std::string_view, double> units{{"", 1},     {"ms", 1e-3}, {"s", 1},    {"m", 60},
                                                 {"min", 60}, {"h", 3600},  {"d", 86400}};
  const auto unit = units.find(trimmed(text.substr(split)));
  if (!number || !(*number > 0) || unit == units.end()) {
    fail(position, "{} must be a time such as 30s, 5m or 2h, not '{}'", what, printable(text));
  }
  return *number * unit->second;
}

Experiment read_experiment(const Path& file, const std::vector<std::string>& overrides) {
  const Path name = file == "-" ? standard_input : file;
  return parse_experiment(
      decoded_text(read_file(file == "-" ? "/dev/stdin" : file, largest_file), name), name,
      overrides);
}

Experiment parse_experiment(std::string text, const Path& file,
                            const std::vector<std::string>& overrides) {
  Experiment experiment{.file = file,
                        .source = std::make_shared<const Source>(Source{file, std::move(text)}),
                        .overrides = overrides,
                        .title = file.stem()};
  Tree root = read_yaml(experiment.source);
  root.allow_keys("the experiment", top_keys());
  add_included(root, experiment, {file});
  for (const std::string& one : overrides) apply_override(root, one);

  if (const Tree* const tree = root.find("title"))
    experiment.title = trimmed(tree->scalar("title"));
  if (const Tree* const tree = root.find("sampler")) {
    experiment.sampler = formula_of(*tree, "sampler");
  }
  if (const Tree* const tree = root.find("samples")) {
    experiment.samples = whole_key(*tree, "samples", 1);
  }
  if (const Tree* const tree = root.find("replicates")) {
    experiment.replicates = whole_key(*tree, "replicates", 1, most_replicates);
    experiment.replicates_position = tree->position;
  }
  if (const Tree* const tree = root.find("seed")) experiment.seed = whole_key(*tree, "seed", 0);
  experiment.single_precision = switched(root, "precision", "double", "single");
  experiment.skip_invalid = switched(root, "invalid", "fail", "skip");
  if (const Tree* const tree = root.find("stop");
      tree != nullptr && tree->kind != Tree::Kind::empty) {
    experiment.stop = stop_rule_of(*tree);
  }
  experiment.plugins = names_of(root.find("plugins"), "plugins");
  experiment.data = entries_of(root, "data");
  experiment.inputs = entries_of(root, "inputs");
  experiment.model = entries_of(root, "model");
  experiment.outputs = entries_of(root, "outputs");
  if (const Tree* const tree = root.find("correlations")) {
    experiment.correlations = correlations_of(*tree);
  }
  if (const Tree* const tree = root.find("rare");
      tree != nullptr && tree->kind != Tree::Kind::empty && !tree->scalar("rare").empty())
    experiment.rare = formula_of(*tree, "rare");
  check_names_differ(experiment);
  return experiment;
}

}  // namespace tombola

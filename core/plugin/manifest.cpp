#include "core/plugin/manifest.hpp"

#include <algorithm>
#include <array>

#include "core/support/text.hpp"
#include "core/syntax/syntax.hpp"
#include "core/syntax/tree.hpp"

namespace tombola {
namespace {

constexpr std::array formula_keys{
    "size",   "cases",   "value",          "quantile",  "cdf",      "survival", "upper_quantile",
    "logpdf", "logprob", "equally_likely", "tabled_if", "location", "scale"};

std::string text_at(const Tree& tree, std::string_view key) {
  const Tree* const found = tree.find(key);
  return found == nullptr ? "" : std::string(trimmed(found->scalar(key)));
}

/// Which of the words the key holds; the first if it is absent.
std::size_t choice_at(const Tree& tree, std::string_view key,
                      const std::vector<std::string>& words) {
  const Tree* const found = tree.find(key);
  if (found == nullptr) return 0;
  const auto word = std::ranges::find(words, found->scalar(key));
  if (word == words.end()) fail(found->position, "{} must be one of {}", key, joined(words));
  return word - words.begin();
}

bool flag_at(const Tree& tree, std::string_view key) {
  return choice_at(tree, key, {"false", "true"}) == 1;
}

std::vector<std::string> list_at(const Tree& tree, std::string_view key,
                                 const std::vector<std::string>& allowed = {}) {
  std::vector<std::string> texts;
  const Tree* const found = tree.find(key);
  if (found == nullptr) return texts;
  for (const Tree& item : found->list(key)) {
    texts.push_back(item.scalar(key));
    if (allowed.empty() || std::ranges::count(allowed, item.text) > 0) continue;
    fail(item.position, "'{}' cannot be in {}{}", printable(item.text), key,
         suggestion(item.text, allowed, "choices"));
  }
  return texts;
}

/// `true` leaves out the far tails, which are seldom needed.
std::vector<std::string> lanes_at(const Tree& root) {
  std::vector<std::string> all{"call",   "quantile", "upper_quantile", "cdf",        "survival",
                               "logpdf", "logprob",  "draw",           "shape_of_cv"};
  const Tree* const found = root.find("lanes");
  if (found != nullptr && found->kind != Tree::Kind::scalar) return list_at(root, "lanes", all);
  return flag_at(root, "lanes") ? all : std::vector<std::string>();
}

Plugin::Formulas pairs_at(const Tree& tree, std::string_view key) {
  Plugin::Formulas pairs;
  const Tree* const found = tree.find(key);
  if (found == nullptr) return pairs;
  found->require_mapping(key);
  for (std::size_t i = 0; i < found->keys.size(); ++i) {
    pairs.emplace_back(found->keys[i].text, trimmed(found->items[i].scalar(found->keys[i].text)));
  }
  return pairs;
}

Parameter parameter_of(const Tree& key, const Tree& tree) {
  check_name(key.text, key.position, true);
  if (tree.kind == Tree::Kind::scalar) return {.name = key.text, .about = tree.text};
  tree.allow_keys("a parameter", {"about", "default", "type", "choices", "optional", "named"});
  Parameter parameter{
      .name = key.text,
      .about = text_at(tree, "about"),
      .type = static_cast<Parameter::Type>(choice_at(tree, "type", {"number", "vector"})),
      .optional = flag_at(tree, "optional"),
      .named = flag_at(tree, "named"),
      .choices = list_at(tree, "choices")};
  if (tree.find("default") != nullptr) parameter.fallback = text_at(tree, "default");
  if (!parameter.choices.empty()) {
    parameter.type = Parameter::Type::word;
    parameter.fallback = parameter.choices.front();
  }
  return parameter;
}

void read_name(const Tree& root, Plugin& plugin) {
  int kinds = 0;
  for (const auto kind : {Plugin::Kind::sampler, Plugin::Kind::input, Plugin::Kind::function}) {
    const Tree* const name = root.find(name_of(kind));
    if (name == nullptr) continue;
    ++kinds;
    plugin.kind = kind;
    plugin.name = name->scalar(name_of(kind));
    check_name(plugin.name, name->position, true);
  }
  if (kinds != 1)
    fail(root.position, "the manifest needs one of sampler:, input: or function:, with a name");
}

void read_sampler(const Tree& root, Plugin& plugin) {
  if (root.find("points") == nullptr) {
    fail(root.position, "a sampler must say points: random, scrambled or fixed");
  }
  plugin.points =
      static_cast<Points>(choice_at(root, "points", {"random", "scrambled", "fixed", "cases"}));
  plugin.scrambled_if = text_at(root, "scrambled_if");
  plugin.functions = list_at(root, "has", {"prepare"});
  plugin.traits = list_at(root, "traits", {"fixed_length", "powers_of_two", "gpu_only"});
}

void read_moments(const Tree& root, Plugin& plugin) {
  plugin.moments = pairs_at(root, "moments");
  if (plugin.moments.empty()) return;
  const Position& position = root.find("moments")->position;
  if (!plugin.is_scalar_input()) fail(position, "only a scalar input can have moments");
  for (const Parameter& parameter : plugin.parameters) {
    if (std::ranges::count(moment_names, parameter.name) > 0)
      fail(position, "moments adds the argument {}, so no parameter may have that name",
           parameter.name);
    const auto is_its = [&](const auto& moment) { return moment.first == parameter.name; };
    if (!parameter.fallback && !parameter.optional && std::ranges::none_of(plugin.moments, is_its))
      fail(position, "moments needs a formula for {}", parameter.name);
  }
}

void read_derivatives(const Tree& root, Plugin& plugin) {
  const Tree* const tree = root.find("derivatives");
  if (tree == nullptr) return;
  plugin.derivatives = pairs_at(root, "derivatives");
  std::vector<std::string> names;
  for (const Parameter& parameter : plugin.parameters) names.push_back(parameter.name);
  tree->allow_keys("derivatives", names);
  if (!plugin.results.empty())
    fail(tree->position, "only a function that returns one number can declare derivatives");
}

void read_input(const Tree& root, Plugin& plugin) {
  plugin.from =
      static_cast<Plugin::From>(choice_at(root, "from", {"coordinate", "coordinates", "bits"}));
  const std::vector<std::string> of_distributions{"cdf",      "survival",      "upper_quantile",
                                                  "log_tail", "from_log_tail", "logpdf",
                                                  "logprob",  "draw",          "shape_of_cv"};
  const std::vector<std::string> of_arrays{"prepare", "unrank", "next"};
  plugin.functions =
      list_at(root, "has", plugin.from == Plugin::From::coordinate ? of_distributions : of_arrays);
  plugin.traits = list_at(root, "traits", {"discrete", "joint", "normal_scores", "takes_table"});
  read_moments(root, plugin);
  for (const char* const key : formula_keys) {
    if (root.find(key) != nullptr) plugin.formulas[key] = text_at(root, key);
  }
  if (const Tree* const support = root.find("support")) {
    const std::vector<std::string> ends = list_at(root, "support");
    if (ends.size() != 2) fail(support->position, "support is [least, greatest]");
    plugin.formulas["low"] = ends[0];
    plugin.formulas["high"] = ends[1];
    plugin.traits.emplace_back("discrete");
  }
  if (plugin.from != Plugin::From::coordinate && !plugin.has("prepare") &&
      plugin.formula("size") == nullptr) {
    fail(root.position, "this input must give its number of items, by size: or in prepare");
  }
  const std::string needed = plugin.has_trait("discrete") ? "cdf" : "upper_quantile";
  if (plugin.formula("tabled_if") != nullptr && !plugin.has(needed))
    fail(root.find("tabled_if")->position, "tabled_if needs {} in has", needed);
  if (plugin.has("log_tail") != plugin.has("from_log_tail"))
    fail(root.find("has")->position, "log_tail and from_log_tail need each other");
  if (plugin.has("next") && !plugin.has("unrank"))
    fail(root.find("has")->position, "next needs unrank beside it");
}

}  // namespace

Plugin read_manifest(const std::shared_ptr<const Source>& source) {
  const std::string& text = source->text;
  const std::size_t key = text.find("\ntombola:");
  const std::size_t end = text.find("*/", key);
  if (end == std::string::npos) {
    fail({source, 0},
         "this header has no manifest: a comment /* ... */ whose lines are YAML, "
         "the first of them 'tombola: {}'",
         plugin_contract);
  }
  const Tree root = read_yaml(source, key + 1, end);
  if (text_at(root, "tombola") != std::to_string(plugin_contract)) {
    fail({source, key + 1},
         "this plugin is written for contract {}, and this tombola has contract {}",
         printable(text_at(root, "tombola")), plugin_contract);
  }
  Plugin plugin{.source = source};
  read_name(root, plugin);
  std::vector<std::string> keys{"tombola",    std::string(name_of(plugin.kind)),
                                "summary",    "manual",
                                "parameters", "checks",
                                "let",        "arguments",
                                "lanes",      "examples",
                                "link"};
  if (plugin.kind == Plugin::Kind::sampler) {
    keys.insert(keys.end(), {"points", "scrambled_if", "has", "traits"});
  } else if (plugin.kind == Plugin::Kind::input) {
    keys.insert(keys.end(), {"from", "has", "traits", "support", "moments", "derivatives"});
    keys.insert(keys.end(), formula_keys.begin(), formula_keys.end());
  } else {
    keys.insert(keys.end(), {"results", "random", "derivatives"});
  }
  root.allow_keys("the manifest", keys);

  plugin.summary = text_at(root, "summary");
  plugin.manual = text_at(root, "manual");
  plugin.examples = list_at(root, "examples");
  if (const Tree* const links = root.find("link")) {
    for (const Tree& link : links->list("link"))
      plugin.links.emplace_back(link.scalar("link"), link.position);
  }
  plugin.checks = pairs_at(root, "checks");
  plugin.definitions = pairs_at(root, "let");
  plugin.arguments = list_at(root, "arguments");
  plugin.lanes = lanes_at(root);
  plugin.random = flag_at(root, "random");
  plugin.results = pairs_at(root, "results");
  for (auto& result : plugin.results) {
    if (result.second == "number") result.second.clear();
  }
  if (const Tree* const parameters = root.find("parameters")) {
    parameters->require_mapping("parameters");
    for (std::size_t i = 0; i < parameters->keys.size(); ++i) {
      plugin.parameters.push_back(parameter_of(parameters->keys[i], parameters->items[i]));
    }
  }
  read_derivatives(root, plugin);
  if (plugin.kind == Plugin::Kind::sampler) read_sampler(root, plugin);
  if (plugin.kind == Plugin::Kind::input) read_input(root, plugin);
  return plugin;
}

}  // namespace tombola

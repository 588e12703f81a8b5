#include "tools/cli/reference.hpp"

#include <nlohmann/json.hpp>

#include "core/formats/json_value.hpp"
#include "core/syntax/experiment.hpp"

namespace tombola::cli {
namespace {

std::string markdown(std::string_view text) {
  std::string escaped;
  bool in_code = false;
  for (const char c : text) {
    in_code = in_code != (c == '`');
    escaped.append(!in_code && (c == '*' || c == '|' || c == '<') ? "\\" : "").push_back(c);
  }
  return escaped;
}

std::string plugin_section(const ManualEntry& entry) {
  std::string text =
      fmt::format("\n### {}\n\n`{}`\n\n{}\n", entry.name, entry.usage, markdown(entry.summary));
  if (!entry.details.empty()) text += "\n" + markdown(entry.details) + "\n";
  if (!entry.parameters.empty()) text += '\n';
  for (const auto& [name, about] : entry.parameters)
    text += fmt::format("- `{}`: {}\n", name, markdown(about));
  return text;
}

/// A call of any entry of this kind. With `strict` false, editors offer them but allow others too.
Json call_schema(const std::vector<ManualEntry>& manual, std::string_view kind, bool strict) {
  Json choices = Json::array();
  Json usages = Json::array();
  for (const ManualEntry& entry : manual) {
    if (entry.kind != kind) continue;
    choices.push_back({{"pattern", fmt::format(R"(^\s*{}\s*(\(|$))", entry.name)},
                       {"description", entry.usage + ": " + entry.summary}});
    usages.push_back(entry.usage);
  }
  if (!strict) return {{"type", "string"}, {"examples", usages}};
  return {{"type", "string"}, {"anyOf", choices}};
}

Json names_of(const Json& each) {
  return {{"type", {"object", "null"}}, {"additionalProperties", each}};
}

}  // namespace

std::string reference_page(const std::vector<ManualEntry>& manual) {
  std::string text =
      "# Reference\n\nAll that an experiment can name, as `tombola list --format markdown` writes "
      "it. "
      "An argument with\n`=` may be left out.\n";
  std::string kind;
  for (const ManualEntry& entry : manual) {
    const bool is_row = entry.kind == "function" || entry.kind == "output";
    if (entry.kind != kind) {
      kind = entry.kind;
      text += fmt::format("\n## {}{}s\n{}", static_cast<char>(kind[0] - 'a' + 'A'), kind.substr(1),
                          is_row ? "\n| Call | Gives |\n|---|---|\n" : "");
    }
    text += is_row ? fmt::format("| `{}` | {} |\n", entry.usage, markdown(entry.summary))
                   : plugin_section(entry);
  }
  return text;
}

std::string experiment_schema(const std::vector<ManualEntry>& manual) {
  const Json number{{"type", {"number", "string"}}};
  const Json formula{{"type", {"string", "number", "boolean", "array"}}};
  // A mapping is a loop, a differential equation, an outside model, or a function's body, whose names are free.
  const Json lines{{"type", "object"}, {"minProperties", 1}};
  const auto block = [&](const std::string& key, const std::vector<std::string>& settings) {
    Json properties{{"start", lines}, {key, lines}};
    for (const std::string& setting : settings) properties[setting] = formula;
    return Json{{"type", "object"},
                {"required", {"start", key}},
                {"properties", properties},
                {"additionalProperties", false}};
  };
  const Json outside{{"type", "object"},
                     {"required", {"command"}},
                     {"properties",
                      {{"command", {{"type", "array"}, {"minItems", 1}}},
                       {"results", {{"type", {"array", "object", "string"}}}},
                       {"batch", number},
                       {"workers", number},
                       {"timeout", number}}},
                     {"additionalProperties", false}};
  const Json definition{{"anyOf",
                         {formula,
                          block("repeat", {"while", "until", "steps", "limit"}),
                          block("rates", {"times", "tolerance"}),
                          outside,
                          {{"type", "object"}, {"required", {"return"}}}}}};
  const Json texts{{"type", {"array", "string", "null"}}, {"items", {{"type", "string"}}}};
  const Json triple{{"type", "array"}, {"minItems", 3}, {"maxItems", 3}};
  const Json stop_rules{
      {"error", number}, {"relative_error", number}, {"time", number}, {"outputs", texts}};
  const Json kinds{
      {"title", number},
      {"sampler", call_schema(manual, "sampler", false)},
      {"samples", number},
      {"replicates", number},
      {"seed", number},
      {"precision", {{"enum", {"double", "single"}}}},
      {"stop",
       {{"type", {"object", "null"}}, {"properties", stop_rules}, {"additionalProperties", false}}},
      {"invalid", {{"enum", {"fail", "skip"}}}},
      {"plugins", texts},
      {"include", texts},
      {"data", names_of(definition)},
      {"inputs", names_of(call_schema(manual, "input", false))},
      {"correlations", {{"type", {"array", "null"}}, {"items", triple}}},
      {"model", names_of(definition)},
      {"rare", {{"type", {"string", "null"}}}},
      {"outputs", names_of(call_schema(manual, "output", false))}};
  Json properties;
  for (const auto& [name, about] : experiment_keys()) {
    Json& property = properties[std::string(name)] = {{"description", about}};
    property.update(kinds.at(std::string(name)));
  }
  // Without plugins, only the built-in samplers and inputs can be named.
  const Json built_in{{"sampler", call_schema(manual, "sampler", true)},
                      {"inputs", names_of(call_schema(manual, "input", true))}};
  const Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                    {"title", "A tombola experiment"},
                    {"type", "object"},
                    {"additionalProperties", false},
                    {"properties", properties},
                    {"if", {{"required", {"plugins"}}}},
                    {"else", {{"properties", built_in}}}};
  return schema.dump(2) + "\n";
}

}  // namespace tombola::cli

#include "core/formats/json.hpp"

#include <nlohmann/json.hpp>

#include "core/formats/json_value.hpp"
#include "core/formats/public_fields.hpp"
#include "core/outcome/form.hpp"
#include "core/support/text.hpp"
#include "core/syntax/syntax.hpp"

namespace tombola {
namespace {

Json item_json(const Field& field, std::size_t i) {
  if (is_missing_sample(field, i)) return nullptr;
  return std::visit([&](const auto& items) { return Json(items.at(i)); }, field.items);
}

/// Nests one array for each dimension from `axis` on. `index` numbers the part of the field that
/// the earlier dimensions select.
Json field_json(const Field& field, std::size_t axis = 0, std::size_t index = 0) {
  if (axis == field.dimensions.size()) return item_json(field, index);
  const u64 size = field.dimensions[axis].size;
  PackedArray array;
  for (u64 k = 0; k < size; ++k) array.push_back(field_json(field, axis + 1, index * size + k));
  return std::move(array).finish();
}

Json output_json(const Result& result) {
  Json output;
  Json shown = Json::object();
  for (const Field& field : public_fields(result)) {
    if (field.name.starts_with("difference")) continue;
    if (field.name.starts_with("show/")) {
      shown[field.name.substr(5)] = field_json(field);
    } else if (field.name == "x_edges" || field.name == "y_edges") {
      output["edges"].push_back(field_json(field));
    } else {
      output[field.name] = field_json(field);
    }
  }
  if (has_ranks(result)) output["show"] = std::move(shown);
  output["warnings"] = result.warnings;
  if (result.partial) output["partial"] = true;
  return output;
}

/// A whole number, such as a seed, keeps all its 64 bits.
Json swept_json(const std::string& value) {
  const std::optional<double> number = swept_number(value);
  if (!number) return value;
  const std::optional<u64> whole = exact_whole(parse_formula_at(value, {}));
  return whole ? Json(*whole) : Json(*number);
}

Json outcome_json(const Outcome& outcome, const std::string& file) {
  Json run;
  for (const auto& [name, value] : outcome.set) run["set"][name] = swept_json(value);
  run["title"] = outcome.title;
  run["samples"] = outcome.samples;
  if (outcome.calls) run["calls"] = *outcome.calls;
  run["stopped_by"] = outcome.stopped_by;
  run["seed"] = outcome.seed;
  run["device"] = outcome.device;
  run["file"] = file;
  run["compiled"] = outcome.compiled;
  run["seconds"] = {{"compile", outcome.compile_seconds}, {"run", outcome.run_seconds}};
  for (const Field& field : outcome.rare.fields) run["rare"][field.name] = field_json(field);
  Json& outputs = run["outputs"] = Json::object();
  for (const Result& result : outcome.outputs) outputs[result.name] = output_json(result);
  // These stand apart, so that a point of a sweep has the same outputs as a run of its own.
  for (const Result& result : outcome.outputs) {
    if (result.find("difference") == nullptr) continue;
    run["differences"][result.name] = {{"value", field_json(result["difference"])},
                                       {"std_error", field_json(result["difference_std_error"])}};
  }
  return run;
}

}  // namespace

std::string results_json(std::span<const Outcome> outcomes, const std::string& file) {
  if (outcomes.front().set.empty()) return dump_json(outcome_json(outcomes.front(), file));
  std::vector<std::string> lines;
  for (const Outcome& outcome : outcomes) lines.push_back(dump_json(outcome_json(outcome, file)));
  return "[" + joined(lines, ",\n ") + "]";
}

}  // namespace tombola

#include "core/results/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/formula/syntax.hpp"
#include "core/results/public_fields.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

void append_items(std::string& out, const Field& field, std::size_t axis, std::size_t& next) {
  if (axis == field.dimensions.size()) {
    const std::size_t i = next++;
    if (const auto* const counts = std::get_if<std::vector<u64>>(&field.items)) {
      out += field.name == "sample" && counts->at(i) == no_sample ? "null"
                                                                  : std::to_string(counts->at(i));
    } else {
      out += field.is_text() ? json_text(field.text(i)) : json_number(field.number(i));
    }
    return;
  }
  out += '[';
  for (u64 k = 0; k < field.dimensions[axis].size; ++k) {
    if (k > 0) out += ", ";
    append_items(out, field, axis + 1, next);
  }
  out += ']';
}

/// Lists within lists, one level for each dimension.
std::string json_array(const Field& field) {
  std::string out;
  std::size_t next = 0;
  append_items(out, field, 0, next);
  return out;
}

std::string output_json(const Result& result) {
  Pairs members;
  Pairs shown;
  for (const Field& field : public_fields(result)) {
    if (field.name.starts_with("show/")) {
      shown.emplace_back(field.name.substr(5), json_array(field));
    } else if (field.name == "x_edges") {
      members.emplace_back(
          "edges", fmt::format("[{}, {}]", json_array(field), json_array(result["y_edges"])));
    } else if (field.name != "y_edges") {
      members.emplace_back(field.name, json_array(field));
    }
  }
  if (result.kind == "top" || result.kind == "bottom")
    members.emplace_back("show", json_object(shown));
  std::vector<std::string> warnings;
  for (const std::string& text : result.warnings) warnings.push_back(json_text(text));
  members.emplace_back("warnings", "[" + joined(warnings) + "]");
  if (result.partial) members.emplace_back("partial", "true");
  return json_object(members);
}

std::string swept_json(const std::string& value) {
  const std::optional<double> number = swept_number(value);
  if (!number) return json_text(value);
  const std::optional<u64> whole = exact_whole(parse_formula_at(value, {}));
  return whole ? std::to_string(*whole) : json_number(*number);
}

std::string outcome_json(const Outcome& outcome, const std::string& file) {
  Pairs outputs;
  for (const Result& result : outcome.outputs)
    outputs.emplace_back(result.name, output_json(result));
  Pairs members{{"title", json_text(outcome.title)},
                {"samples", std::to_string(outcome.samples)},
                {"stopped_by", json_text(outcome.stopped_by)},
                {"seed", std::to_string(outcome.seed)},
                {"device", json_text(outcome.device)},
                {"file", json_text(file)},
                {"compiled", outcome.compiled ? "true" : "false"},
                {"seconds", json_object({{"compile", json_number(outcome.compile_seconds)},
                                         {"run", json_number(outcome.run_seconds)}})},
                {"outputs", json_object(outputs)}};
  if (outcome.set.empty()) return json_object(members);
  Pairs set;
  for (const auto& [name, value] : outcome.set) set.emplace_back(name, swept_json(value));
  members.insert(members.begin(), {"set", json_object(set)});
  return json_object(members);
}

}  // namespace

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_number(double x) { return std::isfinite(x) ? number_text(x) : "null"; }

std::string json_object(const Pairs& members) {
  std::string out = "{";
  for (const auto& [name, value] : members)
    out.append(out.size() > 1 ? ", " : "").append(json_text(name)).append(": ").append(value);
  return out + "}";
}

std::string results_json(std::span<const Outcome> outcomes, const std::string& file) {
  std::vector<std::string> objects;
  for (const Outcome& outcome : outcomes) objects.push_back(outcome_json(outcome, file));
  return outcomes.front().set.empty() ? objects.front() : "[" + joined(objects, ",\n ") + "]";
}

}  // namespace tombola

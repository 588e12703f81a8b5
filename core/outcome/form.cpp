#include "core/outcome/form.hpp"

namespace tombola {
namespace {

bool last_axis_is(const Field* field, std::string_view name) {
  return field != nullptr && !field->dimensions.empty() && field->dimensions.back().name == name;
}

}  // namespace

Form form_of(const Result& output) {
  if (output.find("slots") != nullptr) return Form::histogram;
  if (output.find("total") != nullptr && output.find("inputs") != nullptr) return Form::indices;
  // Records lack their `values` until the samples have been replayed.
  if (output.find("value") == nullptr) return Form::records;
  if (output.find("sample") != nullptr) return Form::ranking;
  return last_axis_is(output.find("value"), "end") ? Form::intervals : Form::estimates;
}

bool has_ranks(const Result& output) { return last_axis_is(output.find("sample"), "rank"); }

bool has_p_values(const Result& output) { return output.find("observed") != nullptr; }

}  // namespace tombola

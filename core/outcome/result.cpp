#include "core/outcome/result.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace tombola {

std::size_t Field::size() const {
  return std::visit([](const auto& all) { return all.size(); }, items);
}

double Field::number(std::size_t i) const {
  if (const auto* const numbers = std::get_if<std::vector<double>>(&items)) return numbers->at(i);
  return static_cast<double>(count(i));
}

std::string Field::text(std::size_t i) const {
  if (const auto* const texts = std::get_if<std::vector<std::string>>(&items)) return texts->at(i);
  return std::holds_alternative<std::vector<u64>>(items) ? std::to_string(count(i))
                                                         : number_text(number(i));
}

u64 Field::row_size() const {
  u64 size = 1;
  for (std::size_t k = 1; k < dimensions.size(); ++k) size *= dimensions[k].size;
  return size;
}

void Field::keep_rows(u64 count) {
  dimensions.at(0).size = count;
  std::visit([&](auto& all) { all.resize(count * row_size()); }, items);
}

void Field::append_rows(const Field& other, u64 first, u64 count) {
  dimensions.at(0).size += count;
  std::visit(
      [&]<class Items>(Items& all) {
        const Items& more = std::get<Items>(other.items);
        for (u64 i = first * row_size(); i < (first + count) * row_size(); ++i)
          all.push_back(more.at(i));
      },
      items);
}

const Field* Result::find(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

const Field& Result::operator[](std::string_view field) const {
  const Field* const found = find(field);
  if (found == nullptr) fail({}, "output '{}' has no field '{}'", name, field);
  return *found;
}

void Result::add_estimates(const Dimensions& dimensions, std::vector<Estimate> found) {
  std::vector<double> values;
  std::vector<double> errors;
  std::vector<double> intervals;
  for (const Estimate& one : found) {
    values.push_back(one.value);
    errors.push_back(one.std_error);
    intervals.insert(intervals.end(), {one.low, one.high});
  }
  add("value", dimensions, std::move(values));
  add("std_error", dimensions, std::move(errors));
  add("interval", dimensions + Dimension{"end", 2}, std::move(intervals));
  estimates = std::move(found);
}

std::vector<std::string> Result::named_warnings() const {
  std::vector<std::string> named;
  for (const std::string& text : warnings)
    named.push_back(printable(fmt::format("'{}': {}", name, text)));
  return named;
}

Dimensions operator+(Dimensions first, const Dimension& last) {
  first.push_back(last);
  return first;
}

}  // namespace tombola

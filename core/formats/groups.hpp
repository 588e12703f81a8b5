// Groups of a results file that hold plain fields, and are no output.
#pragma once

#include <fmt/core.h>

#include "core/outcome/outcome.hpp"
#include "core/support/hdf5.hpp"

namespace tombola {

void write_group(hid_t parent, const std::string& name, const Result& content);
Result read_group(hid_t parent, const std::string& name);

template <class T> const std::vector<T>& items_of(const Result& group, const std::string& name) {
  const Field* const field = group.find(name);
  const auto* const items = field != nullptr ? std::get_if<std::vector<T>>(&field->items) : nullptr;
  if (items == nullptr) throw hdf5::Failure{fmt::format("{} lacks {}", group.name, name)};
  return *items;
}

/// Pairs are two fields, `stem`_names and `stem`_`second`.
void add_pairs(Result& group, const std::string& stem, const std::string& second,
               const Pairs& pairs);
Pairs pairs_of(const Result& group, const std::string& stem, const std::string& second);

}  // namespace tombola

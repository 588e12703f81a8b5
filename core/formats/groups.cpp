#include "core/formats/groups.hpp"

#include <array>

#include "core/formats/fields.hpp"

namespace tombola {

void write_group(hid_t parent, const std::string& name, const Result& content) {
  const hdf5::Handle group = hdf5::make_group(parent, name);
  Scales scales(group);
  write_fields(group, content.fields, scales);
}

Result read_group(hid_t parent, const std::string& name) {
  return {.name = name, .fields = read_fields(hdf5::open(parent, name))};
}

void add_pairs(Result& group, const std::string& stem, const std::string& second,
               const Pairs& pairs) {
  std::array<std::vector<std::string>, 2> columns;
  for (const auto& pair : pairs) {
    columns[0].push_back(pair.first);
    columns[1].push_back(pair.second);
  }
  group.add(stem + "_names", {{stem, pairs.size()}}, columns[0]);
  group.add(stem + "_" + second, {{stem, pairs.size()}}, columns[1]);
}

Pairs pairs_of(const Result& group, const std::string& stem, const std::string& second) {
  Pairs pairs;
  for (const std::string& name : items_of<std::string>(group, stem + "_names")) {
    pairs.emplace_back(name, items_of<std::string>(group, stem + "_" + second).at(pairs.size()));
  }
  return pairs;
}

}  // namespace tombola

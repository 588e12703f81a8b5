#include "core/formats/fields.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <array>

#include "core/formats/groups.hpp"
#include "core/formats/uhi.hpp"
#include "core/outcome/form.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

using hdf5::checked;
using hdf5::Handle;

/// netCDF's name for a scale that is only a dimension.
constexpr std::string_view only_a_dimension =
    "This is a netCDF dimension but not a netCDF variable.";

/// Fields that label a dimension, and so are its coordinates.
bool is_coordinate(const Field& field) {
  constexpr std::array names{"labels", "column_labels", "inputs", "p"};
  return field.dimensions.size() == 1 && std::ranges::count(names, field.name) > 0;
}

hdf5::Extent extent_of(const Dimensions& dimensions) {
  hdf5::Extent extent;
  for (const Dimension& dimension : dimensions) extent.push_back(dimension.size);
  return extent;
}

Field read_field(hid_t dataset, const std::string& name) {
  Field field{.name = name};
  const auto listed = hdf5::attribute<std::string>(dataset, "dimensions");
  const std::vector<std::string_view> names = split(listed, ' ');
  const hdf5::Extent extent = hdf5::extent_of(dataset);
  if (extent.size() != (listed.empty() ? 0 : names.size()))
    throw hdf5::Failure{"'" + name + "' has the wrong number of axes"};
  for (std::size_t axis = 0; axis < extent.size(); ++axis)
    field.dimensions.push_back({std::string(names[axis]), extent[axis]});
  const H5T_class_t kind = hdf5::class_of(dataset);
  if (kind == H5T_STRING) {
    field.items = hdf5::read<std::string>(dataset);
  } else if (kind == H5T_INTEGER) {
    field.items = hdf5::read<u64>(dataset);
  } else {
    field.items = hdf5::read<double>(dataset);
  }
  return field;
}

std::vector<Field> fields_under(hid_t group, const std::string& prefix) {
  std::vector<Field> fields;
  for (const std::string& name : hdf5::members(group)) {
    const Handle member = hdf5::open(group, name);
    if (H5Iget_type(member) == H5I_DATASET && hdf5::has_attribute(member, "dimensions")) {
      fields.push_back(read_field(member, prefix + name));
    } else if (H5Iget_type(member) == H5I_GROUP && prefix.empty()) {
      std::ranges::move(fields_under(member, name + "/"), std::back_inserter(fields));
    }
  }
  return fields;
}

}  // namespace

void Scales::use(const std::string& dimension, Handle dataset, const std::string& name) {
  checked(H5DSset_scale(dataset, name.c_str()));
  scales_.emplace(dimension, std::move(dataset));
}

void Scales::attach(hid_t dataset, const Dimensions& dimensions) {
  for (unsigned axis = 0; axis < dimensions.size(); ++axis) {
    const auto& [name, size] = dimensions[axis];
    if (!scales_.contains(name)) {
      // A field may have the name that its neighbour's dimension wants.
      std::string free_name = name;
      while (hdf5::has_member(group_, free_name)) free_name += '_';
      use(name, hdf5::write<double>(group_, free_name, {size}, nullptr),
          fmt::format("{}{:10}", only_a_dimension, size));
    }
    checked(H5DSattach_scale(dataset, scales_.at(name), axis));
  }
}

Handle write_field(hid_t group, const std::string& name, const Field& field) {
  Handle dataset = std::visit(
      [&](const auto& items) {
        return hdf5::write(group, name, extent_of(field.dimensions), items.data());
      },
      field.items);
  std::vector<std::string> names;
  for (const Dimension& dimension : field.dimensions) names.push_back(dimension.name);
  hdf5::set_attribute(dataset, "dimensions", joined(names, " "));
  return dataset;
}

void write_fields(hid_t group, const std::vector<Field>& fields, Scales& scales) {
  std::vector<std::pair<Handle, const Field*>> written;
  std::vector<std::pair<std::string, std::vector<Field>>> inner;
  for (const Field& field : fields) {
    const std::size_t slash = field.name.find('/');
    if (slash != std::string::npos) {
      const std::string name = field.name.substr(0, slash);
      auto found = std::ranges::find(inner, name, &decltype(inner)::value_type::first);
      if (found == inner.end()) found = inner.insert(found, {name, {}});
      found->second.push_back({field.name.substr(slash + 1), field.dimensions, field.items});
    } else if (is_coordinate(field)) {
      scales.use(field.dimensions[0].name, write_field(group, field.name, field), field.name);
    } else {
      written.emplace_back(write_field(group, field.name, field), &field);
    }
  }
  for (const auto& [dataset, field] : written) scales.attach(dataset, field->dimensions);
  for (const auto& [name, own] : inner) {
    const Handle subgroup = hdf5::make_group(group, name);
    Scales own_scales(subgroup);
    for (const Field& field : own) write_field(subgroup, field.name, field);
    for (const Field& field : own)
      own_scales.attach(hdf5::open(subgroup, field.name), field.dimensions);
  }
}

std::vector<Field> read_fields(hid_t group) { return fields_under(group, ""); }

void write_results(hid_t parent, const std::string& name, const std::vector<Result>& results) {
  const Handle all = hdf5::make_group(parent, name);
  for (const Result& result : results) {
    const Handle group = hdf5::make_group(all, result.name);
    hdf5::set_attribute(group, "reducer", result.kind);
    if (result.partial) hdf5::set_attribute(group, "partial", u64{1});
    Scales scales(group);
    if (name == "outputs" && form_of(result) == Form::histogram) {
      write_uhi(group, result, scales);
    } else {
      write_fields(group, result.fields, scales);
    }
    if (name == "outputs")
      write_fields(group, {{"warnings", {{"warning", result.warnings.size()}}, result.warnings}},
                   scales);
  }
}

std::vector<Result> read_results(hid_t parent, const std::string& name) {
  std::vector<Result> results;
  const Handle all = hdf5::open(parent, name);
  for (const std::string& member : hdf5::members(all)) {
    const Handle group = hdf5::open(all, member);
    Result& result =
        results.emplace_back(Result{.name = member,
                                    .kind = hdf5::attribute<std::string>(group, "reducer"),
                                    .fields = read_fields(group),
                                    .partial = hdf5::has_attribute(group, "partial")});
    name_uhi_fields(result);
    if (result.find("warnings") == nullptr) continue;
    result.warnings = items_of<std::string>(result, "warnings");
    std::erase_if(result.fields, [](const Field& field) { return field.name == "warnings"; });
  }
  return results;
}

}  // namespace tombola

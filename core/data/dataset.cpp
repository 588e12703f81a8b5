#include "core/data/dataset.hpp"

#include <algorithm>
#include <cmath>

#include "core/support/hdf5.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// The numbers of an attribute, which may be written as text. There are none if it is absent.
std::vector<double> attribute_numbers(hid_t array, const char* name) {
  if (!hdf5::has_attribute(array, name)) return {};
  if (hdf5::class_of(array, name) != H5T_STRING) return hdf5::attribute_items<double>(array, name);
  const auto number = read_number(trimmed(hdf5::attribute<std::string>(array, name)));
  if (!number) throw hdf5::Failure{fmt::format("its attribute {} is not a number", name)};
  return {*number};
}

double single_attribute(hid_t array, const char* name, double absent) {
  const std::vector<double> numbers = attribute_numbers(array, name);
  if (numbers.size() > 1)
    throw hdf5::Failure{fmt::format("its attribute {} is not a single number", name)};
  return numbers.empty() ? absent : numbers[0];
}

/// An attribute's text, or nothing if it is absent or holds numbers.
std::string attribute_text(hid_t array, const char* name) {
  if (!hdf5::has_attribute(array, name) || hdf5::class_of(array, name) != H5T_STRING) return "";
  return joined(hdf5::attribute_items<std::string>(array, name));
}

/// What netCDF leaves in items that were never written, if a variable has no `_FillValue`. There is
/// none for single bytes, all of whose values are valid, nor for an array that netCDF did not make.
std::optional<double> default_fill(hid_t file, hid_t array) {
  const hdf5::Handle type(H5Dget_type(array));
  const auto bits = static_cast<int>(8 * H5Tget_size(type));
  if (bits == 8) return std::nullopt;
  double fill = 9.969209968386869e36;
  if (H5Tget_class(type) == H5T_INTEGER) {
    fill =
        H5Tget_sign(type) == H5T_SGN_NONE ? std::ldexp(1, bits) - 1 : 1 - std::ldexp(1, bits - 1);
  }
  // Old files lack _NCProperties, but netCDF has always told HDF5 what to fill with.
  double declared = 0;
  H5Pget_fill_value(hdf5::Handle(H5Dget_create_plist(array)), H5T_NATIVE_DOUBLE, &declared);
  if (declared != fill && !hdf5::has_attribute(file, "_NCProperties")) return std::nullopt;
  return fill;
}

/// Turns stored numbers into the values that they stand for by netCDF's attribute conventions, with
/// NaN for those that are missing. Returns how many are.
std::size_t unpack_netcdf(hid_t file, hid_t array, std::vector<double>& items) {
  const std::size_t bytes = H5Tget_size(hdf5::Handle(H5Dget_type(array)));
  const bool is_integer = hdf5::class_of(array) == H5T_INTEGER;
  const std::string sign = attribute_text(array, "_Unsigned");
  const double wrap =
      is_integer && (sign == "true" || sign == "True") ? std::ldexp(1, 8 * bytes) : 0;
  // An attribute is compared in the variable's own type, in which 1e20 and 1e20f are the same.
  const auto as_stored = [&](double x) -> double {
    if (!is_integer && bytes == sizeof(float)) return static_cast<float>(x);
    return x < 0 && wrap > 0 ? x + wrap : x;
  };

  std::vector<double> marks = attribute_numbers(array, "_FillValue");
  if (marks.empty()) {
    if (const std::optional<double> fill = default_fill(file, array)) marks.push_back(*fill);
  }
  std::ranges::copy(attribute_numbers(array, "missing_value"), std::back_inserter(marks));
  std::ranges::transform(marks, marks.begin(), as_stored);

  std::vector<double> range = attribute_numbers(array, "valid_range");
  if (range.empty()) {
    range = {single_attribute(array, "valid_min", NAN), single_attribute(array, "valid_max", NAN)};
  }
  if (range.size() != 2) throw hdf5::Failure{"its attribute valid_range is not two numbers"};
  // Limits are in stored units, unless they are floating-point and the items are packed integers.
  const auto is_float = [&](const char* name) {
    return hdf5::has_attribute(array, name) && hdf5::class_of(array, name) == H5T_FLOAT;
  };
  const bool limits_are_unpacked =
      is_integer && (is_float("valid_range") || is_float("valid_min") || is_float("valid_max"));
  if (!limits_are_unpacked) std::ranges::transform(range, range.begin(), as_stored);

  const double scale = single_attribute(array, "scale_factor", 1);
  const double offset = single_attribute(array, "add_offset", 0);
  const bool is_packed = scale != 1 || offset != 0;
  // Rounding must not put an item that is on such a limit outside it.
  const double slack = limits_are_unpacked && is_packed ? std::fabs(scale) / 2 : 0;
  std::size_t missing = 0;
  for (double& item : items) {
    const double stored = as_stored(item);
    item = is_packed ? stored * scale + offset : stored;
    const double limited = limits_are_unpacked ? item : stored;
    const auto marks_it = [&](double mark) {
      return mark == stored || (std::isnan(mark) && std::isnan(stored));
    };
    if (std::ranges::any_of(marks, marks_it) || limited < range[0] - slack ||
        limited > range[1] + slack) {
      item = NAN;
      ++missing;
    }
  }
  return missing;
}

Dataset dataset_in(hid_t source, const Path& file, const std::string& path,
                   const Position& position) {
  if (!hdf5::has_member(source, path)) {
    fail(position, "{} has nothing at '{}'{}", file.string(), printable(path),
         suggestion(path.substr(path.starts_with('/') ? 1 : 0), hdf5::members(source),
                    "names at its root"));
  }
  const hdf5::Handle array = hdf5::open(source, path);
  if (H5Iget_type(array) != H5I_DATASET) {
    fail(position, "'{}' in {} is a group, which holds {}", printable(path), file.string(),
         printable(joined(hdf5::members(array))));
  }
  if (attribute_text(array, "NAME").starts_with("This is a netCDF dimension but not")) {
    fail(position, "'{}' in {} is a netCDF dimension, which has a length but no values",
         printable(path), file.string());
  }
  hdf5::Extent extent = hdf5::extent_of(array);
  const auto rank = static_cast<int>(extent.size());
  extent.resize(std::max(rank, 2), 1);
  if (rank > 2 || static_cast<double>(extent[0]) * static_cast<double>(extent[1]) > most_items) {
    fail(position, "'{}' in {} is too large: an array may have two axes and {} items",
         printable(path), file.string(), with_commas(most_items));
  }
  Dataset dataset{.value = {{rank, static_cast<i64>(extent[0]), static_cast<i64>(extent[1])}, {}}};
  const H5T_class_t kind = hdf5::class_of(array);
  if (kind == H5T_STRING) {
    dataset.texts = hdf5::read<std::string>(array);
    return dataset;
  }
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
    fail(position, "'{}' in {} holds neither numbers nor text", printable(path), file.string());
  }
  dataset.value.items = hdf5::read<double>(array);
  if (kind != H5T_ENUM) dataset.missing = unpack_netcdf(source, array, dataset.value.items);
  // As h5py writes numpy's truth values.
  dataset.truth =
      kind == H5T_ENUM && H5Tget_member_index(hdf5::Handle(H5Dget_type(array)), "TRUE") == 1;
  return dataset;
}

}  // namespace

Dataset read_dataset(const Path& file, const std::string& path, const Position& position) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(file, unknown))
    fail(position, "cannot read {}: there is no such file", file.string());
  try {
    return hdf5::read_safely(
        file, [&](hid_t source) { return dataset_in(source, file, path, position); });
  } catch (const hdf5::Failure& failure) {
    fail(position, "cannot read '{}' from {} as HDF5: {}", printable(path), file.string(),
         printable(failure.cause));
  }
}

}  // namespace tombola

// A Result as an HDF5 group: a dataset for each field, and a scale for each of its dimensions,
// which is what gives them names in xarray.
#pragma once

#include <map>

#include "core/outcome/result.hpp"
#include "core/support/hdf5.hpp"

namespace tombola {

/// Makes each dimension's scale in a group when it is first needed.
class Scales {
 public:
  explicit Scales(hid_t group) : group_(group) {}

  /// Makes a dataset of the group the scale, and so the coordinates, of a dimension.
  void use(const std::string& dimension, hdf5::Handle dataset, const std::string& name);
  void attach(hid_t dataset, const Dimensions& dimensions);

 private:
  hid_t group_;
  std::map<std::string, hdf5::Handle> scales_;
};

hdf5::Handle write_field(hid_t group, const std::string& name, const Field& field);
void write_fields(hid_t group, const std::vector<Field>& fields, Scales& scales);
/// Those of the group and of the groups in it, apart from scales.
std::vector<Field> read_fields(hid_t group);

void write_results(hid_t parent, const std::string& name, const std::vector<Result>& results);
std::vector<Result> read_results(hid_t parent, const std::string& name);

}  // namespace tombola

#include "core/formats/uhi.hpp"

#include <algorithm>
#include <cmath>

#include "tombola/detail/edges.hpp"

namespace tombola {
namespace {

using hdf5::checked;
using hdf5::Handle;
using hdf5::set_attribute;

bool is_even(const std::vector<double>& edges) {
  const auto bins = static_cast<double>(edges.size() - 1);
  const double width = edges.back() - edges.front();
  for (std::size_t k = 0; k < edges.size(); ++k) {
    const double edge = even_edge(edges.front(), width, static_cast<double>(k), bins);
    if (!(std::fabs(edge - edges[k]) <= 0x1p-51 * (std::fabs(edges.front()) + width))) return false;
  }
  return true;
}

/// Without edges, it is an axis of the output's items, which has no flow bins.
void write_axis(hid_t axis, const Dimension& dimension, const Field* edges, Scales& scales) {
  const auto* const numbers =
      edges != nullptr ? &std::get<std::vector<double>>(edges->items) : nullptr;
  if (numbers == nullptr || is_even(*numbers)) {
    set_attribute(axis, "type", std::string("regular"));
    set_attribute(axis, "lower", numbers != nullptr ? numbers->front() : 0);
    set_attribute(axis, "upper",
                  numbers != nullptr ? numbers->back() : static_cast<double>(dimension.size));
    set_attribute(axis, "bins",
                  static_cast<std::int64_t>(dimension.size - (numbers != nullptr ? 2 : 0)));
  } else {
    set_attribute(axis, "type", std::string("variable"));
    scales.attach(hdf5::write(axis, "edges", {numbers->size()}, numbers->data()),
                  edges->dimensions);
  }
  set_attribute(axis, "underflow", edges != nullptr);
  set_attribute(axis, "overflow", edges != nullptr);
  set_attribute(axis, "circular", false);
}

std::vector<double> centres_of(const Field& edges) {
  std::vector<double> centres{-HUGE_VAL};
  for (std::size_t k = 0; k + 1 < edges.size(); ++k)
    centres.push_back(edges.number(k) / 2 + edges.number(k + 1) / 2);
  centres.push_back(HUGE_VAL);
  return centres;
}

}  // namespace

void write_uhi(hid_t group, const Result& histogram, Scales& scales) {
  set_attribute(group, "uhi_schema", std::int64_t{1});
  std::vector<Field> others;
  std::ranges::copy_if(histogram.fields, std::back_inserter(others), [](const Field& field) {
    return field.name != "slots" && field.name != "variances";
  });
  write_fields(group, others, scales);

  const Field& slots = histogram["slots"];
  const Handle axes = hdf5::make_group(group, "ref_axes");
  std::vector<hobj_ref_t> references(slots.dimensions.size());
  for (std::size_t k = 0; k < references.size(); ++k) {
    const Dimension& dimension = slots.dimensions[k];
    const Field* const edges =
        dimension.name.ends_with("bin")
            ? &histogram[dimension.name.substr(0, dimension.name.size() - 3) + "edges"]
            : nullptr;
    if (edges != nullptr)
      scales.use(dimension.name,
                 hdf5::write(group, dimension.name, {dimension.size}, centres_of(*edges).data()),
                 dimension.name);
    const std::string name = fmt::format("axis_{}", k);
    write_axis(hdf5::make_group(axes, name), dimension, edges, scales);
    checked(H5Rcreate(&references[k], axes, name.c_str(), H5R_OBJECT, -1));
  }
  const hsize_t count = references.size();
  const Handle list(H5Dcreate2(group, "axes", H5T_STD_REF_OBJ,
                               Handle(H5Screate_simple(1, &count, nullptr)), H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(list, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references.data()));
  scales.attach(list, {{"axis", count}});

  const Handle storage = hdf5::make_group(group, "storage");
  const Field* const variances = histogram.find("variances");
  set_attribute(storage, "type", std::string(variances != nullptr ? "weighted" : "int"));
  scales.attach(write_field(storage, "values", slots), slots.dimensions);
  if (variances != nullptr)
    scales.attach(write_field(storage, "variances", *variances), slots.dimensions);
}

void name_uhi_fields(Result& result) {
  for (Field& field : result.fields) {
    if (field.name == "storage/values") field.name = "slots";
    if (field.name == "storage/variances") field.name = "variances";
  }
}

}  // namespace tombola

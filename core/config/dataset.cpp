#include "core/config/dataset.hpp"

#include "core/support/hdf5.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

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

// HDF5's C handles with destructors, and its arrays and attributes as C++ values.
#pragma once

#include <hdf5.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/support/files.hpp"

namespace tombola::hdf5 {

/// The library's description of an error. The caller adds the file's name and the exit status.
struct Failure {
  std::string cause;
};

[[noreturn]] void throw_failure();
/// Throws a Failure if a call's result says that it failed.
template <class T> T checked(T result) {
  if (result < 0) throw_failure();
  return result;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  // NOLINTNEXTLINE(google-explicit-constructor): it stands for the id in every call.
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

Handle open_file(const Path& path);
/// HDF5 can crash or hang on a damaged file. This calls `read` in a child process, and throws a
/// Failure if the child crashes or runs out of time.
void try_in_child_process(const Path& path, const std::function<void()>& read);
/// Returns `read(file)`, once the same call has finished in a child process.
template <class F> auto read_safely(const Path& path, F read) {
  try_in_child_process(path, [&] { read(open_file(path)); });
  return read(open_file(path));
}

/// The bytes of a file that `fill` makes in memory: the library's own writes cannot survive a full disk.
std::string file_image(const std::function<void(hid_t file)>& fill);

/// The new group lists its members in the order of their creation.
Handle make_group(hid_t parent, const std::string& name);
/// Links to other files are not followed.
Handle open(hid_t parent, const std::string& name);
bool has_member(hid_t parent, const std::string& name);
bool has_attribute(hid_t object, const char* name);
std::vector<std::string> members(hid_t group);

using Extent = std::vector<hsize_t>;
Extent extent_of(hid_t dataset);
H5T_class_t class_of(hid_t dataset);
H5T_class_t class_of(hid_t object, const char* attribute);

// For T of double, std::uint64_t and std::string; attributes also bool and std::int64_t.
template <class T>
Handle write(hid_t parent, const std::string& name, const Extent& extent, const T* items);
template <class T> std::vector<T> read(hid_t dataset);
template <class T> void set_attribute(hid_t object, const char* name, const T& value);
template <class T> std::vector<T> attribute_items(hid_t object, const char* name);
template <class T> T attribute(hid_t object, const char* name);

}  // namespace tombola::hdf5

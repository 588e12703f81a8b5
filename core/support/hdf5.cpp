#include "core/support/hdf5.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace tombola::hdf5 {
namespace {

/// A damaged file can claim any size, so larger arrays are refused before memory is allocated.
constexpr hssize_t max_items_read = hssize_t{1} << 30;

void silence_errors() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

template <class T> Handle type_of() {
  if constexpr (std::is_same_v<T, std::string>) {
    Handle text(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(text, H5T_VARIABLE));
    checked(H5Tset_cset(text, H5T_CSET_UTF8));
    return text;
  } else if constexpr (std::is_same_v<T, bool>) {
    // h5py stores numpy's booleans as this enumeration.
    Handle truth(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : {std::int8_t{0}, std::int8_t{1}})
      checked(H5Tenum_insert(truth, value == 0 ? "FALSE" : "TRUE", &value));
    return truth;
  } else if constexpr (std::is_same_v<T, double>) {
    return Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
  } else {
    return Handle(H5Tcopy(std::is_signed_v<T> ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64));
  }
}

Handle unicode_links() {
  Handle properties(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

/// `get(type, buffer)` reads all items of a dataset or an attribute.
template <class T, class F> std::vector<T> read_items(hid_t space, hid_t stored, F get) {
  const hssize_t count = checked(H5Sget_simple_extent_npoints(space));
  if (count > max_items_read) throw Failure{"an array has over 2^30 items"};
  std::vector<T> items(count);
  if (count == 0) return items;
  if constexpr (!std::is_same_v<T, std::string>) {
    checked(get(type_of<T>(), items.data()));
  } else if (H5Tget_class(stored) != H5T_STRING) {
    throw Failure{"numbers stand where text should be"};
  } else if (checked(H5Tis_variable_str(stored)) > 0) {
    std::vector<char*> pointers(count);
    checked(get(stored, static_cast<void*>(pointers.data())));
    for (hssize_t i = 0; i < count; ++i) {
      items[i] = pointers[i] == nullptr ? "" : pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    const std::size_t width = H5Tget_size(stored);
    if (width * count > max_items_read) throw Failure{"a text is over 1 GB long"};
    std::vector<char> bytes(width * count);
    checked(get(stored, bytes.data()));
    for (hssize_t i = 0; i < count; ++i)
      items[i].assign(&bytes[i * width], strnlen(&bytes[i * width], width));
  }
  return items;
}

}  // namespace

void throw_failure() {
  Failure failure;
  const auto keep_deepest = [](unsigned /*depth*/, const H5E_error2_t* error,
                               void* cause) -> herr_t {
    *static_cast<std::string*>(cause) = error->desc != nullptr ? error->desc : "";
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep_deepest, &failure.cause);
  throw failure;  // NOLINT(misc-throw-by-value-catch-by-reference)
}

Handle open_file(const Path& path) {
  silence_errors();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Files are only ever replaced whole, so a lock adds nothing, and a notebook may hold one.
  H5Pset_file_locking(access, false, true);
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

void try_in_child_process(const Path& path, const std::function<void()>& read) {
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(path, unknown);
  const pid_t child = fork();
  if (child == 0) {
    // Compressed data may take a second for each megabyte.
    const rlim_t seconds = 3 + (bytes >> 20);
    const rlimit time{seconds, seconds};
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &no_core);
    close(STDERR_FILENO);
    try {
      read();
    } catch (...) {
      _exit(0);  // The caller will meet the same error.
    }
    _exit(0);
  }
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) throw Failure{"the HDF5 library cannot follow its structure"};
}

std::string file_image(const std::function<void(hid_t file)>& fill) {
  silence_errors();
  // The file grows inside `image`. H5Fget_file_image would corrupt the checksum of its superblock.
  std::string image;
  H5FD_file_image_callbacks_t callbacks{.udata = &image};
  callbacks.image_realloc = [](void* /*old*/, std::size_t size, H5FD_file_image_op_t /*why*/,
                               void* bytes) -> void* {
    try {
      static_cast<std::string*>(bytes)->resize(size);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    return static_cast<std::string*>(bytes)->data();
  };
  callbacks.image_free = [](void* /*old*/, H5FD_file_image_op_t /*why*/,
                            void* /*bytes*/) -> herr_t { return 0; };
  callbacks.udata_copy = [](void* bytes) { return bytes; };
  callbacks.udata_free = [](void* /*bytes*/) -> herr_t { return 0; };
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access, 1 << 12, false));
  checked(H5Pset_file_image_callbacks(access, &callbacks));
  // This format has checksums on its structure, so damage is found before it is followed.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // The driver looks for a file of this name, and there can be none below a device.
  fill(Handle(H5Fcreate("/dev/null/results", H5F_ACC_TRUNC, H5P_DEFAULT, access)));
  return image;
}

Handle make_group(hid_t parent, const std::string& name) {
  const Handle properties(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return Handle(H5Gcreate2(parent, name.c_str(), unicode_links(), properties, H5P_DEFAULT));
}

Handle open(hid_t parent, const std::string& name) {
  const Handle access(H5Pcreate(H5P_LINK_ACCESS));
  checked(H5Pset_elink_cb(
      access,
      [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) -> herr_t {
        return -1;
      },
      nullptr));
  return Handle(H5Oopen(parent, name.c_str(), access));
}

bool has_member(hid_t parent, const std::string& name) {
  return H5Lexists(parent, name.c_str(), H5P_DEFAULT) > 0;
}
bool has_attribute(hid_t object, const char* name) { return checked(H5Aexists(object, name)) > 0; }

std::vector<std::string> members(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*info*/,
                      void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Literate(group, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, add, &names) >= 0) return names;
  names.clear();
  checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

Extent extent_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  Extent extent(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
  return extent;
}

H5T_class_t class_of(hid_t dataset) { return H5Tget_class(Handle(H5Dget_type(dataset))); }
H5T_class_t class_of(hid_t object, const char* attribute) {
  return H5Tget_class(Handle(H5Aget_type(Handle(H5Aopen(object, attribute, H5P_DEFAULT)))));
}

template <class T>
Handle write(hid_t parent, const std::string& name, const Extent& extent, const T* items) {
  const Handle space(
      extent.empty() ? H5Screate(H5S_SCALAR)
                     : H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
  const Handle type = type_of<T>();
  Handle dataset(
      H5Dcreate2(parent, name.c_str(), type, space, unicode_links(), H5P_DEFAULT, H5P_DEFAULT));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if (count == 0 || items == nullptr) return dataset;
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> pointers(count);
    std::transform(items, items + count, pointers.begin(),
                   [](const std::string& text) { return text.c_str(); });
    checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                     static_cast<const void*>(pointers.data())));
  } else {
    checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items));
  }
  return dataset;
}

template <class T> std::vector<T> read(hid_t dataset) {
  if (checked(H5Pget_external_count(Handle(H5Dget_create_plist(dataset)))) > 0)
    throw Failure{"an array is stored in another file"};
  return read_items<T>(Handle(H5Dget_space(dataset)), Handle(H5Dget_type(dataset)),
                       [&](hid_t type, void* buffer) {
                         return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
                       });
}

template <class T> void set_attribute(hid_t object, const char* name, const T& value) {
  const Handle type = type_of<T>();
  const Handle attribute(
      H5Acreate2(object, name, type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  if constexpr (std::is_same_v<T, std::string>) {
    const char* const text = value.c_str();
    checked(H5Awrite(attribute, type, static_cast<const void*>(&text)));
  } else {
    checked(H5Awrite(attribute, type, &value));
  }
}

template <class T> std::vector<T> attribute_items(hid_t object, const char* name) {
  const Handle found(H5Aopen(object, name, H5P_DEFAULT));
  return read_items<T>(Handle(H5Aget_space(found)), Handle(H5Aget_type(found)),
                       [&](hid_t type, void* buffer) { return H5Aread(found, type, buffer); });
}

template <class T> T attribute(hid_t object, const char* name) {
  const std::vector<T> items = attribute_items<T>(object, name);
  if (items.size() != 1) throw Failure{std::string("attribute ") + name + " is not a single value"};
  return items[0];
}

#define TOMBOLA_FOR_ITEMS_OF(T)                                              \
  template Handle write(hid_t, const std::string&, const Extent&, const T*); \
  template std::vector<T> read(hid_t);                                       \
  template void set_attribute(hid_t, const char*, const T&);                 \
  template std::vector<T> attribute_items(hid_t, const char*);               \
  template T attribute(hid_t, const char*);
// NOLINTBEGIN(bugprone-macro-parentheses)
TOMBOLA_FOR_ITEMS_OF(double)
TOMBOLA_FOR_ITEMS_OF(std::uint64_t)
TOMBOLA_FOR_ITEMS_OF(std::string)
// NOLINTEND(bugprone-macro-parentheses)
template void set_attribute(hid_t, const char*, const bool&);
template void set_attribute(hid_t, const char*, const std::int64_t&);

}  // namespace tombola::hdf5

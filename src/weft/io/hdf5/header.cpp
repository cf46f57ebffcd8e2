#include <weft/io/hdf5/header.hpp>

#include <weft/io/hdf5/handle.hpp>

#include <new>

namespace weft::hdf5 {
namespace {

Handle simple_space(const Extents& extents) {
  const std::vector<hsize_t> sizes(extents.begin(), extents.end());
  return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

void attach_raw(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values) {
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(space) > 0) checked(H5Awrite(attribute, type, values));
}

template <class T>
void attach(hid_t object, const std::string& name, const T& number) {
  attach_raw(object, name, native_type<T>(), Handle(H5Screate(H5S_SCALAR)), &number);
}

template <class T>
void attach(hid_t object, const std::string& name, const std::vector<T>& numbers) {
  attach_raw(object, name, native_type<T>(), simple_space({std::ssize(numbers)}), numbers.data());
}

/// A fixed length, unlike a variable one, keeps any bytes and lies under HDF5's checksums.
void attach(hid_t object, const std::string& name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, text.size() + 1));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  attach_raw(object, name, type, Handle(H5Screate(H5S_SCALAR)), text.c_str());
}

/// Without time stamps, equal contents make equal files.
Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  checked(H5Pset_obj_track_times(properties, false));
  return properties;
}

/// A generous estimate. What HDF5 needs beyond it goes behind the arrays, which costs memory but does no harm.
std::size_t header_size(const std::vector<GroupEntry>& groups, const std::vector<ArrayEntry>& arrays) {
  constexpr std::size_t per_file = 8192, per_object = 384, per_attribute = 128;
  const auto value_size = [](const auto& value) {
    if constexpr (requires { value.size(); }) return std::span(value).size_bytes();
    return sizeof value;
  };
  std::size_t size = per_file + per_object * (groups.size() + arrays.size());
  for (const GroupEntry& group : groups) {
    for (const auto& [name, value] : group.attributes) size += per_attribute + std::visit(value_size, value);
  }
  return size;
}

/// Lets HDF5 keep a file in `bytes`, which grows only as far as it is written, and stays when the file is closed.
H5FD_file_image_callbacks_t kept_in(std::string& bytes) {
  const auto resize = [](void*, std::size_t size, H5FD_file_image_op_t, void* kept) -> void* {
    try {
      static_cast<std::string*>(kept)->resize(size);
      return static_cast<std::string*>(kept)->data();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  };
  return {.image_realloc = resize,
          .image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; },
          .udata_copy = [](void* kept) { return kept; },
          .udata_free = [](void*) -> herr_t { return 0; },
          .udata = &bytes};
}

Handle create_in_memory(std::string& bytes, std::size_t expected_size) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5FD_file_image_callbacks_t callbacks = kept_in(bytes);
  checked(H5Pset_fapl_core(access, 1024, false));
  checked(H5Pset_file_image_callbacks(access, &callbacks));
  checked(H5Pset_meta_block_size(access, expected_size));
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));  // the oldest format with checksums
  // HDF5 would first load a file of this name, so it is one that cannot exist.
  return Handle(H5Fcreate("/dev/null/header", H5F_ACC_TRUNC, creation_properties(H5P_FILE_CREATE), access));
}

void add_groups(hid_t file, const std::vector<GroupEntry>& groups) {
  const Handle properties = creation_properties(H5P_GROUP_CREATE);
  for (const GroupEntry& entry : groups) {
    const Handle group(entry.path == "/" ? H5Gopen2(file, "/", H5P_DEFAULT)
                                         : H5Gcreate2(file, entry.path.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT));
    for (const auto& attribute : entry.attributes) {
      std::visit([&](const auto& value) { attach(group, attribute.first, value); }, attribute.second);
    }
  }
}

std::vector<std::int64_t> add_arrays(hid_t file, const std::vector<ArrayEntry>& arrays) {
  const Handle properties = creation_properties(H5P_DATASET_CREATE);
  checked(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  std::vector<std::int64_t> offsets;
  for (const auto& [path, extents, type, checksum, has_checksum] : arrays) {
    const hid_t stored = type == NumberType::real     ? H5T_NATIVE_DOUBLE
                         : type == NumberType::single ? H5T_NATIVE_FLOAT
                         : type == NumberType::int64  ? H5T_NATIVE_INT64
                                                      : H5T_NATIVE_INT32;
    const Handle array(
        H5Dcreate2(file, path.c_str(), stored, simple_space(extents), H5P_DEFAULT, properties, H5P_DEFAULT));
    if (has_checksum) attach(array, "checksum", static_cast<std::int64_t>(checksum));
    offsets.push_back(extents[0] == 0 ? 0 : checked(static_cast<std::int64_t>(H5Dget_offset(array))));
  }
  return offsets;
}

}  // namespace

Header make_header(const std::vector<GroupEntry>& groups, const std::vector<ArrayEntry>& arrays) {
  const Quiet quiet;
  Header header;
  {
    const Handle file = create_in_memory(header.bytes, header_size(groups, arrays));
    add_groups(file, groups);
    header.offsets = add_arrays(file, arrays);
    hsize_t size = 0;
    checked(H5Fget_filesize(file, &size));
    header.file_size = static_cast<std::int64_t>(size);
  }
  return header;
}

}  // namespace weft::hdf5

#include <weft/io/hdf5/reader.hpp>

#include <weft/base/fail.hpp>

#include <fmt/format.h>

namespace weft::hdf5 {
namespace {

template <class T>
constexpr H5T_class_t class_of = std::is_same_v<T, double> ? H5T_FLOAT : H5T_INTEGER;

void check_class(hid_t type, H5T_class_t expected, const std::string& what) {
  if (H5Tget_class(type) == expected) return;
  fail("{} does not hold {}", what, expected == H5T_STRING ? "text" : expected == H5T_FLOAT ? "reals" : "integers");
}

void check_claim(hid_t space, hid_t type, std::int64_t file_size, const std::string& what) {
  if (const double bytes = claimed_bytes(space, type); bytes > static_cast<double>(file_size)) {
    fail("{} claims {} bytes, but the file has {}: it is damaged or compressed", what, bytes, file_size);
  }
}

}  // namespace

Reader::Reader(const std::filesystem::path& file) : file_(open_file(file)) {
  const Quiet quiet;
  hsize_t size = 0;
  checked(H5Fget_filesize(file_, &size));
  file_size_ = static_cast<std::int64_t>(size);
}

std::vector<std::string> Reader::members(const std::string& group) const {
  const Quiet quiet;
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, keep, &names, H5P_DEFAULT));
  return names;
}

std::vector<std::string> Reader::numbered_members(const std::string& group) const {
  std::vector<std::string> paths = members(group);
  for (std::size_t i = 0; i < paths.size(); ++i) paths[i] = fmt::format("{}/{}", group, i);
  return paths;
}

bool Reader::has_attribute(const std::string& object, const std::string& name) const {
  const Quiet quiet;
  return checked(H5Aexists_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT)) != 0;
}

Handle Reader::open_attribute(const std::string& object, const std::string& name, H5T_class_t type_class) const {
  Handle attribute(H5Aopen_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  const std::string what = fmt::format("the attribute '{}' of {}", name, object);
  check_class(type, type_class, what);
  check_claim(Handle(H5Aget_space(attribute)), type, file_size_, what);
  return attribute;
}

std::string Reader::text(const std::string& object, const std::string& name) const {
  const Quiet quiet;
  const Handle attribute = open_attribute(object, name, H5T_STRING), type(H5Aget_type(attribute));
  if (checked(H5Tis_variable_str(type)) != 0 || H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    fail("the attribute '{}' of {} is not one text of fixed length", name, object);
  }
  std::string text(H5Tget_size(type), '\0');
  checked(H5Aread(attribute, type, text.data()));
  if (text.ends_with('\0')) text.pop_back();
  return text;
}

template <class T>
std::vector<T> Reader::numbers(const std::string& object, const std::string& name) const {
  const Quiet quiet;
  const Handle attribute = open_attribute(object, name, class_of<T>);
  std::vector<T> values(checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
  if (!values.empty()) checked(H5Aread(attribute, native_type<T>(), values.data()));
  return values;
}

template <class T>
T Reader::number(const std::string& object, const std::string& name) const {
  const std::vector<T> values = numbers<T>(object, name);
  if (values.size() != 1) fail("the attribute '{}' of {} holds {} numbers, not one", name, object, values.size());
  return values[0];
}

Extents Reader::extents(const std::string& array, int dimensions) const {
  const Quiet quiet;
  const Handle dataset(H5Dopen2(file_, array.c_str(), H5P_DEFAULT)), space(H5Dget_space(dataset));
  check_claim(space, Handle(H5Dget_type(dataset)), file_size_, array);
  const std::vector<hsize_t> sizes = sizes_of(space);
  if (std::ssize(sizes) != dimensions) fail("{} has {} dimensions, not {}", array, sizes.size(), dimensions);
  return {sizes.begin(), sizes.end()};
}

std::uint64_t Reader::checksum(const std::string& array) const { return number<std::int64_t>(array, "checksum"); }

template <class T>
std::vector<T> Reader::read_slice(const std::string& array, const Extents& expected) const {
  if (const Extents found = extents(array, static_cast<int>(expected.size())); found != expected) {
    fail("{} has the extents ({}), not ({})", array, fmt::join(found, ", "), fmt::join(expected, ", "));
  }
  const Quiet quiet;
  const Handle dataset(H5Dopen2(file_, array.c_str(), H5P_DEFAULT)), space(H5Dget_space(dataset));
  check_class(Handle(H5Dget_type(dataset)), class_of<T>, array);
  const Slice slice(expected[0]);
  auto values = large_vector<T>(slice.size * row_width(expected));
  if (values.empty()) return values;

  std::vector<hsize_t> start(expected.size()), sizes(expected.begin(), expected.end());
  start[0] = slice.first;
  sizes[0] = slice.size;
  checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
  const Handle memory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  checked(H5Dread(dataset, native_type<T>(), memory, space, H5P_DEFAULT, values.data()));
  return values;
}

template <class T>
std::vector<T> Reader::read(const std::string& array, const Extents& expected) const {
  std::vector<T> values;
  std::uint64_t stored = 0;
  world().fail_together([&] {
    values = read_slice<T>(array, expected);
    stored = checksum(array);
  });
  std::uint64_t sum = partial_checksum(expected, values);
  complete_checksums({&sum, 1});
  if (world().any(sum != stored)) fail("the file is damaged: {} does not match its checksum", array);
  return values;
}

template std::vector<double> Reader::numbers(const std::string&, const std::string&) const;
template std::vector<std::int64_t> Reader::numbers(const std::string&, const std::string&) const;
template double Reader::number(const std::string&, const std::string&) const;
template std::int64_t Reader::number(const std::string&, const std::string&) const;
template std::vector<double> Reader::read(const std::string&, const Extents&) const;
template std::vector<std::int64_t> Reader::read(const std::string&, const Extents&) const;

}  // namespace weft::hdf5

#include <weft/io/hdf5/array.hpp>

#include <weft/base/buffer.hpp>
#include <weft/base/fail.hpp>

#include <algorithm>

namespace weft::hdf5 {
namespace {

constexpr double best_deflate_ratio = 1032;

Handle open_dataset(const std::filesystem::path& file, const std::string& name) {
  const Quiet quiet;
  return Handle(H5Dopen2(open_file(file), name.c_str(), H5P_DEFAULT));
}

/// HDF5 converts by the bit layout in the file, without checking it.
bool is_standard_number(hid_t type) {
  const std::initializer_list<hid_t> standard{
      H5T_IEEE_F64LE, H5T_IEEE_F64BE, H5T_IEEE_F32LE, H5T_IEEE_F32BE, H5T_STD_I64LE, H5T_STD_I64BE, H5T_STD_U64LE,
      H5T_STD_U64BE,  H5T_STD_I32LE,  H5T_STD_I32BE,  H5T_STD_U32LE,  H5T_STD_U32BE, H5T_STD_I16LE, H5T_STD_I16BE,
      H5T_STD_U16LE,  H5T_STD_U16BE,  H5T_STD_I8LE,   H5T_STD_I8BE,   H5T_STD_U8LE,  H5T_STD_U8BE};
  return std::ranges::any_of(standard, [type](hid_t known) { return H5Tequal(type, known) > 0; });
}

/// HDF5 reads the chunks that are missing as zeros.
bool has_all_chunks(hid_t dataset, hid_t space, const std::vector<hsize_t>& chunk) {
  const std::vector<hsize_t> sizes = sizes_of(space);
  hsize_t needed = 1, stored = 0;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) needed *= (sizes[axis] + chunk[axis] - 1) / chunk[axis];
  checked(H5Dget_num_chunks(dataset, space, &stored));
  return stored >= needed;
}

/// Empty for an array that is stored in one piece.
std::vector<hsize_t> chunk_sizes(hid_t creation, hid_t space) {
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {};
  std::vector<hsize_t> chunk(sizes_of(space).size());
  if (checked(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data())) != std::ssize(chunk) ||
      std::ranges::count(chunk, 0) != 0) {
    fail("the array's chunks do not fit its shape");
  }
  return chunk;
}

}  // namespace

Array::Array(const std::filesystem::path& file, const std::string& name) : dataset_(open_dataset(file, name)) {
  const Quiet quiet;
  const Handle space(H5Dget_space(dataset_)), type(H5Dget_type(dataset_));
  if (!is_standard_number(type)) fail("the array holds neither integers nor reals of a standard type");
  const Handle creation(H5Dget_create_plist(dataset_));
  const std::vector<hsize_t> chunk = chunk_sizes(creation, space);
  const bool is_compressed = checked(H5Pget_nfilters(creation)) > 0;

  const auto file_bytes = static_cast<double>(std::filesystem::file_size(file));
  const double bytes = claimed_bytes(space, type);
  auto chunk_bytes = static_cast<double>(H5Tget_size(type));
  for (const hsize_t size : chunk) chunk_bytes *= static_cast<double>(size);
  if (H5Sget_simple_extent_npoints(space) == 0 && bytes <= file_bytes) return;
  if (const double claim = std::max(bytes, chunk_bytes);
      claim > file_bytes * (is_compressed ? best_deflate_ratio : 1)) {
    fail("the array claims {} bytes, which the file's {} bytes cannot hold", claim, file_bytes);
  }
  if (chunk.empty() ? static_cast<double>(H5Dget_storage_size(dataset_)) < bytes
                    : !has_all_chunks(dataset_, space, chunk)) {
    fail("the array was not written in full");
  }
}

std::vector<std::int64_t> Array::shape() const {
  const Quiet quiet;
  const std::vector<hsize_t> sizes = sizes_of(Handle(H5Dget_space(dataset_)));
  return {sizes.begin(), sizes.end()};
}

std::vector<double> Array::values() const {
  const Quiet quiet;
  auto values = large_vector<double>(checked(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset_)))));
  if (!values.empty()) checked(H5Dread(dataset_, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

}  // namespace weft::hdf5

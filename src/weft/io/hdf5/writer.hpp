#pragma once

#include <weft/io/hdf5/header.hpp>

#include <filesystem>

namespace weft::hdf5 {

/// Collects the contents of an HDF5 file, and writes them at once. Every call is collective.
///
/// HDF5 only lays the file out, in memory; the ranks write it themselves. After a write of its own has failed, HDF5
/// can neither close the file nor keep the ranks in step.
class Writer {
 public:
  /// A group comes before its members. The attributes of rank 0 count.
  void add_group(std::string path, Attributes attributes = {});

  /// `slice` holds the rows of this rank's Slice. Integers are not negative, and get 32 bits where that is enough.
  void add_array(std::string path, Extents extents, std::vector<double> slice);
  void add_array(std::string path, Extents extents, std::vector<std::int64_t> slice);

  /// Writes a draft, forces it to the disk, and puts it in the place of `file`.
  void write(const std::filesystem::path& file) const;

 private:
  using Values = std::variant<std::vector<std::int32_t>, std::vector<std::int64_t>, std::vector<double>>;

  std::vector<ArrayEntry> arrays_with_checksums() const;
  void write_slices(const std::filesystem::path& file, const Header& header) const;

  std::vector<GroupEntry> groups_;
  std::vector<ArrayEntry> arrays_;  // with this rank's terms of the checksums
  std::vector<Values> slices_;
};

}  // namespace weft::hdf5

#pragma once

#include <weft/io/hdf5/handle.hpp>
#include <weft/io/hdf5/slice.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace weft::hdf5 {

/// Reads a file that a Writer made. Objects go by their paths, and no size is believed that the file cannot hold.
/// Only read() communicates; the other calls throw on one rank alone.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& file);

  std::int64_t file_size() const { return file_size_; }

  /// The names in a group, in no particular order.
  std::vector<std::string> members(const std::string& group) const;

  /// The paths of a group's members, which are called 0, 1, 2 and so on.
  std::vector<std::string> numbered_members(const std::string& group) const;

  bool has_attribute(const std::string& object, const std::string& name) const;
  std::string text(const std::string& object, const std::string& name) const;

  /// T is double or std::int64_t.
  template <class T>
  std::vector<T> numbers(const std::string& object, const std::string& name) const;
  template <class T>
  T number(const std::string& object, const std::string& name) const;

  /// The extents of an array, which must have that many.
  Extents extents(const std::string& array, int dimensions) const;
  std::uint64_t checksum(const std::string& array) const;

  /// This rank's Slice of an array, which must have these extents and match its checksum. Collective.
  template <class T>
  std::vector<T> read(const std::string& array, const Extents& expected) const;

 private:
  Handle open_attribute(const std::string& object, const std::string& name, H5T_class_t type_class) const;
  template <class T>
  std::vector<T> read_slice(const std::string& array, const Extents& expected) const;

  std::int64_t file_size_ = 0;
  Handle file_;
};

}  // namespace weft::hdf5

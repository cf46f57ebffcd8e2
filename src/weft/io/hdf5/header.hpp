#pragma once

#include <weft/io/hdf5/slice.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace weft::hdf5 {

using Attribute = std::variant<std::string, std::int64_t, double, std::vector<std::int64_t>, std::vector<double>>;
using Attributes = std::vector<std::pair<std::string, Attribute>>;

struct GroupEntry {
  std::string path;
  Attributes attributes;
};

enum class NumberType : std::uint8_t { int32, int64, real, single };

struct ArrayEntry {
  std::string path;
  Extents extents;
  NumberType type;
  std::uint64_t checksum;
  bool has_checksum = true;
};

/// An HDF5 file without the values of its arrays.
struct Header {
  std::string bytes;                  ///< the start of the file
  std::vector<std::int64_t> offsets;  ///< where each array's values go, row by row
  std::int64_t file_size;
};

/// Lays a file out in memory. Each group comes after its parent, and "/" takes the attributes of the file.
Header make_header(const std::vector<GroupEntry>& groups, const std::vector<ArrayEntry>& arrays);

}  // namespace weft::hdf5

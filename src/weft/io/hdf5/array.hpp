#pragma once

#include <weft/io/hdf5/handle.hpp>

#include <string>

namespace weft::hdf5 {

/// An array of numbers that another program wrote, which may be compressed. One rank reads it whole.
class Array {
 public:
  /// Throws if the file cannot hold the array, or if some of it was never written.
  Array(const std::filesystem::path& file, const std::string& name);

  std::vector<std::int64_t> shape() const;

  /// Integers are exact up to 2^53.
  std::vector<double> values() const;

 private:
  Handle dataset_;
};

}  // namespace weft::hdf5

#pragma once

#include <weft/kernels/emit/code.hpp>
#include <weft/kernels/node.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace weft::kernels {

std::string c_literal(double value, ScalarType type);

/// The memory of one emitted function: its pointer parameters, constant tables and temporary arrays.
class Frame {
 public:
  explicit Frame(int lanes) : lanes_(lanes) {}

  int lanes() const { return lanes_; }

  /// The name of the parameter for a position in the array of pointers, which points to `element_type`.
  std::string pointer(int position, const std::string& element_type);

  /// A name that no other variable has.
  std::string new_name() { return "t" + std::to_string(++names_); }

  /// Where a table starts in the array `T`. One array for all leaves the compiler more registers.
  int table_start(const Table& table);

  /// Declares an array of scalars or vectors, on the stack while that is safe and in scratch memory after.
  void declare_array(Code& code, const std::string& name, const std::string& element_type, std::int64_t size);
  const std::vector<double>& table_values() const { return table_values_; }
  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// The function `name` round a body that uses this frame.
  std::string function(const std::string& name, const Code& body) const;

 private:
  int lanes_;
  int names_ = 0;
  std::map<int, std::string> pointer_types_;
  std::vector<std::pair<std::uint64_t, int>> table_starts_;  // by hash
  std::vector<double> table_values_;
  std::size_t stack_bytes_ = 0, scratch_bytes_ = 0;
};

}  // namespace weft::kernels

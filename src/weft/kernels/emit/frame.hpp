#pragma once

#include <weft/kernels/emit/code.hpp>
#include <weft/kernels/node.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace weft::kernels {

std::string c_literal(double value, ScalarType type);

/// Throws if a kernel's temporary memory is past its limit.
std::size_t checked_scratch(std::size_t bytes);

/// The memory of one emitted function: its pointer parameters, constant tables and temporary arrays.
class Frame {
 public:
  explicit Frame(int lanes) : lanes_(lanes) {}

  /// For scalar code in the words of device/dialect.hpp.
  static Frame on_device() { return Frame(1); }
  bool is_on_device() const { return lanes_ == 1; }
  const char* index_type() const { return is_on_device() ? "int" : "long"; }

  int lanes() const { return lanes_; }

  /// The name of the parameter for a position in the array of pointers, which points to `element_type`.
  std::string pointer(int position, const std::string& element_type);

  const std::map<int, std::string>& pointer_types() const { return pointer_types_; }

  /// A name that no other variable has.
  std::string new_name() { return "t" + std::to_string(++names_); }

  /// Where a table starts in the array `T`. One array for all leaves the compiler more registers.
  int table_start(const Table& table);

  /// Declares an array of scalars or vectors, on the stack while that is safe and in scratch memory after.
  void declare_array(Code& code, const std::string& name, const std::string& element_type, std::int64_t size);

  /// Declares a team's array in `arena`, which lies in an address space and holds a block's elements side by side.
  void share_arrays(const char* space) { arena_space_ = space; }
  void declare_in_arena(Code& code, const std::string& name, const std::string& element_type, std::int64_t place);

  /// An entry of an array, whose entries follow each other unless a stride is set.
  std::string entry(const std::string& array, const std::string& index) const;
  void set_stride(const std::string& array, std::string stride) { strides_[array] = std::move(stride); }

  const std::vector<double>& table_values() const { return table_values_; }
  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// The function `name` round a body that uses this frame.
  std::string function(const std::string& name, const Code& body) const;

 private:
  int lanes_;
  int names_ = 0;
  std::map<int, std::string> pointer_types_;
  std::map<std::string, std::string> strides_;
  const char* arena_space_ = "";
  std::vector<std::pair<std::uint64_t, int>> table_starts_;  // by hash
  std::vector<double> table_values_;
  std::size_t stack_bytes_ = 0, scratch_bytes_ = 0;
};

}  // namespace weft::kernels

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

  /// For scalar code in the words of device/dialect.hpp, in which `team_size` threads compute each element. Their
  /// arrays lie in `arena`, which is in that address space and holds a block's elements side by side.
  static Frame on_device(int team_size, const char* arena_space);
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

  /// Starts a loop in which a team shares out the values of `w` in [begin, end). One that `waits_for_memory` is written
  /// out, so that its loads are under way together.
  void open_team_loop(Code& code, int begin, int end, bool waits_for_memory) const;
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
  int team_size_ = 1;
  const char* arena_space_ = "";
  std::vector<std::pair<std::uint64_t, int>> table_starts_;  // by hash
  std::vector<double> table_values_;
  std::size_t stack_bytes_ = 0, scratch_bytes_ = 0;
};

}  // namespace weft::kernels

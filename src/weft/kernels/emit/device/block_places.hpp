#pragma once

#include <weft/kernels/emit/device/block_binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/kernel.hpp>

namespace weft::kernels {

/// The text for where the values of a thread's element lie. It uses `block`, the element's seat `l`, the element `own`,
/// and the arrays `places<reach>` of its staged targets.
class BlockPlaces {
 public:
  BlockPlaces(Frame& frame, const Kernel& kernel, const BlockBindings& bindings)
      : frame_(frame), kernel_(kernel), bindings_(bindings) {}

  const BlockArray& array_of(int argument) const { return bindings_.arrays[bindings_.parameters[argument].array]; }
  bool is_staged(int argument) const { return bindings_.room_of(array_of(argument)) > 0; }

  /// Entry `index` of a parameter, in shared memory if it is staged.
  std::string of(int argument, const std::string& index) const;

  /// The element's entry in a table of shape (blocks, columns, elements).
  std::string table_entry(int pointer, const char* type, int columns, const std::string& column) const;

 private:
  std::string pointer(int argument) const;
  std::string target(int argument, const std::string& row) const;
  std::string matrix_place(int argument, const std::string& index) const;

  Frame& frame_;
  const Kernel& kernel_;
  const BlockBindings& bindings_;
};

}  // namespace weft::kernels

#pragma once

#include <weft/kernels/emit/device/block_binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/emit/usage.hpp>

namespace weft::kernels {

/// How many values of a row of `dim` move at a time, in aligned pieces of up to 16 bytes.
int piece_width(ScalarType type, int dim);

/// Folds the first `count` doubles of the shared array `parts` into the first, in a fixed order. All threads run it.
void emit_tree_reduction(Code& code, Access access, const std::string& count);

/// The code that all threads of a block run together: they copy its targets to the shared arrays `staged<array>` and
/// back, so that neighbouring threads move neighbouring values, and they reduce their results.
class BlockSharing {
 public:
  BlockSharing(Code& code, Frame& frame, const Kernel& kernel, const BlockBindings& bindings);

  void declare() const;

  /// Shared targets that are reduced into start at the neutral value, and the rest comes from memory.
  void stage() const;
  void write_back() const;

  /// Leaves the block's share of a Global among the partial results.
  void reduce(int argument, const Usage& usage) const;

 private:
  struct Staged {
    int number;
    const BlockArray& array;
    int room;
    ScalarType type;
    bool is_loaded;
    std::optional<Access> result;  // how it goes back
  };
  std::optional<Staged> staging_of(int array) const;
  /// A loop in which `n` counts pieces of `width` values, `row` is their place in the room, and `target` that in the
  /// set.
  void open_pieces(const Staged& staged, int width) const;

  Code& code_;
  Frame& frame_;
  const Kernel& kernel_;
  const BlockBindings& bindings_;
  std::vector<Staged> staged_;
};

}  // namespace weft::kernels

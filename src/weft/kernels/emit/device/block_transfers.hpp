#pragma once

#include <weft/kernels/emit/device/block_places.hpp>
#include <weft/kernels/emit/device/teams.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/emit/usage.hpp>

#include <functional>
#include <map>

namespace weft::kernels {

/// The code that moves a block's data between memory and the arrays `in<k>` and `out<k>`. In it, `l` is an element's
/// seat in the block, `e` the element or -1, `first` the block's first, and `member` the thread's place in the
/// element's team.
class BlockTransfers {
 public:
  BlockTransfers(Code& code, Frame& frame, const Kernel& kernel, const BlockBindings& bindings,
                 const TeamSchedule* teams, bool uses_scratch);

  /// The pointer of each parameter that is a Global which is read.
  std::map<int, int> globals() const;

  /// Writes the whole body of a kernel, round what `compute` writes.
  void surround(const std::function<void()>& compute) const;

 private:
  /// How results reach their places.
  enum class Way : std::uint8_t { at_once, in_turns, reduced };
  using Entry = std::function<void(const std::string& index)>;

  Way way_of(int argument) const;
  std::vector<int> results(Way way) const;

  void for_entries(const Usage& usage, const Entry& entry, bool alone = false) const;

  void declare() const;
  void declare_elements() const;
  void gather(bool staged) const;
  void move_in_pieces(int argument, bool is_result) const;
  void update(int argument, const std::string& place, const std::string& index) const;
  void scatter(int argument) const;
  void scatter_in_turns() const;
  void take_turns(const std::function<void()>& work) const;

  Code& code_;
  Frame& frame_;
  const Kernel& kernel_;
  const BlockBindings& bindings_;
  BlockPlaces places_;
  const TeamSchedule* teams_;
  bool uses_scratch_;
  std::vector<Usage> loaded_, stored_;
};

}  // namespace weft::kernels

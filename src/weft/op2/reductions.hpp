#pragma once

#include <weft/op2/loop.hpp>

#include <cstddef>
#include <vector>

namespace weft::op2 {

/// The partial results of a loop's reductions into Globals. They are combined in a fixed order, so runs repeat.
class Reductions {
 public:
  explicit Reductions(const Loop& loop);

  /// Makes room for more partial results, and returns the number of the first.
  std::size_t add_partials(std::size_t count);

  /// Points the reductions' entries of `data` at one partial result.
  void redirect(std::vector<void*>& data, std::size_t partial);

  /// Folds the partial results of all ranks into the Globals. Collective.
  void finish();

 private:
  struct Reduction {
    std::size_t position;
    const Arg* arg;
    std::vector<std::byte> partials;
  };
  std::vector<Reduction> reductions_;
  std::size_t count_ = 0;
};

}  // namespace weft::op2

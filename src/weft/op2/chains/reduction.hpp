#pragma once

#include <weft/op2/storage.hpp>

namespace weft::op2 {

/// One partial result for each lane of a loop that reduces into a Global. They are combined in a fixed order, so runs
/// repeat.
class PartialResults {
 public:
  PartialResults(const Storage& global, Access access, int lanes);

  void* of_lane(int lane) const { return values_.data() + lane * stride_; }

  /// Sets them to the neutral value.
  void reset(const Storage& global) const;

  /// Folds those of all ranks into the Global, if `keep`. Collective.
  void finish(Storage& global, bool keep) const;

 private:
  Access access_;
  int lanes_;
  std::size_t stride_;
  Buffer values_;
};

}  // namespace weft::op2

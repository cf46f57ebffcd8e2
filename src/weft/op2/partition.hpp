#pragma once

#include <weft/op2/dat.hpp>
#include <weft/op2/map.hpp>

#include <memory>
#include <vector>

namespace weft::op2 {

/// Renumbers the sets that some maps join so that neighbours lie close in memory, and spreads them evenly over the
/// ranks. The originals may lie anywhere, such as all on rank 0. A handle; everything here is collective.
class Partition {
 public:
  explicit Partition(const std::vector<Map>& maps, const std::vector<RaggedMap>& ragged_maps = {});

  /// The counterparts of originals. Those of sets and maps are the same at each call; a Dat is a new copy.
  Set operator()(const Set& set) const;
  Map operator()(const Map& map) const;
  RaggedMap operator()(const RaggedMap& map) const;
  Subset operator()(const Subset& subset) const;
  template <class T>
  Dat<T> operator()(const Dat<T>& dat) const {
    Dat<T> moved((*this)(dat.set()), dat.dim(), dat.name());
    move_values(*dat.storage(), *moved.storage());
    return moved;
  }

  /// A copy of a Dat on the original of its set, and so in the user's order.
  template <class T>
  Dat<T> restore(const Dat<T>& dat) const {
    Dat<T> moved(original_of(dat.set()), dat.dim(), dat.name());
    move_values(*dat.storage(), *moved.storage());
    return moved;
  }

 private:
  Set original_of(const Set& set) const;
  void move_values(Storage& from, Storage& to) const;

  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace weft::op2

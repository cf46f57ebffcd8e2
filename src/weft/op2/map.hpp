#pragma once

#include <weft/op2/set.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::op2 {

struct MapEntry;

/// Gives each element that a rank owns in one set `arity` elements of another, which may be ghosts. Immutable.
class Map {
 public:
  /// `values` has shape (from.size(), arity). Collective.
  Map(const Set& from, const Set& to, int arity, std::vector<std::int32_t> values, std::string name = "map");

  const std::string& name() const { return state_->name; }
  const Set& from() const { return state_->from; }
  const Set& to() const { return state_->to; }
  int arity() const { return state_->arity; }
  std::span<const std::int32_t> values() const { return state_->values; }
  std::span<const std::int32_t> row(std::int32_t element) const {
    return values().subspan(static_cast<std::size_t>(element) * arity(), arity());
  }

  /// How many of the first elements reach no ghost, and so can run while a halo is on its way.
  std::int32_t core_size() const { return state_->core_size; }

  /// One entry of every row, for an argument of a loop.
  MapEntry operator[](int index) const;

  /// Refers to this map without keeping it alive.
  std::weak_ptr<const void> identity() const { return state_; }

  bool operator==(const Map&) const = default;

 private:
  struct State {
    std::string name;
    Set from, to;
    int arity;
    std::vector<std::int32_t> values;
    std::int32_t core_size;
  };
  std::shared_ptr<const State> state_;
};

struct MapEntry {
  Map map;
  int index;
};

}  // namespace weft::op2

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
  std::span<const std::int32_t> row(std::int32_t element) const { return rows(element, element + 1); }
  std::span<const std::int32_t> rows(std::int32_t begin, std::int32_t end) const {
    return {values().data() + start(begin), values().data() + start(end)};
  }

  /// Where each row starts in values(), for the Map behind a RaggedMap, whose arity is its longest row's. Else null.
  const std::int64_t* starts() const { return state_->starts.empty() ? nullptr : state_->starts.data(); }

  /// How many of the first elements reach no ghost, and so can run while a halo is on its way.
  std::int32_t core_size() const { return state_->core_size; }

  /// One entry of every row, for an argument of a loop.
  MapEntry operator[](int index) const;

  /// A number that nothing else in this run has.
  std::uint64_t serial() const { return state_->serial; }

  bool operator==(const Map&) const = default;

 private:
  friend class RaggedMap;
  struct State {
    std::string name;
    Set from, to;
    int arity;
    std::vector<std::int32_t> values;
    std::vector<std::int64_t> starts;
    std::int32_t core_size = 0;
    std::uint64_t serial = 0;
  };
  explicit Map(State state);
  std::int64_t start(std::int64_t element) const { return starts() ? starts()[element] : element * arity(); }

  std::shared_ptr<const State> state_;
};

struct MapEntry {
  Map map;
  int index;
};

/// A map of variable arity. Loops reach it by whole rows.
class RaggedMap {
 public:
  /// Row e is `values[starts[e]]` up to `values[starts[e + 1]]`. Collective.
  RaggedMap(const Set& from, const Set& to, std::vector<std::int64_t> starts, std::vector<std::int32_t> values,
            std::string name = "map");

  const Set& from() const { return rows_.from(); }
  const Set& to() const { return rows_.to(); }
  std::span<const std::int32_t> row(std::int32_t element) const { return rows_.row(element); }

  /// As descriptors hold it.
  const Map& rows() const { return rows_; }

 private:
  static Map::State checked(Map::State state);
  Map rows_;
};

}  // namespace weft::op2

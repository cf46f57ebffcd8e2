#pragma once

#include <weft/op2/map_row.hpp>
#include <weft/op2/segments.hpp>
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
  /// `values` has shape (from.size(), arity). If it keeps to `segments`, loops can use them. Collective.
  Map(const Set& from, const Set& to, int arity, std::vector<std::int32_t> values, std::string name = "map",
      const std::vector<SegmentOrders>& segments = {});

  const std::string& name() const { return state_->name; }
  const Set& from() const { return state_->from; }
  const Set& to() const { return state_->to; }
  int arity() const { return state_->arity; }
  MapRow row(std::int32_t element) const {
    if (!is_extruded()) return stored_rows(element, element + 1);
    const std::int32_t column = element / state_->layers;
    return {stored_rows(column, column + 1), offsets().data(), element % state_->layers};
  }

  /// All rows in turn. Throws for an ExtrudedMap, which does not hold them.
  std::span<const std::int32_t> values() const;

  /// What it holds: all rows, or for an ExtrudedMap those of the bottom layer.
  std::span<const std::int32_t> stored() const { return state_->values; }
  std::span<const std::int32_t> stored_rows(std::int32_t begin, std::int32_t end) const {
    return {stored().data() + start(begin), stored().data() + start(end)};
  }

  /// What each entry of a row gains with each layer; none unless this is an ExtrudedMap.
  std::span<const std::int32_t> offsets() const { return state_->offsets; }
  bool is_extruded() const { return !state_->offsets.empty(); }

  /// For each entry of an ExtrudedMap, another whose target is always the next element, or -1.
  const std::vector<int>& successors() const { return state_->successors; }

  /// The same map with all its rows stored. Collective.
  Map expanded() const;

  /// Where each row starts in values(), for the Map behind a RaggedMap, whose arity is its longest row's. Else null.
  const std::int64_t* starts() const { return state_->starts.empty() ? nullptr : state_->starts.data(); }

  const std::optional<Segments>& segments() const { return state_->segments; }

  /// How many of the first elements reach no ghost, and so can run while a halo is on its way.
  std::int32_t core_size() const { return state_->core_size; }

  /// One entry of every row, for an argument of a loop.
  MapEntry operator[](int index) const;

  /// A number that nothing else in this run has.
  std::uint64_t serial() const { return state_->serial; }

  /// For what is derived from the map, and dies with it.
  Cache& cache() const { return *state_->cache; }

  bool operator==(const Map&) const = default;

 private:
  friend class ExtrudedMap;
  friend class RaggedMap;
  struct State {
    std::string name;
    Set from, to;
    int arity;
    std::vector<std::int32_t> values;
    std::vector<std::int64_t> starts;
    std::vector<std::int32_t> offsets;
    int layers = 1;  // that each stored row stands for
    std::int32_t core_size = 0;
    std::uint64_t serial = 0;
    std::optional<Segments> segments;
    std::vector<int> successors;
    std::shared_ptr<Cache> cache;
  };
  explicit Map(State state, const std::vector<SegmentOrders>& segments = {});
  std::int64_t start(std::int64_t element) const { return starts() ? starts()[element] : element * arity(); }

  std::shared_ptr<const State> state_;
};

struct MapEntry {
  Map map;
  int index;
};

/// A map from an ExtrudedSet that stores one row for each column. Entry k of layer l is that of the bottom layer plus
/// `l * offsets[k]`. Loops move data as whole vectors where the layers leave no gaps: for an entry with the offset 1,
/// and for n entries with the offset n whose targets follow each other.
class ExtrudedMap : public Map {
 public:
  /// `bottom` has shape (columns, arity), and `offsets` is the same on all ranks. Collective.
  ExtrudedMap(const Set& from, const Set& to, int arity, std::vector<std::int32_t> bottom,
              std::vector<std::int32_t> offsets, std::string name = "map");

 private:
  static State checked(State state);
};

/// A map of variable arity. Loops reach it by whole rows.
class RaggedMap {
 public:
  /// Row e is `values[starts[e]]` up to `values[starts[e + 1]]`. Collective.
  RaggedMap(const Set& from, const Set& to, std::vector<std::int64_t> starts, std::vector<std::int32_t> values,
            std::string name = "map");

  const Set& from() const { return rows_.from(); }
  const Set& to() const { return rows_.to(); }
  std::span<const std::int32_t> row(std::int32_t element) const { return rows_.stored_rows(element, element + 1); }

  /// As descriptors hold it.
  const Map& rows() const { return rows_; }

 private:
  static Map::State checked(Map::State state);
  Map rows_;
};

}  // namespace weft::op2

#pragma once

#include <weft/op2/halo.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft {
class Cache;
}

namespace weft::op2 {

/// Things to loop over or to keep data on. Each rank numbers the ones it owns from 0, and its ghosts after them.
/// Like all of op2's classes this is a handle: copies share one set.
class Set {
 public:
  /// A set of which this rank owns `size` elements. Collective.
  explicit Set(std::int32_t size, std::string name = "set");
  Set(std::int32_t size, std::vector<Owner> ghosts, std::string name);

  const std::string& name() const;
  std::int32_t size() const;
  std::int32_t size_with_ghosts() const;
  std::int64_t global_size() const;

  /// Global indices count through each rank's owned elements in turn.
  std::int64_t global_index(std::int32_t local) const;
  std::int64_t first_global_index() const;

  std::span<const Owner> ghosts() const;
  const Halo& halo() const;

  /// What an ExtrudedSet stands on. Null for any other set, which counts as one layer.
  const Set* base() const;
  const int& layers() const;

  /// A number that nothing else in this run has.
  std::uint64_t serial() const;

  /// For what is derived from the set, and dies with it.
  Cache& cache() const;

  bool operator==(const Set&) const = default;

 protected:
  Set(const Set& base, int layers, std::string name);

 private:
  struct State;
  static State make_state(std::int32_t size, std::vector<Owner> ghosts, std::string name);
  std::shared_ptr<const State> state_;
};

/// A column over each element of a base set, on the same rank. Layer l of column c is element `c * layers + l`.
class ExtrudedSet : public Set {
 public:
  /// Collective.
  ExtrudedSet(const Set& base, int layers, std::string name = "set") : Set(base, layers, std::move(name)) {}
};

/// The owned elements of a set that a loop visits.
class Subset {
 public:
  /// All of them.
  Subset(Set set) : set_(std::move(set)) {}
  /// Those listed, each once and in increasing order whatever the list's. Collective.
  Subset(const Set& set, std::vector<std::int32_t> elements);
  /// The layers from `first_layer` up to but not including `end_layer` in some columns of an ExtrudedSet. Collective.
  Subset(const Set& set, const Subset& columns, int first_layer, int end_layer);

  const Set& set() const { return set_; }
  std::int32_t size() const {
    return list_ ? static_cast<std::int32_t>(list_->elements.size()) * list_->run_length : set_.size();
  }
  std::int64_t global_size() const { return list_ ? list_->global_size : set_.global_size(); }
  std::int32_t operator[](std::int32_t position) const {
    if (!list_) return position;
    const int length = list_->run_length;
    return length == 1 ? list_->elements[position] : list_->elements[position / length] + position % length;
  }

  /// Null for the whole set. Otherwise the first element of each run up a column; other subsets have runs of one.
  const std::vector<std::int32_t>* elements() const { return list_ ? &list_->elements : nullptr; }
  const int& run_length() const { return list_ ? list_->run_length : set_.layers(); }

  /// That of the set, if this is all of it.
  std::uint64_t serial() const { return list_ ? list_->serial : set_.serial(); }
  Cache& cache() const;

 private:
  struct List {
    std::vector<std::int32_t> elements;
    std::int64_t global_size;
    std::uint64_t serial;
    int run_length = 1;
    mutable std::shared_ptr<Cache> cache{};
  };
  Set set_;
  std::shared_ptr<const List> list_;
};

}  // namespace weft::op2

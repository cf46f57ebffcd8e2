#pragma once

#include <weft/op2/halo.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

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

  /// A number that nothing else in this run has.
  std::uint64_t serial() const;

  bool operator==(const Set&) const = default;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The owned elements of a set that a loop visits.
class Subset {
 public:
  /// All of them.
  Subset(Set set) : set_(std::move(set)) {}
  /// Those listed, each once and in increasing order whatever the list's. Collective.
  Subset(const Set& set, std::vector<std::int32_t> elements);

  const Set& set() const { return set_; }
  std::int32_t size() const { return list_ ? static_cast<std::int32_t>(list_->elements.size()) : set_.size(); }
  std::int64_t global_size() const { return list_ ? list_->global_size : set_.global_size(); }
  std::int32_t operator[](std::int32_t position) const { return list_ ? list_->elements[position] : position; }

  /// The list of elements, or null for the whole set.
  const std::vector<std::int32_t>* elements() const { return list_ ? &list_->elements : nullptr; }

  /// That of the set, if this is all of it.
  std::uint64_t serial() const { return list_ ? list_->serial : set_.serial(); }

 private:
  struct List {
    std::vector<std::int32_t> elements;
    std::int64_t global_size;
    std::uint64_t serial;
  };
  Set set_;
  std::shared_ptr<const List> list_;
};

}  // namespace weft::op2

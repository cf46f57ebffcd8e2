#pragma once

#include <weft/op2/halo.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::op2 {

struct Plans;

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

  bool operator==(const Set&) const = default;

 private:
  friend class Subset;
  struct State;
  std::shared_ptr<const State> state_;
};

/// The owned elements of a set that a loop visits.
class Subset {
 public:
  /// All of them.
  Subset(const Set& set);
  /// Those listed, each once and in increasing order whatever the list's. Collective.
  Subset(const Set& set, std::vector<std::int32_t> elements);

  const Set& set() const { return set_; }
  std::int32_t size() const;
  std::int64_t global_size() const { return global_size_; }
  std::int32_t operator[](std::int32_t position) const { return elements_ ? (*elements_)[position] : position; }

  /// The list of elements, or null for the whole set.
  const std::vector<std::int32_t>* elements() const { return elements_.get(); }

  /// The schedules that loops have worked out for these elements.
  std::shared_ptr<Plans>& plans() const { return *plans_; }

 private:
  Set set_;
  std::int64_t global_size_;
  std::shared_ptr<const std::vector<std::int32_t>> elements_;
  std::shared_ptr<std::shared_ptr<Plans>> plans_;
};

}  // namespace weft::op2

#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

namespace weft::kernels {

/// A variable that runs from 0 to its extent. Each one made is new, and they compare by age.
class Index {
 public:
  explicit Index(int extent);
  int extent() const { return extent_; }
  std::uint64_t id() const { return id_; }
  auto operator<=>(const Index&) const = default;

 private:
  std::uint64_t id_;
  int extent_;
};

/// A set of indices, in increasing order.
using Indices = std::vector<Index>;

inline bool contains(const Indices& indices, Index index) {
  return std::find(indices.begin(), indices.end(), index) != indices.end();
}
Indices united(const Indices& a, const Indices& b);
Indices without(Indices indices, const Indices& removed);

/// How many values the indices take together.
std::int64_t volume(const Indices& indices);

/// A position in a flat array: a constant plus indices times strides.
struct Offset {
  struct Term {
    Index index;
    int stride;
    bool operator==(const Term&) const = default;
  };
  int constant = 0;
  std::vector<Term> terms;

  /// The position in an array with one axis per index, the last of which is contiguous.
  static Offset row_major(const std::vector<Index>& axes);

  Indices indices() const;
  Offset with_value(Index index, int value) const;
  Offset renamed(Index from, Index to) const;

  /// Every position, as `axes` run through their values with the last one fastest.
  std::vector<int> positions(const std::vector<Index>& axes) const;

  bool operator==(const Offset&) const = default;
};

}  // namespace weft::kernels

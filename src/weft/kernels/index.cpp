#include <weft/kernels/index.hpp>

#include <atomic>
#include <iterator>

namespace weft::kernels {

Index::Index(int extent) : extent_(extent) {
  static std::atomic<std::uint64_t> count = 0;
  id_ = ++count;
}

Indices united(const Indices& a, const Indices& b) {
  Indices result;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result));
  return result;
}

Indices without(Indices indices, const Indices& removed) {
  std::erase_if(indices, [&](Index index) { return contains(removed, index); });
  return indices;
}

std::int64_t volume(const Indices& indices) {
  std::int64_t count = 1;
  for (const Index index : indices) count *= index.extent();
  return count;
}

Offset Offset::row_major(const std::vector<Index>& axes) {
  Offset offset;
  auto stride = static_cast<int>(volume(axes));
  for (const Index axis : axes) offset.terms.push_back({axis, stride /= axis.extent()});
  return offset;
}

Indices Offset::indices() const {
  Indices result;
  for (const Term& term : terms) result = united(result, {term.index});
  return result;
}

Offset Offset::with_value(Index index, int value) const {
  Offset result{constant};
  for (const Term& term : terms) {
    if (term.index == index) {
      result.constant += value * term.stride;
    } else {
      result.terms.push_back(term);
    }
  }
  return result;
}

Offset Offset::renamed(Index from, Index to) const {
  Offset result = *this;
  for (Term& term : result.terms) {
    if (term.index == from) term.index = to;
  }
  return result;
}

std::vector<int> Offset::positions(const std::vector<Index>& axes) const {
  std::vector<int> result{constant};
  for (const Index axis : axes) {
    const int stride = with_value(axis, 1).constant - constant;
    std::vector<int> longer;
    longer.reserve(result.size() * axis.extent());
    for (const int position : result) {
      for (int value = 0; value < axis.extent(); ++value) longer.push_back(position + value * stride);
    }
    result = std::move(longer);
  }
  return result;
}

}  // namespace weft::kernels

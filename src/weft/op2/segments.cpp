#include <weft/op2/segments.hpp>

#include <weft/base/buffer.hpp>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

namespace weft::op2 {
namespace {

using kernels::SegmentKind;
using Permutation = std::vector<int>;

// What each choice of turns does, by its bits.
std::vector<Permutation> products_of(const std::vector<Permutation>& turns, int length) {
  std::vector<Permutation> products(std::size_t{1} << turns.size(), Permutation(length));
  std::iota(products[0].begin(), products[0].end(), 0);
  for (std::size_t known = 1; const Permutation& turn : turns) {
    for (std::size_t bits = 0; bits < known; ++bits) {
      for (int j = 0; j < length; ++j) products[known + bits][j] = products[bits][turn[j]];
    }
    known *= 2;
  }
  return products;
}

// Few turns whose products give all the orders: three do for the eight symmetries of a square.
std::vector<Permutation> turns_for(const SegmentOrders& orders) {
  const int length = static_cast<int>(orders[0].size());
  std::set<Permutation> wanted;
  for (const std::vector<int>& order : orders) {
    Permutation places(length);
    for (int j = 0; j < length; ++j)
      places[j] = static_cast<int>(std::ranges::find(order, orders[0][j]) - order.begin());
    wanted.insert(places);
  }
  const auto missing = [&](const std::vector<Permutation>& turns) {
    std::set<Permutation> left = wanted;
    for (const Permutation& product : products_of(turns, length)) left.erase(product);
    return left.size();
  };
  std::vector<Permutation> turns;
  while (missing(turns) > 0) {
    turns.push_back(std::ranges::min(wanted, {}, [&](const Permutation& next) {
      std::vector<Permutation> more = turns;
      more.push_back(next);
      return missing(more);
    }));
  }
  return turns;
}

// The choice of turns that a segment of a row shows.
std::optional<std::uint32_t> turn_bits_of(const std::int32_t* row, const int* entries,
                                          const std::vector<Permutation>& products) {
  for (std::uint32_t bits = 0; const Permutation& places : products) {
    const auto fits = [&](int place, int entry) { return row[entry] - place == row[entries[0]] - places[0]; };
    if (std::equal(places.begin(), places.end(), entries, fits)) return bits;
    ++bits;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Segments> segments_of(std::span<const std::int32_t> rows, const std::vector<SegmentOrders>& segments) {
  std::size_t arity = 0;
  for (const SegmentOrders& orders : segments) arity += orders[0].size();
  if (segments.empty() || arity < 2 * segments.size()) return std::nullopt;

  Segments result{segments};
  for (const SegmentOrders& orders : segments) {
    const SegmentKind next{static_cast<int>(orders[0].size()), turns_for(orders)};
    auto kind = std::ranges::find_if(result.kinds, [&](const SegmentKind& known) {
      return known.length == next.length && known.turns == next.turns;
    });
    if (kind == result.kinds.end()) kind = result.kinds.insert(kind, next);
    kind->entries.insert(kind->entries.end(), orders[0].begin(), orders[0].end());
  }

  std::vector<std::vector<Permutation>> products;
  std::size_t turn_count = 0;
  for (const SegmentKind& kind : result.kinds) {
    products.push_back(products_of(kind.turns, kind.length));
    turn_count += kind.count() * kind.turns.size();
  }
  if (turn_count > std::numeric_limits<std::uint32_t>::digits) return std::nullopt;
  result.words = large_vector<std::uint32_t>(rows.size() / arity * (segments.size() + (turn_count > 0 ? 1 : 0)));
  auto next = result.words.begin();
  for (std::size_t start = 0; start < rows.size(); start += arity) {
    std::uint64_t turns = 0;
    for (std::size_t k = 0, used_bits = 0; k < products.size(); ++k) {
      const SegmentKind& kind = result.kinds[k];
      for (std::size_t first = 0; first < kind.entries.size(); first += kind.length, used_bits += kind.turns.size()) {
        const auto bits = turn_bits_of(&rows[start], &kind.entries[first], products[k]);
        if (!bits) return std::nullopt;
        *next++ = rows[start + kind.entries[first]] - products[k][*bits][0];
        turns |= std::uint64_t{*bits} << used_bits;
      }
    }
    if (turn_count > 0) *next++ = turns;
  }
  return result;
}

std::vector<SegmentOrders> end_to_end(const std::optional<Segments>& first, int first_arity,
                                      const std::optional<Segments>& second) {
  if (!first || !second) return {};
  std::vector<SegmentOrders> both = first->orders;
  for (const SegmentOrders& orders : second->orders) {
    for (std::vector<int>& order : both.emplace_back(orders)) {
      for (int& entry : order) entry += first_arity;
    }
  }
  return both;
}

}  // namespace weft::op2

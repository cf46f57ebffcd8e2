// Loops through maps whose rows are made of consecutive targets, in orders that differ from row to row.
#include <weft/kernels/algebra.hpp>
#include <weft/op2.hpp>
#include <weft/op2/ir_kernel.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "support/errors.hpp"
#include "support/settings.hpp"

namespace weft::op2 {
namespace {

// Entries are dealt to segments at random. Each is read forwards, backwards, or rotated by one place.
std::vector<SegmentOrders> random_segments(const std::vector<int>& lengths, std::mt19937& random) {
  std::vector<int> entries(std::reduce(lengths.begin(), lengths.end()));
  std::iota(entries.begin(), entries.end(), 0);
  std::ranges::shuffle(entries, random);
  std::vector<SegmentOrders> segments;
  for (auto next = entries.begin(); const int length : lengths) {
    SegmentOrders& orders = segments.emplace_back(length < 10 ? 3 : 1, std::vector(next, next + length));
    next += length;
    if (orders.size() == 1) continue;
    std::ranges::reverse(orders[1]);
    std::ranges::rotate(orders[2], orders[2].begin() + 1);
  }
  return segments;
}

TEST(Segments, MoveTheSameValuesAsTheRows) {
  constexpr int elements = 43, targets = 60, arity = 30, dim = 2;
  std::mt19937 random(7);
  const std::vector<SegmentOrders> segments = random_segments({1, 2, 2, 5, 3, 17}, random);
  std::vector<std::int32_t> rows(std::size_t{elements} * arity);
  for (auto row = rows.begin(); row != rows.end(); row += arity) {
    for (const SegmentOrders& orders : segments) {
      auto target = static_cast<std::int32_t>(random() % (targets - orders[0].size() + 1));
      for (const int entry : orders[random() % orders.size()]) row[entry] = target++;
    }
  }
  const Set from(elements), to(targets);
  const Map map(from, to, arity, rows, "map", segments);
  ASSERT_TRUE(map.segments());

  std::vector<double> values(std::size_t{targets} * dim), weights(std::size_t{arity} * dim), expected(values.size());
  std::ranges::generate(values, [&] { return random() % 100; });
  std::ranges::generate(weights, [&] { return random() % 100; });
  // Each entry gets its mirror image's value, so that no mistake in the gather can undo one in the scatter.
  for (std::size_t k = 0; k < rows.size() * dim; ++k) {
    const std::size_t own = k % weights.size(), mirror = k - own + weights.size() - 1 - own;
    expected[std::size_t{dim} * rows[k / dim] + k % dim] +=
        weights[own] * values[std::size_t{dim} * rows[mirror / dim] + mirror % dim];
  }
  const kernels::Index i(arity * dim);
  const IrKernel kernel(
      {{{Access::inc, i.extent()}, {Access::read, i.extent()}},
       {{0, {0, {{i, 1}}}, kernels::table(weights, {i}) * kernels::load(1, {i.extent() - 1, {{i, -1}}})}}},
      Optimisation::noop);
  for (const char* target : {"", "portable"}) {
    const test::ScopedVariable isa("WEFT_ISA", target);
    const Dat<double> input(to, dim, values), result(to, dim);
    const KernelLoop loop{kernel, {"mirror", from, {inc(result, map), read(input, map)}}};
    par_loops({&loop, 1});
    EXPECT_TRUE(std::ranges::equal(result.read(), expected)) << target;
  }

  std::swap(rows[segments.back()[0][0]], rows[segments.back()[0][1]]);
  EXPECT_FALSE(Map(from, to, arity, rows, "map", segments).segments());
  EXPECT_ERROR(Map(from, to, arity, rows, "map", {segments[5]}), "each of its 30 entries once");
}

}  // namespace
}  // namespace weft::op2

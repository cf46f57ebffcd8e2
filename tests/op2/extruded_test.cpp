// Loops over extruded sets, beside the same loops through maps and subsets that list every element.
#include <weft/kernels/target.hpp>

#include "support/errors.hpp"
#include "support/settings.hpp"
#include "whole_data.hpp"

namespace weft::op2 {
namespace {

// Each element reaches two layers of one column, every second layer of another, and the foot of a third.
struct Columns {
  explicit Columns(int layers) : Columns(flat_map(), layers) {}

  Columns(const Map& flat, int layers)
      : cells(flat.from(), layers, "cells"),
        nodes(flat.to(), 2 * layers, "nodes"),
        map(ExtrudedMap(cells, nodes, 4, bottom_of(flat, nodes.layers()), {1, 1, 2, 0})) {}

  static Map flat_map() {
    std::mt19937 random(5);
    const Map whole(test::whole_set(41, "feet"), test::whole_set(29, "corners"), 3,
                    test::on_rank_zero(test::random_rows(random, 41, 29, 3, 6)));
    return Partition({whole})(whole);
  }
  static std::vector<std::int32_t> bottom_of(const Map& flat, int height) {
    std::vector<std::int32_t> bottom;
    for (std::int32_t column = 0; column < flat.from().size(); ++column) {
      const MapRow row = flat.row(column);
      bottom.insert(bottom.end(), {row[0] * height, row[0] * height + 1, row[1] * height + 1, row[2] * height});
    }
    return bottom;
  }

  ExtrudedSet cells, nodes;
  Map map;
};

template <class T>
Dat<T> whole_numbers(const Set& set, int width) {
  Dat<T> dat(set, width);
  for (std::int64_t k = set.first_global_index() * width; T & value : dat.write()) value = static_cast<T>(k++ * 7 % 23);
  return dat;
}

constexpr auto climb = [](auto x, auto weight, auto kind, auto sums, auto own, auto highest, auto total) {
  for (int k = 0; k < 4; ++k) {
    for (int c = 0; c < 3; ++c) sums[k][c] += x[3 - k][2 - c] * weight[k % 2] + kind[0];
  }
  own[0] = x[0][0] - x[1][1], own[1] = own[1] + x[2][2];
  highest[0] = x[0][1];
  total[0] += x[1][0];
};

// All results are whole numbers, so the order of the sums does not matter.
template <class Body>
std::vector<double> results_of(const Body& body, const Subset& elements, const Map& map) {
  const auto x = whole_numbers<double>(map.to(), 3), sums = whole_numbers<double>(map.to(), 3),
             own = whole_numbers<double>(map.from(), 2), highest = whole_numbers<double>(map.to(), 1);
  const auto weight = whole_numbers<float>(map.from(), 2);
  const auto kind = whole_numbers<std::int32_t>(map.to(), 1);
  const Global<double> total(1);
  {
    const LoopChain chain("twice", {.tile_size = 37});
    for (const auto& [from, to] : {std::pair(x, sums), std::pair(sums, x)}) {
      par_loop(body, elements, read(from, map), read(weight), read(kind, map[1]), inc(to, map), rw(own),
               max(highest, map[0]), inc(total));
    }
  }
  std::vector<double> all = test::values_of(total);
  for (const Dat<double>& dat : {x, sums, own, highest}) std::ranges::copy(dat.read(), std::back_inserter(all));
  return all;
}

Subset listed(const Subset& subset) {
  std::vector<std::int32_t> elements(subset.size());
  for (std::int32_t k = 0; k < subset.size(); ++k) elements[k] = subset[k];
  return {subset.set(), elements};
}

void expect_the_results_of_a_stored_map(const std::vector<int>& layer_counts, bool with_subsets) {
  const Kernel traced("climb", climb);
  for (const int layers : layer_counts) {
    const auto [cells, nodes, map] = Columns(layers);
    std::vector<std::int32_t> some;
    for (std::int32_t column = 0; column < cells.base()->size(); column += 1 + column % 3) some.push_back(column);
    const Subset part(cells, Subset(*cells.base(), some), layers / 3, layers);
    EXPECT_EQ(part.size(), std::ssize(some) * (layers - layers / 3));
    for (const Subset& elements :
         with_subsets ? std::vector{Subset(cells), part, listed(part)} : std::vector{Subset(cells)}) {
      const std::vector<double> expected = results_of(climb, listed(elements), map.expanded());
      for (const int threads : {1, 3}) {
        const test::ScopedThreads scope(threads);
        EXPECT_TRUE(results_of(traced, elements, map) == expected) << layers << " layers, " << threads << " threads";
        EXPECT_TRUE(results_of(climb, elements, map) == expected) << layers << " layers, " << threads << " threads";
      }
    }
  }
}

TEST(ParallelExtrudedLoops, GiveTheResultsOfAStoredMap) { expect_the_results_of_a_stored_map({1, 3, 8, 21}, true); }

TEST(ExtrudedLoops, MaskTheirLanesOnEveryInstructionSet) {
  for (const char* name : {"portable", "sse2", "avx2"}) {
    const test::ScopedVariable isa("WEFT_ISA", name);
    if (test::throws([] { kernels::host_target(); }, {})) continue;
    expect_the_results_of_a_stored_map({11}, false);
  }
}

TEST(ParallelExtrudedLoops, StoreOneRowForEachColumn) {
  const auto [cells, nodes, map] = Columns(5);
  EXPECT_EQ(cells.global_size(), 41 * 5);
  EXPECT_EQ(std::ssize(map.stored()), 4 * cells.base()->size());
  const Map all = map.expanded();
  for (std::int32_t cell = 0; cell < cells.size(); ++cell) {
    for (int k = 0; k < 4; ++k)
      EXPECT_EQ(all.values()[4 * cell + k], map.stored()[cell / 5 * 4 + k] + cell % 5 * map.offsets()[k]);
  }
}

TEST(ExtrudedLoops, RefuseWhatHasNoMeaning) {
  const Set feet(2, "feet"), nodes(7, "nodes");
  const ExtrudedSet cells(feet, 3, "cells");
  EXPECT_ERROR(ExtrudedSet(feet, 0), "at least one layer");
  EXPECT_ERROR(ExtrudedSet(feet, 1 << 30), "2147483648 elements");
  EXPECT_ERROR(ExtrudedMap(feet, nodes, 1, {0, 3}, {1}), "'feet' is not");
  EXPECT_ERROR(ExtrudedMap(cells, nodes, 1, {0, 3}, {1, 1}), "2 offsets");
  EXPECT_ERROR(ExtrudedMap(cells, nodes, 1, {0, 1, 2, 3, 4, 5}, {1}), "2 elements of 'feet'");
  EXPECT_ERROR(ExtrudedMap(cells, nodes, 1, {0, 5}, {1}), "element 5", "is 7");
  EXPECT_ERROR(ExtrudedMap(cells, nodes, 1, {1, 5}, {-1}), "element 2", "is -1");
  EXPECT_ERROR(Subset(cells, feet, 1, 4), "from 1 up to 4");
  EXPECT_ERROR(Subset(cells, nodes, 0, 1), "not extruded from 'nodes'");
  const ExtrudedMap map(cells, nodes, 1, {0, 4}, {1});
  EXPECT_ERROR(map.values(), "bottom layer");
  EXPECT_ERROR(Partition({map}), "partition its base");
}

}  // namespace
}  // namespace weft::op2

#include <weft/base/communicator.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/op2/ir_kernel.hpp>
#include <weft/op2/kernel.hpp>
#include <weft/op2/scheduling.hpp>
#include <weft/op2/timing.hpp>

#include <cmath>
#include <map>
#include <random>

#include "support/errors.hpp"
#include "support/settings.hpp"

namespace weft::op2 {
namespace {

constexpr int nodes_per_rank = 40, edges_per_rank = 300;

// A random graph that all ranks know whole, and of which each holds an equal share.
class ParallelLoops : public testing::TestWithParam<int> {
 protected:
  static std::vector<int> all_ends() {
    std::mt19937 random(1);
    std::vector<int> values(2 * edges_per_rank * world().size());
    for (int k = 0; k < std::ssize(values); ++k) {
      const int rank = k / (2 * edges_per_rank);
      const bool stays_home = k % (2 * edges_per_rank) < edges_per_rank;  // so that there is a core
      values[k] =
          stays_home ? rank * nodes_per_rank + random() % nodes_per_rank : random() % (nodes_per_rank * world().size());
    }
    return values;
  }

  Map local_ends() const {
    std::vector<Owner> ghosts;
    std::map<int, int> ghost_of;
    std::vector<std::int32_t> values;
    for (const int node : std::span(global_ends).subspan(2 * first_edge, 2 * edges_per_rank)) {
      const Owner owner{node / nodes_per_rank, node % nodes_per_rank};
      if (owner.rank != world().rank() && ghost_of.emplace(node, nodes_per_rank + ghosts.size()).second)
        ghosts.push_back(owner);
      values.push_back(owner.rank == world().rank() ? owner.index : ghost_of[node]);
    }
    return {Set(edges_per_rank, "edges"), Set(nodes_per_rank, ghosts, "nodes"), 2, values, "ends"};
  }

  // One more than each element's global index.
  static Dat<double> counting(const Set& set) {
    Dat<double> dat(set, 1, "counting");
    std::ranges::generate(dat.write(), [next = set.first_global_index()]() mutable { return ++next; });
    return dat;
  }

  // The owned part of a fold over the ends of all edges, done serially.
  template <class Fold>
  std::vector<double> serial(double start, const Fold& fold) const {
    std::vector<double> all(nodes.global_size(), start);
    for (int k = 0; k < std::ssize(global_ends); ++k) fold(all[global_ends[k]], k / 2, global_ends[k ^ 1]);
    return {all.begin() + nodes.first_global_index(), all.begin() + nodes.first_global_index() + nodes.size()};
  }

  static std::vector<double> values(const Data<double>& data) {
    const auto view = data.read();
    return {view.begin(), view.end()};
  }

  test::ScopedThreads threads{GetParam()};
  int first_edge = edges_per_rank * world().rank();
  std::vector<int> global_ends = all_ends();
  Map ends = local_ends();
  Set edges = ends.from(), nodes = ends.to();
};

INSTANTIATE_TEST_SUITE_P(Threads, ParallelLoops, testing::Values(1, 2));

TEST_P(ParallelLoops, IncrementsSeeDirectDataAndCurrentGhosts) {
  const Dat<double> weight(edges, 1), level(nodes, 1), load(nodes, 1);
  par_loop([](double* w) { *w = 2; }, edges, write(weight));
  const auto spread = [](const double* w, const double* const* at, double* a, double* b) {
    *a += *w * *at[1];
    *b += *w * *at[0];
  };
  par_loop(spread, edges, read(weight), read(level, ends), inc(load, ends[0]), inc(load, ends[1]));
  par_loop([](const double* n, double* l) { *l = *n; }, nodes, read(counting(nodes)), write(level));
  par_loop(spread, edges, read(weight), read(level, ends), inc(load, ends[0]), inc(load, ends[1]));
  EXPECT_EQ(values(load), serial(0, [](double& sum, int, int other) { sum += 2 * (other + 1); }));
}

TEST_P(ParallelLoops, CurrentGhostsAreNotSentAgain) {
  const Dat<double> level = counting(nodes), copy(edges, 1);
  const auto gather = [&] {
    par_loop([](const double* l, double* c) { *c = *l; }, edges, read(level, ends[0]), write(copy));
  };
  gather();
  const std::int64_t sent = halo_bytes_sent();
  gather();
  EXPECT_EQ(halo_bytes_sent(), sent);
  for (int e = 0; e < edges.size(); ++e) EXPECT_EQ(copy.local()[e], global_ends[2 * (first_edge + e)] + 1);
}

TEST_P(ParallelLoops, MinAndMaxThroughAMapLeaveNoZerosAtBorders) {
  const Dat<double> lowest(nodes, 1, std::vector(nodes.size(), 1e9)),
      highest(nodes, 1, std::vector(nodes.size(), -1e9));
  const auto assign = [](const double* n, double* const* low, double* const* high) {
    *low[0] = *low[1] = *n;
    *high[0] = *high[1] = -*n;
  };
  par_loop(assign, edges, read(counting(edges)), min(lowest, ends), max(highest, ends));
  EXPECT_EQ(values(lowest), serial(1e9, [](double& low, int edge, int) { low = std::min(low, edge + 1.0); }));
  EXPECT_EQ(values(highest), serial(-1e9, [](double& high, int edge, int) { high = std::max(high, -edge - 1.0); }));
}

TEST_P(ParallelLoops, WritesFromASubsetReachTheOwnersAndNothingElse) {
  const Dat<double> marks(nodes, 1, std::vector(nodes.size(), 5.0));
  const Subset last(edges, {edges_per_rank - 1, edges_per_rank - 2, edges_per_rank - 1});
  par_loop([](double* const* mark) { *mark[0] = *mark[1] = 0; }, last, write(marks, ends));
  EXPECT_EQ(values(marks),
            serial(5, [](double& mark, int edge, int) { mark *= edge % edges_per_rank < edges_per_rank - 2; }));
}

TEST_P(ParallelLoops, GlobalsReduceEvenIfTheKernelAssigns) {
  const Global<double> total(1, {0.5}), poisoned(1);
  const Global<int> flag(1, {1});
  const auto assign = [](const double* n, double* sum, int* all_good, double* largest) {
    *sum = *n;
    *all_good = *n == 150 ? 0 : 1;
    *largest = *n == 150 ? std::nan("") : *n;
  };
  par_loop(assign, edges, read(counting(edges)), inc(total), min(flag), max(poisoned));
  EXPECT_EQ(total.read()[0], 0.5 + 0.5 * edges.global_size() * (edges.global_size() + 1));
  EXPECT_EQ(flag.read()[0], 0);
  EXPECT_TRUE(std::isnan(poisoned.read()[0]));
}

TEST_P(ParallelLoops, CompiledKernelsReduceLikeCallables) {
  const Dat<double> load(nodes, 1), lowest(nodes, 1, std::vector(nodes.size(), 1e9));
  const Global<double> largest(1);
  const kernels::Node number = kernels::load(0, {}), other = kernels::load(1, {1});
  const IrKernel kernel(
      {{{Access::read, 1}, {Access::read, 2}, {Access::inc, 2}, {Access::min, 2}, {Access::max, 1}},
       {{2, {0}, other}, {2, {1}, kernels::load(1, {0})}, {3, {0}, number}, {3, {1}, number}, {4, {}, number}}},
      Optimisation::advanced);
  const KernelLoop loop{
      kernel,
      {"spread",
       edges,
       {read(counting(edges)), read(counting(nodes), ends), inc(load, ends), min(lowest, ends), max(largest)}}};
  par_loops({&loop, 1});
  EXPECT_EQ(values(load), serial(0, [](double& sum, int, int other_end) { sum += other_end + 1; }));
  EXPECT_EQ(values(lowest), serial(1e9, [](double& low, int edge, int) { low = std::min(low, edge + 1.0); }));
  EXPECT_EQ(largest.read()[0], edges.global_size());

  const KernelLoop wrong{
      kernel,
      {"spread",
       edges,
       {read(counting(edges)), read(counting(nodes), ends[0]), inc(load, ends), min(lowest, ends), max(largest)}}};
  EXPECT_ERROR((par_loops({&wrong, 1})), "'spread', argument 2", "read of 1 double", "read of 2 double");
}

TEST_P(ParallelLoops, CallablesTakeReductionsAndRowsOfAnySize) {
  for (const int size : {1, 3, short_size, short_size + 1, 40}) {
    std::vector<std::int32_t> targets(size * edges_per_rank);
    for (int k = 0; k < std::ssize(targets); ++k) targets[k] = (k / size + k % size) % nodes_per_rank;
    const Map many(edges, nodes, size, targets);
    const Global<double> sums(size);
    const Dat<double> latest(nodes, 2), level = counting(nodes);
    const auto add = [=](const double* const* at, const double* number, double* sum, double* const* last) {
      for (int k = 0; k < size; ++k) {
        sum[k] = *at[k];
        last[k][1] = *number;
      }
    };
    par_loop(add, edges, read(level, many), read(counting(edges)), inc(sums), max(latest, many));

    std::vector<double> expected_sums(size), expected_latest(2 * nodes_per_rank);
    for (int k = 0; k < std::ssize(targets); ++k) {
      expected_sums[k % size] += level.local()[targets[k]];
      const int edge = first_edge + k / size;
      expected_latest[2 * targets[k] + 1] = edge + 1;
    }
    for (double& sum : expected_sums) sum = world().sum(sum);
    EXPECT_EQ(values(sums), expected_sums);
    EXPECT_EQ(values(latest), expected_latest);
  }
}

TEST_P(ParallelLoops, RunsRepeatBitForBit) {
  const Dat<double> number = counting(edges);
  const auto run = [&] {
    const Dat<double> load(nodes, 1);
    const Global<double> total(1);
    const auto add = [](const double* n, double* l, double* sum) { *l += *sum = 1 / *n; };
    par_loop(add, edges, read(number), inc(load, ends[1]), inc(total));
    return std::pair(values(load), values(total));
  };
  const auto first = run();
  for (int repeat = 0; repeat < 10; ++repeat) EXPECT_EQ(run(), first);
}

TEST_P(ParallelLoops, UndefinedLoopsAreRefusedByName) {
  const Dat<double> level(nodes, 1, "level");
  const auto nothing = [](auto...) {};
  EXPECT_ERROR(par_loop(nothing, edges, read(level)), "argument 1 ('level')", "'nodes'", "'edges'");
  EXPECT_ERROR(par_loop(nothing, nodes, read(level, ends)), "its map is from");
  EXPECT_ERROR(par_loop(nothing, edges, read(counting(edges), ends)), "its map is to");
  EXPECT_ERROR(par_loop(nothing, edges, read(level, ends[0]), inc(level, ends[1])), "argument 2", "races");
  EXPECT_ERROR(par_loop(nothing, edges, write(Global<double>(1))), "global");
  EXPECT_ERROR(ends[2], "'ends'", "arity 2");
  EXPECT_ERROR(Map(Set(1), Set(2, "pair"), 2, {0, world().rank() == 0 ? 2 : 1}), "entry 1 of element 0", "'pair'");
  EXPECT_ERROR(Dat<double>(Set(2), 2, {1, 2, 3}), "needs 4 values");
  EXPECT_ERROR(Subset(nodes, {nodes_per_rank}), "element 40");
}

TEST_P(ParallelLoops, ALiveViewBlocksConflictingLoopsOnly) {
  const Dat<double> level(nodes, 1, "level");
  const auto change = [&] { par_loop([](double* l) { *l = 1; }, nodes, write(level)); };
  const std::uint64_t version = level.version();
  {
    const auto view = level.read();
    par_loop([](const double*) {}, nodes, read(level));
    EXPECT_ERROR(change(), "'level'", "view");
  }
  EXPECT_EQ(level.version(), version);
  change();
  EXPECT_GT(level.version(), version);
  if (world().rank() == 0) {
    EXPECT_EQ(level.local()[0], 1);  // alone, so it would hang if it communicated
  }
}

TEST_P(ParallelLoops, AnExceptionInACallableReachesTheCallerAndLeavesGhostsRight) {
  const Dat<double> level = counting(nodes), copy(edges, 1);
  EXPECT_THROW(par_loop([](const double*) { throw std::domain_error("bad"); }, edges, read(level, ends[0])),
               std::domain_error);
  par_loop([](const double* l, double* c) { *c = *l; }, edges, read(level, ends[0]), write(copy));
  for (int e = 0; e < edges.size(); ++e) EXPECT_EQ(copy.local()[e], global_ends[2 * (first_edge + e)] + 1);
}

TEST_P(ParallelLoops, TheTimingReportCountsCallsAndWork) {
  const Dat<double> number = counting(edges), square(edges, 1, "square");
  const kernels::Node x = kernels::load(1, {});
  const KernelLoop loop{IrKernel({{{Access::write, 1}, {Access::read, 1}}, {{0, {}, x * x + x}}}, Optimisation::noop),
                        {"squaring", edges, {write(square), read(number)}}};
  start_timing();
  for (int call = 0; call < 3; ++call) {
    par_loops({&loop, 1});
    complete();
  }
  const std::vector<LoopTiming> timings = loop_timings();
  ASSERT_EQ(timings.size(), 1);
  EXPECT_EQ(timings[0].calls, 3);
  EXPECT_EQ(timings[0].flops, 3 * 2 * edges.global_size());
  EXPECT_EQ(timings[0].bytes, 3 * 16 * edges.global_size());
  EXPECT_GT(timings[0].seconds, timings[0].halo_seconds);
  EXPECT_NE(timing_report().find("squaring (square, counting)"), std::string::npos);
}

struct PlainStorage : MatStorage {
  Values borrow() override { return {diagonal, off_diagonal}; }
  void give_back() override {}
  std::vector<double> diagonal, off_diagonal;
};

TEST_P(ParallelLoops, MatricesMatchADenseSumInBothFormats) {
  constexpr int rows = 2, columns = 3, size = 2 * rows * 2 * columns;
  std::map<std::array<std::int64_t, 2>, double> expected;
  const std::int64_t first = nodes.first_global_index();
  for (int edge = 0; edge < edges.global_size(); ++edge) {
    for (int k = 0; k < size; ++k) {
      const int i = k / (2 * columns), j = k % (2 * columns), row = global_ends[2 * edge + i / rows];
      if (row < first || row >= first + nodes.size()) continue;
      expected[{row * rows + i % rows, global_ends[2 * edge + j / columns] * columns + j % columns}] +=
          (edge + 1) * (k + 1);
    }
  }
  std::vector<double> factors(size);
  std::iota(factors.begin(), factors.end(), 1);
  const kernels::Index k(size);
  const IrKernel kernel({{{Access::inc, size}, {Access::read, 1}},
                         {{0, kernels::Offset::row_major({k}), kernels::table(factors, {k}) * kernels::load(1, {})}}},
                        Optimisation::advanced);

  const Sparsity sparsity({{ends, ends}});
  for (const MatrixFormat format : {MatrixFormat::scalar_rows, MatrixFormat::blocks}) {
    const auto storage = std::make_shared<PlainStorage>();
    storage->diagonal.assign(sparsity.diagonal().values.size() * rows * columns, -1);
    storage->off_diagonal.assign(sparsity.off_diagonal().values.size() * rows * columns, -1);
    const Mat matrix(sparsity, rows, columns, format, storage);
    const KernelLoop loop{kernel, {"matrix", edges, {inc(matrix, ends, ends), read(counting(edges))}}};
    EXPECT_THROW(matrix.add([] { throw std::domain_error("not a weft::Error"); }), std::domain_error);
    matrix.refill([&] { par_loops({&loop, 1}); });
    const auto fill = [](auto block, auto number) {
      for (int k = 0; k < size; ++k) block[k / (2 * columns)][k % (2 * columns)] += number[0] * (k + 1);
    };
    par_loop(fill, edges, inc(matrix, ends, ends), read(counting(edges)));
    par_loop(Kernel("fill", fill), edges, inc(matrix, ends, ends), read(counting(edges)));

    std::map<std::array<std::int64_t, 2>, double> actual;
    const auto collect = [&](const auto& pattern, const double* value, std::int64_t first_column) {
      for (int row = 0; row < std::ssize(pattern); ++row) {
        const int length = static_cast<int>(pattern[row].size());
        for (int n = 0; n < length * rows * columns; ++n) {
          const auto [a, block, b] = format == MatrixFormat::blocks
                                         ? std::array{n % rows, n / (rows * columns), n / rows % columns}
                                         : std::array{n / (length * columns), n / columns % length, n % columns};
          actual[{(first + row) * rows + a, (first_column + pattern[row][block]) * columns + b}] = *value++ / 3;
        }
      }
    };
    collect(sparsity.diagonal(), storage->diagonal.data(), first);
    collect(sparsity.off_diagonal(), storage->off_diagonal.data(), 0);
    EXPECT_EQ(actual, expected);
  }
}

TEST(Matrices, OffsetsWidenWithTheLongestRow) {
  for (const int spokes : {256, 257, 70'000}) {
    const Set edges(spokes), hub(1), rim(spokes);
    std::vector<std::int32_t> order(spokes);
    std::iota(order.begin(), order.end(), 0);
    const Map to_hub(edges, hub, 1, std::vector<std::int32_t>(spokes)), to_rim(edges, rim, 1, order);
    const auto storage = std::make_shared<PlainStorage>();
    storage->diagonal.resize(spokes);
    const Mat matrix(Sparsity({{to_hub, to_rim}}), 1, 1, MatrixFormat::scalar_rows, storage);
    const KernelLoop loop{IrKernel({{{Access::inc, 1}}, {{0, {}, kernels::literal(1)}}}, Optimisation::noop),
                          {"star", edges, {inc(matrix, to_hub, to_rim)}}};
    par_loops({&loop, 1});
    EXPECT_EQ(storage->diagonal, std::vector(spokes, 1.0));
  }
}

}  // namespace
}  // namespace weft::op2

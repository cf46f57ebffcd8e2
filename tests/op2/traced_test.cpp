#include <weft/kernels/target.hpp>

#include <cmath>
#include <numeric>

#include "support/errors.hpp"
#include "support/settings.hpp"
#include "whole_data.hpp"

namespace weft::op2 {
namespace {

using test::values_of;

// Triangles on nodes, in numbers that fill no vector evenly.
class ParallelTracing : public testing::TestWithParam<int> {
 protected:
  static constexpr int cell_count = 203, node_count = 97;

  // Small integers, so that every order of operations is exact.
  template <class T>
  std::vector<T> numbers(int count) {
    std::vector<T> values(count);
    std::ranges::generate(values, [&] { return static_cast<T>(static_cast<int>(random() % 41) - 20); });
    return values;
  }
  template <class T>
  Dat<T> on_cells(const std::vector<T>& values) const {
    return test::spread_dat(placed, whole_corners.from(), values.size() / cell_count, values, "on cells");
  }
  template <class T>
  Dat<T> on_nodes(const std::vector<T>& values) const {
    return test::spread_dat(placed, whole_corners.to(), values.size() / node_count, values, "on nodes");
  }
  template <class T>
  std::vector<T> whole(const Dat<T>& dat) const {
    return test::whole_values(placed, dat);
  }

  RaggedMap cells_round_nodes() {
    std::vector<std::int64_t> starts{0};
    std::vector<std::int32_t> values;
    for (int node = 0; node < node_count; ++node) {
      for (int k = 0; k < std::ssize(rows) && node != 5; ++k) {
        if (rows[k] == node && values.size() - starts.back() < 4) values.push_back(k / 3);
      }
      rings.emplace_back(values.begin() + starts.back(), values.end());
      starts.push_back(std::ssize(values));
    }
    starts.resize(whole_corners.to().size() + 1);
    return {whole_corners.to(), whole_corners.from(), starts, test::on_rank_zero(values), "rings"};
  }

  template <class T>
  void check_every_mode_and_route(int dim);

  test::ScopedThreads threads{GetParam()};
  std::mt19937 random{3};
  std::vector<std::int32_t> rows = test::random_rows(random, cell_count, node_count, 3, 9);
  std::vector<std::vector<std::int32_t>> rings;
  Map whole_corners{test::whole_set(cell_count, "cells"), test::whole_set(node_count, "nodes"), 3,
                    test::on_rank_zero(rows), "corners"};
  RaggedMap whole_ring = cells_round_nodes();
  Partition placed{{whole_corners}, {whole_ring}};
  Map corners = placed(whole_corners);
  Set cells = corners.from(), nodes = corners.to();
};

INSTANTIATE_TEST_SUITE_P(Threads, ParallelTracing, testing::Values(1, 2));

template <class T>
void ParallelTracing::check_every_mode_and_route(int dim) {
  const auto given = numbers<T>(cell_count * dim), level = numbers<T>(node_count * dim), factor = numbers<T>(dim);
  auto written = given, updated = numbers<T>(cell_count * dim), added = given, capped = given;
  auto sums = level, lowest = level, highest = level, marks = level;
  std::vector<T> total = factor, least = factor, most = factor;
  const std::vector<Dat<T>> dats{on_cells(written), on_cells(updated), on_cells(added),   on_cells(capped),
                                 on_nodes(sums),    on_nodes(lowest),  on_nodes(highest), on_nodes(marks)};
  const std::vector<Global<T>> globals{{dim, total}, {dim, least}, {dim, most}};

  const Kernel kernel("all", [](auto g, auto at, auto second, auto f, auto w, auto u, auto a, auto cap, auto sum,
                                auto low, auto high, auto mark, auto all, auto smallest, auto largest) {
    for (int c = 0; c < g.size(); ++c) {
      const auto x = g[c] * f[c] + at[2][c] - second[c];
      if (c != 2) w[c] = x;
      u[c] = u[c] * 2 + x;
      a[c] -= x;
      cap[c] = min(cap[c], x);
      sum[0][c] += x;
      sum[2][c] -= x;
      low[1][c] = x;
      high[c] = max(high[c], x);
      mark[c] = second[c] + 1;
      all[c] += x;
      smallest[c] = largest[c] = x;
    }
  });
  std::vector<std::int32_t> chosen;
  for (int cell = 0; cell < cell_count; ++cell) {
    if (dim == 3 && cell % 5 == 0) continue;
    chosen.push_back(cell);
    const auto at = [&](int corner, int c) { return rows[3 * cell + corner] * dim + c; };
    for (int c = 0, k = cell * dim; c < dim; ++c, ++k) {
      const T x = given[k] * factor[c] + level[at(2, c)] - level[at(1, c)];
      if (c != 2) written[k] = x;
      updated[k] = updated[k] * 2 + x;
      added[k] -= x;
      capped[k] = std::min(capped[k], x);
      sums[at(0, c)] += x;
      sums[at(2, c)] -= x;
      lowest[at(1, c)] = std::min(lowest[at(1, c)], x);
      highest[at(0, c)] = std::max(highest[at(0, c)], x);
      marks[at(1, c)] = level[at(1, c)] + 1;
      total[c] += x;
      least[c] = std::min(least[c], x);
      most[c] = std::max(most[c], x);
    }
  }
  const Dat<T> levels = on_nodes(level);
  const Subset visited = dim == 3 ? placed(Subset(whole_corners.from(), test::on_rank_zero(chosen))) : Subset(cells);
  par_loop(kernel, visited, read(on_cells(given)), read(levels, corners), read(levels, corners[1]),
           read(Global<T>(dim, factor)), write(dats[0]), rw(dats[1]), inc(dats[2]), min(dats[3]), inc(dats[4], corners),
           min(dats[5], corners), max(dats[6], corners[0]), write(dats[7], corners[1]), inc(globals[0]),
           min(globals[1]), max(globals[2]));
  const std::vector expected{written, updated, added, capped, sums, lowest, highest, marks, total, least, most};
  for (std::size_t k = 0; k < expected.size(); ++k) {
    EXPECT_EQ(k < dats.size() ? whole(dats[k]) : values_of(globals[k - dats.size()]), expected[k])
        << "dim " << dim << ", result " << k;
  }
}

TEST_P(ParallelTracing, EveryModeAndRouteMatchesASerialLoop) {
  for (const int dim : {1, 3, 4, 7}) check_every_mode_and_route<double>(dim);
  for (const int dim : {1, 4}) check_every_mode_and_route<float>(dim);
  for (const int dim : {1, 3}) check_every_mode_and_route<int>(dim);
  for (const char* isa : {"portable", kernels::host_target().lanes > 2 ? "sse2" : ""}) {
    const test::ScopedVariable other_width("WEFT_ISA", isa);
    for (const int dim : {1, 7}) check_every_mode_and_route<double>(dim);
  }
}

TEST_P(ParallelTracing, OneLambdaMeansTheSameTracedAndPlain) {
  constexpr int results = 48;
  const auto formulas = [](auto x, auto n, auto single, auto table, auto y, auto m) {
    const auto a = x[0] / 21, b = fabs(x[1]) + 0.5;
    auto copy = n[0];
    copy += 1;  // leaves n[0] alone
    int k = 0;
    for (const auto& value : {sqrt(b),          cbrt(a),
                              exp(a),           expm1(a),
                              log(b),           log2(b),
                              log10(b),         log1p(b),
                              sin(a),           cos(a),
                              tan(a),           asin(a),
                              acos(a),          atan(a),
                              atan2(a, b),      sinh(a),
                              cosh(a),          tanh(a),
                              erf(a),           floor(a * 3),
                              ceil(a * 3),      pow(b, a),
                              pow(n[0], 3),     fmin(a, sqrt(a)),
                              fmax(sqrt(a), b), select(a > 0 && !(b >= 9), a, 2)}) {
      y[k++] = value;
    }
    y[k++] = select(a < 0 || n[0] == 3, 1.5, sqrt(a));
    y[k++] = n[0] / 4;  // NOLINT(bugprone-integer-division)
    y[k++] = n[0] / 4.0;
    y[k++] = single[0] / 3;
    y[k++] = single[0] / 3.0;
    y[k++] = cast<float>(a);
    y[k++] = table[abs(n[0]) % 3];
    y[k++] = (a > 0) * b;
    y[k++] = fabs(n[0]) / 8;
    y[k++] = min(n[0], n[1]) / 2;  // NOLINT(bugprone-integer-division)
    using Real = std::decay_t<decltype(a)>;
    y[k++] = Real(2) / Real(3) * a;
    auto held = x[0];
    held = 1;
    y[k++] = held / 4;
    held = single[0];
    y[k++] = held / 3;
    Real sum = 0;
    sum += x[0];
    y[k++] = sum / 8;
    y[k++] = atan2(-x[0] - x[1], -1.0) + atan2(0 - x[0], -1.0) + atan2(-0.0, -b);
    y[k++] = isnan(0 / x[0]) + 2 * isfinite(1 / x[1]);
    y[k++] = fmax(single[0], 0) / 3;
    y[k++] = copysign(b, -x[0] * 0.0);
    y[k++] = round(x[0] / 4);
    y[k++] = hypot(x[0] * 1e200, x[1] * 1e200);
    y[k++] = select(n[0], a, b) + select(!n[1] || (a > 0 && 2), 1, 2);
    y[k++] = select(n[0] < 0, std::numeric_limits<int>::lowest(), n[0]) / 2;  // NOLINT(bugprone-integer-division)
    m[0] = n[0] % 7 + copy / select(n[1] != 0, n[1], 1) + max(n[0], -n[1]);
    m[1] = a * 10;
    m[1] *= 1.5;
    m[2] = cast<int>(b) + (n[0] <= n[1]);
  };
  const Dat<double> x = on_cells(numbers<double>(2 * cell_count));
  const Dat<int> n = on_cells(numbers<int>(2 * cell_count));
  const Dat<float> single = on_cells(numbers<float>(cell_count));
  const auto run = [&](const auto& kernel) {
    const Dat<double> y(cells, results);
    const Dat<int> m(cells, 3);
    par_loop(kernel, cells, read(x), read(n), read(single), read(Global<double>(3, {2.5, 4.0, 8.0})), write(y),
             write(m));
    return std::pair(values_of(y), values_of(m));
  };
  const auto [y, m] = run(Kernel("formulas", formulas));
  const auto [plain_y, plain_m] = run(formulas);
  EXPECT_EQ(m, plain_m);
  for (std::size_t k = 0; k < y.size(); ++k)
    EXPECT_NEAR(y[k], plain_y[k], 2e-15 * std::abs(plain_y[k])) << "formula " << k % results;
}

TEST_P(ParallelTracing, RowsMayHaveAnyLength) {
  const RaggedMap ring = placed(whole_ring);
  const auto weight = numbers<double>(cell_count);
  std::vector<double> ranked(node_count), shares(cell_count), longest(cell_count);
  for (int node = 0; node < node_count; ++node) {
    for (int k = 0; k < std::ssize(rings[node]); ++k) {
      ranked[node] += (k + 1) * weight[rings[node][k]];
      shares[rings[node][k]] += rings[node].size();
      longest[rings[node][k]] = std::max<double>(longest[rings[node][k]], rings[node].size());
    }
  }
  const auto visit = [](auto w, auto sum, auto share, auto most) {
    sum[0] = 0;
    for (int k = 0; k < static_cast<int>(w.size()); ++k) sum[0] += (k + 1) * w[k][0];
    for (const auto& target : share) target[0] += share.size();
    for (const auto& target : most) *target = most.size();
  };
  const auto check = [&](const auto& kernel) {
    const Dat<double> sum = on_nodes(numbers<double>(node_count)), share(cells, 1), most(cells, 1);
    par_loop(kernel, nodes, read(on_cells(weight), ring), write(sum), inc(share, ring), max(most, ring));
    EXPECT_EQ(whole(sum), ranked);
    EXPECT_EQ(whole(share), shares);
    EXPECT_EQ(whole(most), longest);
  };
  check(visit);
  check(Kernel("visit", visit));
  EXPECT_ERROR(RaggedMap(Set(2, "pair"), nodes, {0, 1}, {0}, "short"), "'short'", "2 elements");
  EXPECT_ERROR(RaggedMap(Set(2), nodes, {0, 2, 1}, {0}), "row 1", "ends before");
  EXPECT_ERROR(RaggedMap(Set(2), Set(1), {0, 0, 2}, {0, 1}), "entry 1 of element 1");
}

TEST_P(ParallelTracing, RwThroughAMapSeesEveryEarlierChange) {
  const auto count = [](auto n) {
    for (int k = 0; k < 3; ++k) n[k][0] = (n[k][0] * 3 + 1) % 1000;
  };
  const Dat<int> counts(nodes, 1, "counts");
  if (world().size() > 1) {
    EXPECT_ERROR(par_loop(Kernel("count", count), cells, rw(counts, corners)), "'count'", "'counts'",
                 "ranks share a target");
  } else {
    std::vector<int> expected(node_count);
    for (const int node : rows) expected[node] = (expected[node] * 3 + 1) % 1000;
    par_loop(Kernel("count", count), cells, rw(counts, corners));
    EXPECT_EQ(whole(counts), expected);
  }

  // Each rank updates what the next one owns.
  const int next = (world().rank() + 1) % world().size();
  const Set one(1), ring(1, world().size() > 1 ? std::vector<Owner>{{next, 0}} : std::vector<Owner>(), "ring");
  const Map onward(one, ring, 1, {world().size() > 1 ? 1 : 0});
  const Dat<int> token(ring, 1, {world().rank()});
  par_loop(Kernel("pass", [](auto t) { t[0] = 10 * t[0] + 1; }), one, rw(token, onward[0]));
  EXPECT_EQ(token.read()[0], 10 * world().rank() + 1);
  EXPECT_ERROR(par_loop(Kernel("twice", [](auto, auto) {}), one, rw(token, onward[0]), rw(token, onward[0])), "twice");
}

TEST_P(ParallelTracing, TwoArgumentsOnOneDatShareTheirValues) {
  const Dat<double> x = on_cells(std::vector(cell_count, 1.0));
  const Kernel twice("twice", [](auto in, auto out, auto both) {
    out[0] = in[0] + 1;
    both[0] *= in[0] + 1;
  });
  par_loop(twice, cells, read(x), write(x), rw(x));
  EXPECT_EQ(whole(x), std::vector(cell_count, 6.0));
}

double changing_parameter = 1;

TEST_P(ParallelTracing, MistakesAreRefusedByName) {
  const Dat<double> x(cells, 2, "x"), level(nodes, 1, "level");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a) { a[2] = 0; }), cells, rw(x)), "loop 'k', argument 1 ('x')", "index 2");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a, auto b) { a[0] = b[3][0]; }), cells, rw(x), read(level, corners)),
               "argument 2 ('level')", "index 3");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a, auto b) { a[0] = b[1]; }), cells, rw(x), read(level, corners)),
               "'level'", "two indices");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a) { a[0][0] = 1; }), cells, rw(x)), "'x'", "a number");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a) { a[0] = 1; }), cells, read(x)), "'x'", "only read");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a) { a[0] += 1; }), cells, write(x)), "'x'", "use rw");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a) { a[0] %= 2; }), cells, rw(x)), "'k'", "not an int");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto, auto) {}), cells, rw(x)), "1 arguments", "takes 2");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto) {}), nodes, rw(x)), "'k'", "'x'", "'cells'", "'nodes'");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto, auto) {}), cells, read(level, corners), inc(level, corners)), "races");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto, auto) {}), cells, read(x), inc(x)), "use rw");
  EXPECT_ERROR(par_loop(Kernel("k",
                               [](auto a) {
                                 for (;;) a[0] += 1;
                               }),
                        cells, rw(x)),
               "200,000");
  const Kernel idle("k", [](auto) {});
  EXPECT_ERROR(par_loop(idle, cells, read(Global<double>(100'001))), "100000 values");
  const Set hub(1), rim(513);
  const RaggedMap spokes(hub, rim, {0, 513}, std::vector<std::int32_t>(513));
  EXPECT_ERROR(par_loop(idle, hub, read(Dat<double>(rim, 1), spokes)), "512");
  EXPECT_ERROR(par_loop("named", [](double*) {}, nodes, rw(x)), "loop 'named'");
  EXPECT_ERROR(Traced(1.0), "only inside");

  const Dat<int> n(cells, 1);
  EXPECT_ERROR(par_loop(Kernel("k", [](auto i) { i[0] = (Traced(0) + i[0]) / 2; }), cells, rw(n)),
               "int or as a double");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto i) { i[0] = i[0] * 1000000L; }), cells, rw(n)), "long or unsigned");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto i) { i[0] %= 4U; }), cells, rw(n)), "long or unsigned");
  EXPECT_ERROR(par_loop(Kernel("k",
                               [](auto i) {
                                 auto t = i[0];
                                 t *= 0.5;
                               }),
                        cells, rw(n)),
               "holds an int");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto a) { a[1] = a[a[0]]; }), cells, rw(x)), "index that is not an int");
  EXPECT_ERROR(par_loop(Kernel("k", [](auto i, auto t) { i[0] = t[i[0]]; }), cells, rw(n), read(Global<int>(257))),
               "256");

  const Kernel frozen("frozen", [](auto a) { a[0] = changing_parameter; });
  par_loop(frozen, cells, write(x));
  changing_parameter += 1 + world().rank();
  EXPECT_ERROR(par_loop(frozen, cells, write(x)), "'frozen'", "has changed", "Global");
  if (world().size() > 1) {
    EXPECT_ERROR(par_loop(Kernel("k", [](auto a) { a[0] = changing_parameter; }), cells, write(x)),
                 "differs between ranks");
  }
  changing_parameter = 1;
}

TEST_P(ParallelTracing, APartitionBalancesOrdersAndRestores) {
  // A shuffled chain, of which each rank starts with an equal slice of the links and rank 0 with all joints.
  constexpr int links_per_rank = 500;
  const int count = links_per_rank * world().size();
  std::vector<std::int32_t> joints(count + 1), ends;
  std::iota(joints.begin(), joints.end(), 0);
  std::shuffle(joints.begin(), joints.end(), random);
  std::vector<Owner> ghosts;
  for (int joint = 0; joint <= count && world().rank() > 0; ++joint) ghosts.push_back({0, joint});
  for (int k = 0; k < links_per_rank; ++k) {
    const int link = k * 7 % links_per_rank * world().size() + world().rank();
    ends.insert(ends.end(), {joints[link], joints[link + 1]});
  }
  const Map shuffled(Set(links_per_rank), Set(world().rank() == 0 ? count + 1 : 0, ghosts, "joints"), 2, ends);
  const Partition chain({shuffled});
  const Map ordered = chain(shuffled);
  EXPECT_NEAR(ordered.from().size(), links_per_rank, 0.03 * links_per_rank);
  EXPECT_LE(ordered.to().ghosts().size(), 6);
  for (int link = 0; link < ordered.core_size(); ++link)
    EXPECT_LE(std::abs(ordered.row(link)[0] - ordered.row(link)[1]), 8);
  EXPECT_GE(ordered.core_size(), ordered.from().size() - 8);

  const Dat<int> number(shuffled.to(), 1), found(ordered.from(), 2);
  std::ranges::generate(number.write(), [next = 0]() mutable { return next++; });
  const auto look_up = [](const int* const* at, int* pair) { pair[0] = *at[0], pair[1] = *at[1]; };
  par_loop(look_up, ordered.from(), read(chain(number), ordered), write(found));
  EXPECT_EQ(values_of(chain.restore(found)), ends);
  EXPECT_ERROR(chain(cells), "'cells'", "not among");
  EXPECT_ERROR(chain.restore(number), "'joints'", "not among");
}

}  // namespace
}  // namespace weft::op2

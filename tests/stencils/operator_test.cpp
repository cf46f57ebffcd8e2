#include <weft/io/hdf5/array.hpp>
#include <weft/kernels/jit/library.hpp>
#include <weft/op2.hpp>
#include <weft/stencils.hpp>
#include <weft/stencils/running/tuner.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

namespace weft::stencils {
namespace {

/// A pulse from a point in a small square.
struct Pulse {
  static constexpr int steps = 24;
  static constexpr double dt = 0.4;

  explicit Pulse(const std::optional<Packing>& wave = {}, const std::optional<Packing>& medium = {})
      : u(grid, "u", {.time_order = 2, .space_order = 4, .packing = wave}), speed(grid, "speed", {.packing = medium}) {
    speed.interpolate([](const Point& x) { return 1 + 0.002 * x[0]; });
    src.assign([](int step, int) { return std::exp(-0.1 * (step - 8) * (step - 8)); });
  }

  Operator make(const OperatorOptions& options = {}) const {
    return Operator({Eq(u.forward(), solve(u.dt2() - speed * speed * u.laplace(), u.forward())),
                     src.inject(u.forward(), src), rec.interpolate(u)},
                    options);
  }

  Grid grid{{.shape = {121, 140}, .spacing = {1, 1}}};
  TimeFunction u;
  Function speed;
  SparseTimeFunction src{grid, "src", {{30.3, 70.6}}, steps}, rec{grid, "rec", {{33, 72.5}, {110, 9}}, steps};
};

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(
      a.begin(), a.end(), b.begin(), 0.0, [](double x, double y) { return x > y ? x : y; },
      [](double x, double y) { return std::abs(x - y); });
}

const std::vector<double>& plain_pulse() {
  static const std::vector<double> values = [] {
    const Pulse pulse;
    pulse.make().apply({.dt = Pulse::dt});
    return pulse.u.values();
  }();
  return values;
}

TEST(ParallelStencilOperator, ConstantsAreTakenWhenItIsAppliedAndCompileNothing) {
  const Grid grid({.shape = {9}});
  const TimeFunction u(grid, "a name with \"quotes\" */");
  const Function f(grid, "f");
  const Constant c(2);
  f.interpolate(1);
  const Operator op({Eq(u.forward(), u + grid.dt() * exp(c * f) + cos(c * grid.x()) * grid.time())});
  op.apply(1, 0.5);
  const std::int64_t compilations = kernels::compilation_count();
  c.assign(3);
  op.apply(1, 0.5);
  op.apply(1, 0.25);
  f.interpolate(2);
  op.apply(1, 0.25);
  c.assign(100);
  EXPECT_NEAR(u.at({8}), 0.5 * std::exp(2) + 0.75 * std::exp(3) + 0.25 * std::exp(6) + std::cos(3) * (0.5 + 0.5 + 0.75),
              1e-12);
  EXPECT_EQ(kernels::compilation_count(), compilations);
  EXPECT_EQ(op.code().find("quotes"), std::string::npos);
}

TEST(ParallelStencilOperator, KeepsItsPlaceAmongLoops) {
  const Grid grid({.shape = {7, 5}});
  const TimeFunction u(grid, "u");
  const op2::Dat<double> dat(grid.points(), 1);
  const op2::Global<double> total(1);
  const op2::Kernel add_one("add_one", [](auto value, auto sum) {
    value[0] += 1;
    sum[0] += value[0];
  });
  const Operator twice({Eq(u.forward(), 2 * u)});
  for (int round = 0; round < 3; ++round) {
    op2::par_loop(add_one, grid.points(), op2::rw(dat), op2::inc(total));
    u.assign(dat);
    twice.apply(1);
    twice.apply(1);
    u.copy_to(dat);
  }
  EXPECT_EQ(total.read()[0], (1 + 5 + 21) * 35);
  EXPECT_EQ(u.at({6, 4}), 84);
  const auto view = dat.read();
  EXPECT_ERROR(u.copy_to(dat), "while a view");
}

TEST(ParallelStencilOperator, StepsThatFollowEachOtherJoinIntoOneRun) {
  const Pulse pulse;
  const Operator op = pulse.make();
  for (int step = 0; step < Pulse::steps; ++step) op.apply(1, Pulse::dt);
  EXPECT_EQ(pulse.u.values(), plain_pulse());
  EXPECT_ERROR(op.apply({.dt = Pulse::dt}), "has taken all its steps");
}

TEST(ParallelStencilOperator, TheQueueJoinsJobsOnlyWhereNothingComesBetween) {
  struct Counting : op2::Job {
    explicit Counting(std::vector<int>& runs) : runs(runs) {}
    void run() override { runs.push_back(count); }
    bool absorb(const Job&) override { return ++count > 0; }
    std::vector<int>& runs;
    int count = 1;
  };
  const op2::Dat<double> dat(op2::Set(1), 1), other(dat.set(), 1);
  std::vector<int> runs;
  for (int call = 0; call < 5; ++call) {
    if (call == 3) other.zero();
    op2::launch({"count", dat.set(), {op2::rw(dat)}, std::make_shared<Counting>(runs)});
  }
  EXPECT_TRUE(runs.empty());
  dat.read();
  EXPECT_EQ(runs, (std::vector{3, 2}));
}

TEST(ParallelStencilOperator, DampingLayersAreSubDomains) {
  const Pulse layered, masked;
  const auto step = [](const Pulse& pulse, const Expr& damping) {
    return solve(pulse.u.dt2() + damping * pulse.u.dtc() - pulse.u.laplace(), pulse.u.forward());
  };
  const Function mask(masked.grid, "mask");
  mask.interpolate([](const Point& x) { return x[0] < 28 || x[0] > 92 || x[1] < 28 || x[1] > 111 ? 0.5 : 0; });
  Operator({Eq(masked.u.forward(), step(masked, mask)), masked.src.inject(masked.u.forward(), masked.src)})
      .apply({.dt = Pulse::dt});
  Operator({Eq(layered.u.forward(), step(layered, 0), layered.grid.interior(28)),
            Eq(layered.u.forward(), step(layered, 0.5), layered.grid.boundary(28)),
            layered.src.inject(layered.u.forward(), layered.src)})
      .apply({.dt = Pulse::dt});
  EXPECT_GT(std::abs(layered.u.at({26, 70})), 0.01);
  EXPECT_LT(largest_difference(layered.u.values(), masked.u.values()), 1e-12);
}

TEST(ParallelStencilOperator, SurvivesAWiderHalo) {
  const Pulse pulse;
  const Operator op = pulse.make();
  op.apply(11, Pulse::dt);
  const Function wide(pulse.grid, "wide", {.space_order = 12});
  op.apply({.dt = Pulse::dt});
  EXPECT_LT(largest_difference(pulse.u.values(), plain_pulse()), 1e-13);
}

// With symmetric differences, the backward operator is the adjoint of the forward one.
TEST(ParallelStencilOperator, StepsBackwardForAnAdjoint) {
  const Grid grid({.shape = {12, 11}, .spacing = {1, 1}});
  const TimeFunction u(grid, "u", {.time_order = 2}), v(grid, "v", {.time_order = 2});
  const SparseTimeFunction src(grid, "src", {{3.3, 4.2}}, 20), back(grid, "back", src.coordinates(), 20),
      rec(grid, "rec", {{7.5, 6.1}, {2, 9}}, 20);
  src.assign([](int step, int) { return std::sin(step); });
  Operator(
      {Eq(u.forward(), solve(u.dt2() - u.laplace(), u.forward())), src.inject(u.forward(), src), rec.interpolate(u)})
      .apply({.dt = 0.5});
  Operator({Eq(v.backward(), solve(v.dt2() - v.laplace(), v.backward())), rec.inject(v.backward(), rec),
            back.interpolate(v)})
      .apply({.dt = 0.5});
  const auto dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  EXPECT_GT(dot(rec.values(), rec.values()), 0.1);
  EXPECT_NEAR(dot(rec.values(), rec.values()), dot(src.values(), back.values()), 1e-12);
}

TEST(ParallelStencilOperator, TurnsRoundInTimeOnlyWithItsLevelsReversed) {
  const Grid grid({.shape = {9}, .spacing = {1}});
  const TimeFunction u(grid, "u", {.time_order = 2});
  u.set({4}, 1);
  const std::vector<double> start = u.values();
  Operator({Eq(u.forward(), solve(u.dt2() - u.laplace(), u.forward()))}).apply(6, 0.5);
  const Operator back({Eq(u.backward(), solve(u.dt2() - u.laplace(), u.backward()))});
  ASSERT_TRUE(test::throws([&] { back.apply(5, 0.5); }, {"'u'", "in reverse order"}));
  const std::vector<double> last = u.values();
  u.assign(u.past().values());
  u.past().assign(last);
  back.apply(5, 0.5);
  EXPECT_LT(largest_difference(u.values(), start), 1e-13);
}

TEST(ParallelStencilOperator, RefusesToUseALevelBeforeItIsSet) {
  const Pulse pulse;
  const TimeFunction &u = pulse.u, v(pulse.grid, "v");
  const Eq step(u.forward(), u + u.laplace(), pulse.grid.interior());
  EXPECT_ERROR(Operator({Eq(u.forward(), u - 0.1 * u.dt())}), "'u' before it is set", "solve()");
  EXPECT_ERROR((Operator({Eq(v.forward(), v + u.forward().dx()), step})), "'u' before it is set");
  EXPECT_ERROR((Operator({pulse.src.inject(u.forward(), 1), step})), "'u' before it is set");
  EXPECT_ERROR((Operator({pulse.rec.interpolate(u.forward()), step})), "'u' before it is set");
  const Eq edge(u.forward(), 0, pulse.grid.boundary()), use(v.forward(), v + u.forward().dx());
  EXPECT_ERROR((Operator({step, use, edge})), "'u' before it is set");
  EXPECT_ERROR((Operator({edge, use, step})), "'u' before it is set");
  EXPECT_NO_THROW(Operator({step, edge, use, edge}));
  EXPECT_NO_THROW(Operator({step, Eq(u.forward(), u.forward().shift({1, 0}), pulse.grid.left(0)),
                            Eq(u.forward(), u.forward().shift({0, 1}), pulse.grid.left(1))}));
}

TEST(ParallelStencilOperator, RefusesPositionsWithTooManyCoordinates) {
  const Pulse pulse;
  EXPECT_ERROR((SparseTimeFunction(pulse.grid, "src", {{30, 0, 20}}, 1)), "(30, 0, 20)", "2D");
  EXPECT_ERROR((pulse.u.at_points({{30, 0, 20}})), "too many coordinates");
}

TEST(ParallelStencilOperator, InjectsEachSourceOnce) {
  const Grid grid({.shape = {8, 3}, .spacing = {1, 1}});
  const Function f(grid, "f");
  const SparseTimeFunction src(grid, "src", {{4, 1}, {3.5, 0.25}, {7, 2}, {3.5, 0.25}}, 1);
  Operator({src.inject(f, 1)}).apply();
  EXPECT_EQ(sum(f), 4);
  EXPECT_EQ(f.at({4, 1}), 1.25);
}

TEST(ParallelStencilOperator, FlushesDenormalsAndRestoresTheMode) {
  const test::ScopedThreads threads(2);
  const Grid grid({.shape = {40, 40}, .dtype = Precision::float32});
  const TimeFunction u(grid, "u");
  u.interpolate(1e-30);
  Operator({Eq(u.forward(), 1e-10 * u)}, {.schedule = {.block = {4, 16}}}).apply(1);
  EXPECT_EQ(max_abs(u), 0);
  on_threads(2, [](int) {
    const volatile float small = 1e-30F;
    EXPECT_GT(small * 1e-10F * 1e30F, 0);
  });
}

TEST(ParallelStencilOperator, AComputeBoxFollowsTheWave) {
  std::vector<std::int64_t> points;
  for (const double threshold : {0.0, 1e-9}) {
    const Pulse pulse;
    const Operator op = pulse.make({.schedule = {.time_tile = 2}, .compute_box = threshold});
    op.apply({.dt = Pulse::dt});
    EXPECT_LE(largest_difference(pulse.u.values(), plain_pulse()), 1e-14 + 100 * threshold);
    points.push_back(world().sum(op.points_computed()));
  }
  EXPECT_LT(points[0], 121 * 140 * Pulse::steps / 2);
  EXPECT_LT(points[1], points[0] * 0.8);
}

TEST(ParallelStencilOperator, WhatAComputeBoxDropsDependsNeitherOnTilesNorOnRuns) {
  std::vector<std::vector<double>> results;
  for (const auto& [time_tile, run] : {std::pair(16, Pulse::steps), {3, Pulse::steps}, {5, 3}}) {
    const Pulse pulse;
    const Operator op = pulse.make({.schedule = {.time_tile = time_tile}, .compute_box = 1e-3});
    for (int step = 0; step < Pulse::steps; step += run) {
      op.apply(run, Pulse::dt);
      op2::complete();
    }
    results.push_back(pulse.u.values());
    EXPECT_LT(largest_difference(results.back(), results[0]), 1e-14) << time_tile;
  }
  EXPECT_GT(largest_difference(results[0], plain_pulse()), 1e-5);
}

TEST(ParallelStencilOperator, AComputeBoxStartsFromInitialValuesAndServesTemporaries) {
  std::vector<std::vector<double>> results;
  for (const std::optional<double> threshold : {std::optional<double>(), std::optional(0.0)}) {
    const Grid grid({.shape = {23, 15, 70}, .spacing = {1, 1, 1}});
    const TimeFunction u(grid, "u");
    u.set({1, 13, 30}, 1).set({4, 9, 33}, -2);
    const Expr k = 0.3 + 0.01 * grid.x();
    const Operator op({Eq(u.forward(), u + (k * u.dx() * u.dz()).dx() + (k * u.dy()).dy())},
                      {.cire_mingain = 1,
                       .temporaries = Temporaries::two_pass,
                       .schedule = {.time_tile = 2, .unroll = {1, 1, 1}},
                       .compute_box = threshold});
    op.apply(9);
    results.push_back(u.values());
  }
  EXPECT_EQ(results[0], results[1]);
}

TEST(ParallelStencilOperator, AComputeBoxForgetsEarlierRunsAndSurvivesAWiderHalo) {
  const Grid grid({.shape = {50, 62}, .spacing = {1, 1}});
  const TimeFunction u(grid, "u");
  const Operator op({Eq(u.forward(), u + 0.2 * u.laplace())}, {.schedule = {.time_tile = 8}, .compute_box = 1e-6});
  std::vector<std::vector<double>> results;
  std::vector<std::int64_t> points;
  for (int run = 0; run < 3; ++run) {
    const std::int64_t before = op.points_computed();
    u.zero().set({1, 60}, 1);
    op.apply(24);
    if (run == 2) Function(grid, "wide", {.space_order = 40}).zero();
    results.push_back(u.values());
    points.push_back(op.points_computed() - before);
  }
  for (const int run : {1, 2}) {
    EXPECT_EQ(largest_difference(results[run], results[0]), 0) << run;
    EXPECT_EQ(points[run], points[0]) << run;
  }
}

TEST(ParallelStencilOperator, PackedFieldsRoundToTheirLevels) {
  const Pulse pulse(Packing{16, -20, 20}, Packing{8, 1, 1.24});
  EXPECT_NEAR(pulse.speed.at({77, 3}), 1.154, 0.24 / 254 / 2);
  pulse.make().apply({.dt = Pulse::dt});
  EXPECT_LT(largest_difference(pulse.u.values(), plain_pulse()), 0.02);
  EXPECT_GT(max_abs(pulse.u), 0.5);
  EXPECT_EQ(pulse.u.at({120, 0}), 0);

  const Pulse boxed(Packing{16, -20, 20}, Packing{8, 1, 1.24});
  const Operator op = boxed.make({.compute_box = 0});
  op.apply({.dt = Pulse::dt});
  EXPECT_EQ(boxed.u.values(), pulse.u.values());
}

TEST(ParallelStencilOperator, AValueOutOfItsPackedRangeIsAnError) {
  const Grid grid({.shape = {5, 37}, .dtype = Precision::float32});
  const TimeFunction u(grid, "u", {.packing = {{8, 1, 128}}});
  EXPECT_ERROR(u.interpolate(0.5), "'u'", "8 bits from 1 to 128");
  const Operator twice({Eq(u.forward(), 2 * u)});
  for (const int column : {3, 36}) {
    u.zero().set({4, column}, 1);
    twice.apply(7);
    EXPECT_EQ(u.at({4, column}), 128);
    EXPECT_ERROR(twice.apply(1), "'u'", "out of that range");
    EXPECT_ERROR(u.values(), "'u'", "zero()");
  }
  EXPECT_ERROR(Function(grid, "f", {.packing = {{12, 0, 1}}}), "8 or 16 bits");
}

TEST(ParallelStencilOperator, TheAutotunerKeepsItsResultAndLeavesTheDataAlone) {
  const test::ScratchDirectory cache;
  const test::ScopedVariable directory("WEFT_CACHE_DIR", cache.path());
  std::vector<std::int64_t> trials{tuning_trials()};
  std::vector<Schedule> schedules;
  const Pulse reference;
  const OperatorOptions options{
      .schedule = {.unroll = {1, 1}, .shuffles = false, .prefetch = false, .device = {Blocking::streamed, {1, 32}, 2}}};
  reference.make(options).apply({.dt = Pulse::dt});
  for (int run = 0; run < 2; ++run) {
    const Pulse pulse;
    const Operator op = pulse.make({.schedule = options.schedule, .autotune = true});
    op.apply({.dt = Pulse::dt});
    EXPECT_EQ(pulse.u.values(), reference.u.values());
    EXPECT_EQ(pulse.rec.values(), reference.rec.values());
    trials.push_back(tuning_trials());
    schedules.push_back(op.schedule());
  }
  EXPECT_GT(trials[1], trials[0] + 2);
  EXPECT_EQ(trials[2], trials[1]);
  EXPECT_EQ(schedules[0].block, schedules[1].block);
  EXPECT_EQ(schedules[0].time_tile, schedules[1].time_tile);
}

TEST(ParallelStencilOutput, SnapshotsStreamToHdf5) {
  const test::ScratchDirectory folder;
  const Pulse pulse, halfway;
  halfway.make().apply(12, Pulse::dt);
  SnapshotFiles files(folder.path() / "out/wave.xdmf");
  pulse.make().apply({.dt = Pulse::dt, .snapshots = {{.of = {pulse.u, pulse.speed}, .every = 6, .to = files}}});
  const hdf5::Array last(folder.path() / "out/wave_000024.h5", "u");
  EXPECT_EQ(last.shape(), (std::vector<std::int64_t>{121, 140}));
  EXPECT_EQ(last.values(), pulse.u.values());
  EXPECT_LT(largest_difference(last.values(), plain_pulse()), 1e-13);
  EXPECT_LT(largest_difference(hdf5::Array(folder.path() / "out/wave_000012.h5", "u").values(), halfway.u.values()),
            1e-13);
  EXPECT_EQ(hdf5::Array(folder.path() / "out/wave_000006.h5", "speed").values(), pulse.speed.values());
  EXPECT_NE(test::read_text(folder.path() / "out/wave.xdmf").find("wave_000018.h5:/u"), std::string::npos);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path() / "out"), {}), 5);

  SnapshotFiles(folder.path() / "unflushed.xdmf").write({pulse.u}, 7, 0);
  EXPECT_EQ(hdf5::Array(folder.path() / "unflushed_000007.h5", "u").values(), pulse.u.values());

  const auto interrupted = [&] {
    SnapshotFiles thrown(folder.path() / "thrown.xdmf");
    thrown.write({pulse.u}, 8, 0);
    thrown.write({}, 9, 0);
  };
  testing::internal::CaptureStderr();
  EXPECT_ERROR(interrupted(), "at least one function");
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("step 8") != std::string::npos,
            world().size() > 1 && world().rank() == 0);
  EXPECT_EQ(std::filesystem::exists(folder.path() / "thrown_000008.h5"), world().size() == 1);
  world().barrier();

  EXPECT_ERROR(files.write({pulse.u, pulse.u}, 0, 0), "two functions", "'u'");
  EXPECT_ERROR(SnapshotFiles(folder.path() / "out/wave.xdmf/below.xdmf"), "wave.xdmf");
  write_png(folder.path() / "u.png", pulse.u, {.size = 64});
  write_png(folder.path() / "rec.png", pulse.rec, Pulse::dt, {.size = 64});
  EXPECT_TRUE(test::read_text(folder.path() / "rec.png").starts_with("\x89PNG"));
}

TEST(ParallelStencilOutput, TheIndexShowsStaggeredFunctionsWhereTheyLie) {
  const test::ScratchDirectory folder;
  const Grid grid({.shape = {24, 6}, .spacing = {2, 0.5}, .origin = {10, 20}});
  const Function p(grid, "p"), vx(grid, "vx", {.staggered = {0}}), vy(grid, "vy", {.staggered = {1}});
  const auto origin_of = [&](const std::string& name, const std::vector<Function>& functions) {
    world().barrier();
    SnapshotFiles(folder.path() / "flow.xdmf").write(functions, 0, 0);
    const std::string index = test::read_text(folder.path() / "flow.xdmf");
    const std::size_t geometry = index.rfind("<Geometry", index.find(".h5:/" + name));
    const std::size_t start = index.find("XML\">", geometry) + 5;
    return index.substr(start, index.find('<', start) - start);
  };
  EXPECT_EQ(origin_of("vx", {vx}), "0 11 20");
  EXPECT_EQ(origin_of("p", {vx, p, vy}), "0 10 20");
  EXPECT_EQ(origin_of("vx", {vx, p, vy}), "0 11 20");
  EXPECT_EQ(origin_of("vy", {vx, p, vy}), "0 10 20.25");
}

}  // namespace
}  // namespace weft::stencils

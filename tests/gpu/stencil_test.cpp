#include <weft/op2.hpp>
#include <weft/op2/offload/current_device.hpp>
#include <weft/stencils/running/halo_exchange.hpp>
#include <weft/stencils/running/tuner.hpp>

#include <numeric>

#include "stencils/random_problem.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

namespace weft::stencils {
namespace {

/// A shot of order 8 in single precision, on a grid that fills no block.
struct AcousticShot {
  static constexpr int steps = 12;
  static constexpr double dt = 0.2;

  explicit AcousticShot(const std::vector<int>& shape = {21, 19, 70})
      : grid({.shape = shape, .spacing = {1, 1, 1}, .dtype = Precision::float32}) {
    speed.interpolate([](const Point& x) { return 1 + 0.01 * x[0] + 0.002 * x[2]; });
    src.assign([](int step, int point) { return std::sin(step + point); });
    reset();
  }

  void reset() const {
    u.zero().interpolate([](const Point& x) { return std::cos(0.9 * x[0] + 0.7 * x[1] * x[2]); });
  }

  Operator make(const OperatorOptions& options = {}) const {
    return Operator({Eq(u.forward(), solve(u.dt2() / (speed * speed) - u.laplace(), u.forward())),
                     src.inject(u.forward(), src * pow(grid.dt() * speed, 2)), rec.interpolate(u)},
                    options);
  }

  /// The wave and the record after all steps from the start.
  std::vector<double> result(const Operator& op) const {
    reset();
    op.apply({0, steps - 1, dt});
    std::vector<double> values = u.values();
    std::ranges::copy(rec.values(), std::back_inserter(values));
    return values;
  }

  Grid grid;
  TimeFunction u{grid, "u", {.time_order = 2, .space_order = 8}};
  Function speed{grid, "speed"};
  SparseTimeFunction src{grid, "src", {{6.5, 3.2, 4.1}, {6.7, 3.3, 4.9}}, steps};
  SparseTimeFunction rec{grid, "rec", {{6.2, 4, 5.5}, {0, 0, 0}, {6.9, 4.5, 5}}, steps};
};

TEST(ParallelDeviceStencils, EachBlockingGivesTheHostsAnswer) {
  const AcousticShot shot;
  const Operator modelled = shot.make();
  const std::vector<double> expected = [&] {
    const test::ScopedDevice host({"cpu"});
    return shot.result(modelled);
  }();
  const std::vector<double> first = shot.result(modelled);
  expect_close(first, expected, 2e-6, "the model's");
  EXPECT_EQ(shot.result(modelled), first);
  EXPECT_EQ(modelled.schedule().device.blocking, Blocking::streamed);
  EXPECT_EQ(modelled.schedule().device.threads, (std::vector{1, 16, 16}));
  EXPECT_NE(modelled.code().find("SHARED float4"), std::string::npos);

  const DeviceSchedule solid{Blocking::solid, {2, 3, 5}, 2};
  const Operator given = shot.make({.schedule = {.device = solid}});
  expect_close(shot.result(given), expected, 2e-6, "solid");
  EXPECT_EQ(given.schedule().device, solid);
}

TEST(DeviceBenchmarkKernelsOfStencils, AcousticOfOrder8) {
  const AcousticShot shot;
  const Operator op = shot.make();
  op.apply(1, AcousticShot::dt);
  EXPECT_TRUE(std::isfinite(norm(shot.u)));
}

TEST(ParallelDeviceStencils, FieldsStayOnTheDevice) {
  const AcousticShot shot;
  const Operator op = shot.make();
  op.apply(2, AcousticShot::dt);
  op2::complete();
  const gpu::Traffic before = op2::current_device()->traffic();
  for (int run = 0; run < 5; ++run) {
    op.apply(2, AcousticShot::dt);
    shot.rec.values();
  }
  const gpu::Traffic& after = op2::current_device()->traffic();
  // Four planes go to each neighbour in a step, and none of the speed.
  const std::int64_t plane = field_layout(shot.grid.state()).strides[0] * std::int64_t{sizeof(float)};
  const std::int64_t halos = world().size() == 1 ? 0 : plane * 10 * 2 * 4, records = 10 * 3 * std::int64_t{8};
  EXPECT_LE(after.uploaded_bytes - before.uploaded_bytes, halos);
  EXPECT_LE(after.downloaded_bytes - before.downloaded_bytes, halos + records);
  if (world().size() == 1) {
    EXPECT_EQ(after.launches - before.launches, 10 * 3);
  }
}

TEST(ParallelDeviceStencils, StepsShowInTheTimingReport) {
  const AcousticShot shot;
  start_timing();
  shot.make({.name = "shot"}).apply(5, AcousticShot::dt);
  const std::vector<LoopTiming> rows = loop_timings();
  const auto row = std::ranges::find_if(rows, [](const LoopTiming& one) { return one.name.starts_with("shot"); });
  ASSERT_NE(row, rows.end());
  EXPECT_EQ(row->calls, 5);
  EXPECT_EQ(row->bytes, 5.0 * 16 * shot.grid.size());
}

TEST(ParallelDeviceStencils, TheHostMayReadAndWriteBetweenRuns) {
  const auto run = [](bool uses_device) {
    const AcousticShot shot;
    const Operator op = shot.make();
    for (int part = 0; part < 4; ++part) {
      const test::ScopedDevice where(uses_device && part != 2 ? device_setting() : DeviceSetting{"cpu"});
      op.apply(3, AcousticShot::dt);
      if (part == 0) shot.u.set({3, 4, 5}, 2 + shot.u.at({20, 18, 69}));
      if (part == 0) shot.speed.set({10, 9, 30}, 0.5);
      if (part == 2) shot.src.assign([](int, int) { return 30; });
    }
    return std::pair(shot.u.values(), shot.rec.values());
  };
  const auto [wave, record] = run(true);
  const auto [host_wave, host_record] = run(false);
  expect_close(wave, host_wave, 2e-6, "u");
  expect_close(record, host_record, 2e-6, "rec");
}

TEST(ParallelDeviceStencils, CopiesToAndFromDatsStayThere) {
  const Grid grid({.shape = {5, 4, 7}, .spacing = {1, 1, 1}, .dtype = Precision::float32});
  const Function plain(grid, "plain"), packed(grid, "packed", {.packing = {{8, 1, 255}}});
  const op2::Dat<double> dat(grid.points(), 1), back(grid.points(), 1);
  plain.interpolate([](const Point& x) { return 28 * x[0] + 7 * x[1] + x[2]; });
  const std::int64_t before = op2::current_device()->traffic().downloaded_bytes;
  plain.copy_to(dat);
  packed.assign(dat).copy_to(back);
  op2::complete();
  EXPECT_LE(op2::current_device()->traffic().downloaded_bytes - before, 4);
  EXPECT_TRUE(std::ranges::equal(back.read(), plain.local_values()));
  plain.set({4, 3, 2}, 256).copy_to(dat);
  EXPECT_ERROR(packed.assign(dat), "'packed'", "out of that range");
}

// Two levels of temporaries, which a wide tile has no room for; and a packed field in shared memory.
TEST(ParallelDeviceStencils, TemporariesAreSharedOrRecomputedOrTakeTwoPasses) {
  const Grid grid({.shape = {13, 11, 23}, .spacing = {1, 1, 1}});
  const TimeFunction u(grid, "u");
  const Function k(grid, "k", {.packing = {{16, 0.1, 0.3}}});
  k.interpolate([](const Point& x) { return 0.2 + 0.1 * std::sin(x[0] + x[1] * x[2]); });
  const Expr inner = sin(u.dx() * u.dz()), outer = cos(inner.dx() + inner.dy());
  const std::vector equations{Eq(u.forward(), u + k * outer.dz() + k.dy() * u.dx() * outer.dx())};
  const auto run = [&](const OperatorOptions& options) {
    u.interpolate([](const Point& x) { return std::cos(x[0] * x[1] + x[2]); });
    const Operator op(equations, options);
    op.apply(2);
    return std::pair(u.values(), op.code());
  };
  const std::vector<double> expected = [&] {
    const test::ScopedDevice host({"cpu"});
    return run({.opt = Optimisation::noop}).first;
  }();
  const auto check = [&](Temporaries temporaries, const std::vector<int>& threads, bool has_shared_temporaries) {
    const auto [values, code] = run({.passes = {{"cire"}},
                                     .cire_mingain = 1,
                                     .temporaries = temporaries,
                                     .schedule = {.device = {Blocking::streamed, threads, 2, 5}}});
    expect_close(values, expected, 1e-13, "u");
    EXPECT_EQ(code.find("for (int k = THREAD_X") != std::string::npos, has_shared_temporaries);
  };
  check(Temporaries::rotating, {1, 4, 5}, true);
  check(Temporaries::rotating, {1, 2, 128}, false);
  check(Temporaries::two_pass, {1, 4, 5}, false);
}

TEST(ParallelDeviceStencils, ALongGridTakesSeveralLaunches) {
  const Grid grid({.shape = {70'000 * world().size(), 2}, .spacing = {1, 1}});
  const Function f(grid, "f");
  Operator({Eq(f, f + grid.x())}, {.schedule = {.device = {.threads = {1, 1}}}}).apply();
  EXPECT_EQ(sum(f), grid.shape()[0] * (grid.shape()[0] - 1.0));
}

TEST(ParallelDeviceStencils, TheAutotunerTriesShapesAndKeepsThemApartFromTheHosts) {
  const test::ScratchDirectory cache;
  const test::ScopedVariable directory("WEFT_CACHE_DIR", cache.path());
  const Grid grid({.shape = {9, 100}, .spacing = {1, 1}});
  const TimeFunction u(grid, "u");
  const auto tuned = [&] {
    const std::int64_t before = tuning_trials();
    u.interpolate(0).set({4, 4}, 1);
    const Operator op({Eq(u.forward(), u.shift({-1, -2}))},
                      {.schedule = {.unroll = {1, 1}, .shuffles = false, .device = {.lanes = 2}}, .autotune = true});
    op.apply(2);
    EXPECT_EQ(u.at({6, 8}), 1);
    EXPECT_EQ(sum(u), 1);
    return std::pair(op.schedule().device, tuning_trials() - before);
  };
  const auto [schedule, trials] = tuned();
  EXPECT_GT(trials, 4);
  EXPECT_EQ(schedule.lanes, 2);
  EXPECT_EQ(tuned(), std::pair(schedule, std::int64_t{0}));
  const test::ScopedDevice host({"cpu"});
  EXPECT_GT(tuned().second, 0);
}

/// Memory that MPI can reach, as CUDA's is for a GPU-aware MPI. Copies wait for finish(), as late as they may.
class LateCopies : public gpu::Driver {
 public:
  Handle allocate(std::size_t bytes) override { return blocks_.emplace_back(bytes).data(); }
  void release(Handle) noexcept override {}
  void upload(Place to, std::span<const std::byte> from) override {
    finish();
    std::ranges::copy(from, at(to));
  }
  void download(std::span<std::byte> to, Place from) override {
    finish();
    std::copy_n(at(from), to.size(), to.data());
  }
  void copy(Place to, Place from, std::size_t bytes) override {
    waiting_.emplace_back([=] { std::copy_n(at(from), bytes, at(to)); });
  }
  void clear(Place start, std::size_t bytes) override {
    waiting_.emplace_back([=] { std::fill_n(at(start), bytes, std::byte{}); });
  }
  void finish() override {
    for (const auto& work : std::exchange(waiting_, {})) work();
  }
  Handle compile(const std::string&) override { return nullptr; }
  Handle function(Handle, const std::string&) override { return nullptr; }
  void launch(Handle, const gpu::Shape&, std::span<const Value>) override {}

 private:
  static std::byte* at(Place place) { return static_cast<std::byte*>(place.memory) + place.offset; }

  std::vector<std::vector<std::byte>> blocks_;
  std::vector<std::function<void()>> waiting_;
};

TEST(ParallelDeviceStencils, HalosGoStraightToAnMpiThatTakesThem) {
  const test::ScopedVariable aware("WEFT_GPU_AWARE_MPI", "1");
  gpu::Device device("late copies", std::make_unique<LateCopies>());
  const Function f(Grid({.shape = {7, 3}}), "f", {.space_order = 6});
  const GridState& grid = f.grid()->state();
  const std::array levels{Level(grid, "first"), Level(grid, "second")};
  const auto values_in = [](const Box& box, int base) {
    std::vector<double> values(box.volume());
    std::iota(values.begin(), values.end(), base + 3 * box.lo[0]);
    return values;
  };
  for (int k = 0; k < 2; ++k) {
    levels[k].write(grid.owned(), values_in(grid.owned(), 100 * k));
    levels[k].storage()->to_device(device, op2::Access::rw);
  }
  const gpu::Traffic before = device.traffic();
  HaloExchange exchange(grid, &device);
  for (const Level& level : levels) {
    exchange.start(level, 3);
    exchange.finish();
  }
  EXPECT_EQ(device.traffic().uploaded_bytes + device.traffic().downloaded_bytes, before.uploaded_bytes);
  const Box held = grid.owned().grown({3, 0, 0}) & grid.box;
  for (int k = 0; k < 2; ++k) {
    std::vector<double> values(held.volume());
    levels[k].read(held, values);
    EXPECT_EQ(values, values_in(held, 100 * k));
  }
}

// WEFT_RANDOM_STENCILS asks for more seeds than the usual few.
TEST(ParallelDeviceStencils, RandomOnesMatchTheInterpreter) {
  const char* wanted = std::getenv("WEFT_RANDOM_STENCILS");
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 4); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    RandomProblem problem(seed);
    Oracle oracle = run_oracle(problem);
    OperatorOptions options{.cire_mingain = 1};
    if (seed % 5 == 2) options.temporaries = Temporaries::two_pass;
    if (seed % 7 == 6) options.passes = {{"cire", "reorder"}};
    DeviceSchedule& schedule = options.schedule.device;
    schedule = {seed % 4 == 1 ? Blocking::solid : Blocking::streamed, problem.picks(2, 7),
                problem.grid.dtype() == Precision::float32 ? 4 : problem.pick(1, 2), problem.pick(1, 6)};
    if (schedule.blocking == Blocking::streamed && problem.dimension > 1) schedule.threads[0] = 1;
    if (seed % 11 == 10) schedule = {};
    problem.reset();
    const Operator op(problem.equations, options);
    const int first = problem.pick(0, RandomProblem::steps);
    op.apply(first, RandomProblem::dt);
    op2::complete();
    op.apply(RandomProblem::steps - first, RandomProblem::dt);
    expect_same(problem, oracle);
  }
}

TEST(ParallelDeviceStencils, RefuseBlocksThatCannotRun) {
  const AcousticShot shot({8, 8, 8});
  const auto make = [&](const DeviceSchedule& schedule) { shot.make({.schedule = {.device = schedule}}); };
  EXPECT_ERROR(make({.threads = {2, 32, 32}}), "1024 threads");
  EXPECT_ERROR(make({.threads = {32, 32}}), "each of its 3 axes");
  EXPECT_ERROR(make({Blocking::streamed, {2, 4, 16}}), "one thread along the first axis");
  EXPECT_ERROR(make({.lanes = 3}), "lanes");
  EXPECT_ERROR(make({.chunk = -1}), "-1 planes");
}

}  // namespace
}  // namespace weft::stencils

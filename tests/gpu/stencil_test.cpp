#include <weft/op2/offload/current_device.hpp>
#include <weft/op2/timing.hpp>
#include <weft/stencils/running/tuner.hpp>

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

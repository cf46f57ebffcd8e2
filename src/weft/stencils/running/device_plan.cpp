#include <weft/stencils/running/device_plan.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <bit>

namespace weft::stencils {
namespace {

using kernels::ThreadShape;

constexpr int widest_load = 16, usual_threads = 256;

Shift given_threads(const DeviceSchedule& schedule, const GridState& grid) {
  return schedule.threads.empty() ? Shift{} : grid.inner(schedule.threads, 1);
}

// Rows of 256 bytes keep loads whole, and square tiles keep halos small.
ThreadShape fitted_shape(ThreadShape::Kind kind, int lanes, int threads, const Shift& given, const GridState& grid) {
  const bool streams = kind == ThreadShape::Kind::streamed;
  const Shift wanted{streams ? 1 : threads, streams ? threads : 4,
                     grid.dimension() == 3               ? 16
                     : grid.dimension() == 2 && !streams ? 32
                                                         : threads};
  const Shift lengths{grid.box.hi[0], grid.box.hi[1], blocks_for(grid.box.hi[2], lanes)};
  ThreadShape shape{kind, kernels::larger(given, {1, 1, 1}), lanes};
  for (const int axis : {2, 1, 0}) {
    const auto needed = static_cast<int>(std::bit_ceil<unsigned>(lengths[axis]));
    if (given[axis] == 0) shape.threads[axis] = std::max(1, std::min({wanted[axis], needed, threads / shape.size()}));
  }
  return shape;
}

// A chunk loads the planes before and after it again, so it should be long; but there should be blocks for several
// turns of all multiprocessors, and at least for one.
int modelled_chunk(const ThreadShape& shape, int radius, const GridState& grid) {
  constexpr int one_turn = 528, several_turns = 2048, longest = 128;
  const std::int64_t tiles = std::int64_t{blocks_for(grid.box.hi[0], world().size())} *
                             blocks_for(grid.box.hi[1], shape.threads[1]) *
                             blocks_for(grid.box.hi[2], shape.threads[2] * shape.lanes);
  const auto planes = [&](int blocks, int least) { return std::max<std::int64_t>({tiles / blocks, least, 4}); };
  return static_cast<int>(
      std::min<std::int64_t>({planes(several_turns, 8 * radius), planes(one_turn, 2 * radius), longest}));
}

}  // namespace

int most_lanes(const GridState& grid) { return widest_load / static_cast<int>(byte_size(grid.real)); }

void check(const DeviceSchedule& schedule, const GridState& grid) {
  const int most = kernels::DeviceLimits().threads;
  const Shift threads = given_threads(schedule, grid);
  if (std::ranges::min(threads) < 0 || std::ranges::max(threads) > most ||
      Box{{}, kernels::larger(threads, {1, 1, 1})}.volume() > most)
    fail("a block on a device has from 1 to {} threads in all", most);
  if (schedule.blocking == Blocking::streamed && threads[0] > 1)
    fail("a streamed block has one thread along the first axis, not {}", threads[0]);
  if (schedule.lanes < 0 || schedule.lanes == 3 || schedule.lanes > most_lanes(grid))
    fail("lanes is 1 or 2, or on a grid of floats 4, but not {}", schedule.lanes);
  if (schedule.chunk < 0 || schedule.chunk > 1 << 29) fail("a chunk cannot have {} planes", schedule.chunk);
}

// Threads of a block would load the neighbours of a boundary together with points that others store.
bool takes_blocks(const Program& program, const Stage& stage) {
  if (!program.is_bulk(stage) || program.halo[2] > kernels::max_stencil_reach - widest_load) return false;
  kernels::Footprints reads = kernels::footprints(stage.sweep);
  return std::ranges::all_of(stage.sweep.stores, [&](const kernels::Assignment& store) {
    return kernels::hull_of(reads[store.array]).reach() == Shift{};
  });
}

Plan modelled_device_plan(const Program& program, const OperatorOptions& options, Optimisation level,
                          const kernels::DeviceLimits& limits) {
  const GridState& grid = program.grid.state();
  const DeviceSchedule& schedule = options.schedule.device;
  const Shift given = given_threads(schedule, grid);
  std::vector<const kernels::Sweep*> sweeps;
  int radius = 0;
  bool has_temporaries = false;
  for (const Stage& stage : program.stages) {
    if (!takes_blocks(program, stage)) continue;
    has_temporaries = !sweeps.emplace_back(&stage.sweep)->temporaries.empty() || has_temporaries;
    for (const auto& [array, shifts] : kernels::footprints(stage.sweep))
      radius = std::max(radius, kernels::hull_of(shifts).reach()[0]);
  }
  const bool streams =
      schedule.blocking == Blocking::automatic
          ? level != Optimisation::noop && given[0] <= 1 && (has_temporaries || (grid.dimension() == 3 && radius > 0))
          : schedule.blocking == Blocking::streamed;

  // The widest loads and then the largest block for which all that neighbours share finds room.
  std::vector<ThreadShape> shapes;
  for (int lanes = most_lanes(grid); lanes > 0; lanes /= 2) {
    for (const int threads : {usual_threads, usual_threads / 2}) {
      shapes.push_back(fitted_shape(streams ? ThreadShape::Kind::streamed : ThreadShape::Kind::solid,
                                    schedule.lanes != 0 ? schedule.lanes : lanes, std::min(threads, limits.threads),
                                    given, grid));
    }
  }
  const auto roomy = std::ranges::find_if(shapes, [&](const ThreadShape& shape) {
    return !streams || std::ranges::all_of(sweeps, [&](const kernels::Sweep* sweep) {
      return kernels::stage_sweep(*sweep, program.arrays, grid.real, shape, limits.shared_bytes).is_complete;
    });
  });
  Plan plan{.shape = roomy != shapes.end() ? *roomy : shapes[0]};
  if (plan.shape.size() > limits.threads)
    fail("a block on this device has at most {} threads, not {}", limits.threads, plan.shape.size());
  plan.tiling.block[0] = modelled_chunk(plan.shape, radius, grid);
  // Each search for the compute box waits for the device.
  if (options.compute_box) plan.tiling.depth = options.schedule.time_tile != 0 ? options.schedule.time_tile : 4;
  return overridden(plan, schedule, grid);
}

Plan overridden(Plan plan, const DeviceSchedule& schedule, const GridState& grid) {
  const Shift given = given_threads(schedule, grid);
  for (int axis = 0; axis < 3; ++axis) {
    if (given[axis] != 0) plan.shape.threads[axis] = given[axis];
  }
  if (schedule.blocking != Blocking::automatic)
    plan.shape.kind = schedule.blocking == Blocking::solid ? ThreadShape::Kind::solid : ThreadShape::Kind::streamed;
  if (schedule.lanes != 0) plan.shape.lanes = schedule.lanes;
  if (schedule.chunk != 0) plan.tiling.block[0] = schedule.chunk;
  return plan;
}

DeviceSchedule device_schedule_of(const Plan& plan, const GridState& grid) {
  const bool streams = plan.shape.kind == ThreadShape::Kind::streamed;
  return {streams ? Blocking::streamed : Blocking::solid, grid.outer(plan.shape.threads), plan.shape.lanes,
          streams ? plan.tiling.block[0] : 0};
}

}  // namespace weft::stencils

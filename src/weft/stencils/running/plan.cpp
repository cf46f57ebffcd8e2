#include <weft/stencils/running/plan.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/threads.hpp>
#include <weft/op2/offload/current_device.hpp>
#include <weft/stencils/running/device_plan.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

constexpr int max_copies = 32, max_vectors = 4, max_depth = 1024, max_block = 1 << 29;

// The model counts on these for each thread. Asking the processor would make runs differ from machine to machine.
constexpr double first_cache_bytes = 36e3, second_cache_bytes = 1e6, last_cache_bytes = 18e6;
constexpr int deepest_skew = 32, dynamic_flops = 10, least_points_per_thread = 16'384;

/// What a time step asks of the processor.
struct Demand {
  explicit Demand(const Program& program) : flops(program.flops) {
    std::map<int, double> sizes;
    for (const Stage& stage : program.stages) {
      if (stage.series || stage.steps != Stage::all_steps) continue;
      Shift own{};
      kernels::Footprints used = kernels::footprints(stage.sweep);
      for (const kernels::Assignment& store : stage.sweep.stores) used[store.array].insert(Shift{});
      for (const auto& [number, shifts] : used) {
        const kernels::GridArray& array = program.arrays[number];
        if (array.axes != kernels::all_axes || program.arguments[number].kind == Argument::Kind::block_temporary)
          continue;
        sizes[number] = static_cast<double>(value_bytes(array, program.grid.state().real));
        if (!array.is_steady) own = kernels::larger(own, kernels::hull_of(shifts).reach());
      }
      reach = kernels::plus(reach, own);
      radius = kernels::larger(radius, own);
      scatters = scatters || stage.sweep.scatters;
    }
    arrays = std::max(1, static_cast<int>(sizes.size()));
    for (const auto& [number, size] : sizes) bytes += size;
    bytes = std::max(bytes, 1.0);
    if (reach[2] > 0) reach[2] = in_whole_vectors(radius[2]) * ((reach[2] + radius[2] - 1) / radius[2]);
  }

  std::int64_t flops;
  Shift radius{};  // of the widest sweep
  Shift reach{};   // of all of them, one after the other
  int arrays = 0;
  double bytes = 0;  // at a point
  bool scatters = false;
};

// The size of the fewest equal parts of at most some size.
int equal_part(int length, double most, int multiple = 1) {
  const auto parts = static_cast<int>(std::ceil(length / std::max<double>(most, multiple)));
  return ((length + parts - 1) / parts + multiple - 1) / multiple * multiple;
}

// How many rows to compute at once, if neighbours along that axis are shared.
int modelled_copies(const Demand& demand, int axis, const GridState& grid) {
  constexpr int light = 28, heavy = 100;  // flops
  if (demand.radius[axis] == 0) return 1;
  if (demand.scatters) return demand.radius[axis] > 1 ? 12 : 8;
  if (demand.flops > heavy) return 1;
  if (demand.radius[axis] == 1) return 2;
  if (demand.flops > light) return 3;
  const bool has_short_rows = grid.box.hi[2] * byte_size(grid.real) <= 400;
  return axis == 1 || (demand.radius[axis] >= 4 && has_short_rows) ? 8 : 4;
}

// Rows of different planes are best computed together: each load then goes through memory in order.
kernels::Unrolling modelled_unrolling(const Demand& demand, const GridState& grid, int registers) {
  constexpr int most_operations = 4200, least_points = 4096;  // for the sake of the compiler's time
  // Shuffles take turns with products, of which a wide dense stencil has more than it has loads.
  kernels::Unrolling unrolling{.shuffles = !demand.scatters || demand.radius[0] < 4};
  if (grid.box.volume() < least_points) return unrolling;
  const int axis = demand.radius[0] > 0 || demand.radius[1] == 0 ? 0 : 1;
  const auto affordable = static_cast<int>(most_operations / std::max<std::int64_t>(demand.flops, 1));
  const int copies = std::min((modelled_copies(demand, axis, grid) * registers + 31) / 32, affordable);
  unrolling.copies[axis] = std::clamp(copies, 1, grid.box.hi[axis]);
  if (demand.scatters && demand.radius[axis] == 0) unrolling.copies[2] = std::clamp(affordable, 1, max_vectors);
  return unrolling;
}

void tile_solid(Plan& plan, const Demand& demand, const GridState& grid) {
  Tiling& tiling = plan.tiling;
  const Shift &shape = grid.box.hi, &copies = plan.unrolling.copies;
  tiling.depth = deepest_skew;
  if (grid.box.volume() * demand.bytes < second_cache_bytes) return;
  tiling.block = {
      demand.reach[0] == 0 ? copies[0] : copies[0] * std::max(1, (demand.reach[0] >= 4 ? 12 : 4) / copies[0]), shape[1],
      equal_part(shape[2], 1024, widest_vector)};
  const double row_bytes = tiling.block[2] * demand.bytes;
  if (demand.reach[0] == 0 && demand.reach[2] == 0) {
    // Nothing passes between lines along the middle axis, so a few of them go through many steps in the nearest cache.
    tiling.block[2] =
        std::max(2 * widest_vector, static_cast<int>(first_cache_bytes / (shape[1] * demand.bytes)) & -widest_vector);
    if (demand.reach[1] == 0)
      tiling.block = {1, equal_part(shape[1], first_cache_bytes / row_bytes),
                      equal_part(shape[2], 1024, widest_vector)};
    return;
  }
  // A strip is twice as wide as its skew, and what it passes through in all its steps stays in the last cache.
  const double room = last_cache_bytes / std::min(tiling.threads, 2);
  const int skew = std::clamp(static_cast<int>(std::sqrt(room / row_bytes / 3)), 1, deepest_skew);
  tiling.depth = std::clamp((skew + 1) / std::max({demand.reach[0], demand.reach[1], 1}), 1, deepest_skew);
  const int rows = std::max(16, 2 * demand.radius[1]), fitting = static_cast<int>(second_cache_bytes / 12 / row_bytes);
  tiling.block[1] = equal_part(shape[1], std::max(rows, fitting), copies[1]);
  tiling.strip = std::max(1, 2 * skew / tiling.block[1]);
}

void tile_flat(Plan& plan, const Demand& demand, const GridState& grid) {
  Tiling& tiling = plan.tiling;
  tiling.depth = std::max(1, deepest_skew / std::max(demand.reach[0], 1));
  if (grid.box.volume() * demand.bytes < second_cache_bytes) return;
  const int planes = plan.unrolling.copies[0];
  tiling.block[0] = planes * std::max(1, 16 / planes);
  // Long rows keep the processor's prefetching going, which only pays if there is much to do for each value.
  const double row_bytes = grid.dimension() == 1 ? first_cache_bytes : demand.flops < 30 ? 16e3 : 80e3;
  tiling.block[2] = equal_part(grid.box.hi[2], row_bytes / demand.bytes, widest_vector);
}

// Threads take columns of blocks, and should get equally many of equal width.
void make_columns(Tiling& tiling, const Demand& demand, const GridState& grid) {
  const std::int64_t points = grid.box.volume() / world().size();
  const auto threads = static_cast<int>(std::min<std::int64_t>(tiling.threads, points / least_points_per_thread));
  if (threads < 2 || (demand.reach[0] == 0 && tiling.block[0] * 4 * threads <= grid.box.hi[0])) return;
  const int axis = grid.dimension() == 3 ? 1 : 2, multiple = axis == 1 ? 2 : widest_vector;
  const int length = grid.box.hi[axis] + (tiling.depth - 1) * demand.reach[axis];
  const int width = std::min(tiling.block[axis] * (axis == 1 ? tiling.strip : 1), grid.box.hi[axis]);
  const int columns = std::max(1, static_cast<int>(std::lround(1.0 * length / width / threads))) * threads;
  const int blocks = columns * (axis == 1 ? tiling.strip : 1);
  tiling.block[axis] = ((length + blocks - 1) / blocks + multiple - 1) / multiple * multiple;
}

// The rows that neighbours along the middle axis share should still be in the first cache when they are needed again.
void cut_rows(Plan& plan, const Demand& demand, const GridState& grid) {
  kernels::Unrolling& unrolling = plan.unrolling;
  const auto [planes, rows, vectors] = unrolling.copies;
  const int kept_rows = 2 * planes * demand.radius[1],
            new_rows = rows * (planes * demand.arrays + 2 * demand.radius[0]);
  const double room = first_cache_bytes / (demand.bytes / demand.arrays);
  const int length = std::min(grid.box.hi[2], plan.tiling.block[2]);
  if (demand.radius[1] == 0 || 1.0 * length * (kept_rows + new_rows) <= room) return;
  unrolling.piece = equal_part(length, std::max(room / (kept_rows + 2 * new_rows), 4.0 * widest_vector), widest_vector);
  unrolling.prefetch = true;  // the processor would take too long to notice such short rows
}

}  // namespace

void check(const Schedule& schedule, const GridState& grid) {
  check(schedule.device, grid);
  if (schedule.time_tile < 0 || schedule.time_tile > max_depth)
    fail("time_tile is from 1 to {}, not {}", max_depth, schedule.time_tile);
  if (schedule.strip < 0 || schedule.strip > max_block) fail("a strip cannot have {} blocks", schedule.strip);
  if (schedule.row_piece < 0 || schedule.row_piece > max_block) fail("row_piece cannot be {}", schedule.row_piece);
  for (const int length : schedule.block.empty() ? Shift{} : grid.inner(schedule.block, 0)) {
    if (length < 0) fail("a block cannot be {} points long", length);
  }
  const Shift copies = schedule.unroll.empty() ? Shift{1, 1, 1} : grid.inner(schedule.unroll, 1);
  if (std::ranges::min(copies) < 1 || std::ranges::max(copies) > max_copies || copies[2] > max_vectors ||
      Box{{}, copies}.volume() > max_copies) {
    fail("unroll is at least 1 along each axis, at most {} along the last, and at most {} in all", max_vectors,
         max_copies);
  }
}

Plan overridden(Plan plan, const Schedule& schedule, const GridState& grid) {
  if (plan.is_for_device()) return overridden(plan, schedule.device, grid);
  Tiling& tiling = plan.tiling;
  if (schedule.time_tile != 0) tiling.depth = schedule.time_tile;
  if (schedule.strip != 0) tiling.strip = schedule.strip;
  for (int axis = 0; axis < std::ssize(schedule.block); ++axis) {
    if (schedule.block[axis] != 0) tiling.block[grid.inner_axis(axis)] = std::min(schedule.block[axis], max_block);
  }
  tiling.block[2] = in_whole_vectors(tiling.block[2]);
  if (schedule.balance != Balance::automatic) tiling.is_dynamic = schedule.balance == Balance::dynamic;
  if (!schedule.unroll.empty()) plan.unrolling.copies = grid.inner(schedule.unroll, 1);
  plan.unrolling.shuffles = schedule.shuffles.value_or(plan.unrolling.shuffles);
  plan.unrolling.prefetch = schedule.prefetch.value_or(plan.unrolling.prefetch);
  if (schedule.row_piece != 0) plan.unrolling.piece = schedule.row_piece;
  plan.unrolling.piece = in_whole_vectors(plan.unrolling.piece);
  return plan;
}

Schedule schedule_of(const Plan& plan, const GridState& grid) {
  if (plan.is_for_device()) return {.time_tile = plan.tiling.depth, .device = device_schedule_of(plan, grid)};
  return {plan.tiling.depth,       grid.outer(plan.tiling.block),
          plan.tiling.strip,       grid.outer(plan.unrolling.copies),
          plan.unrolling.shuffles, plan.unrolling.prefetch,
          plan.unrolling.piece,    plan.tiling.is_dynamic ? Balance::dynamic : Balance::fixed};
}

Resources common_resources() {
  if (const gpu::Device* device = op2::current_device())
    return {.block_threads = world().min(device->limits().threads),
            .shared_bytes = world().min(device->limits().shared_bytes)};
  return {world().min(threading().threads), world().min(kernels::vector_registers(kernels::host_target()))};
}

Plan modelled_plan(const Program& program, const OperatorOptions& options, Optimisation level,
                   const Resources& resources) {
  if (resources.block_threads > 0)
    return modelled_device_plan(program, options, level, {resources.block_threads, resources.shared_bytes});
  const Schedule& schedule = options.schedule;
  const GridState& grid = program.grid.state();
  const Demand demand(program);
  Plan plan{{.block = grid.box.hi, .is_dynamic = program.flops >= dynamic_flops, .threads = resources.threads}, {}};
  if (level != Optimisation::noop) {
    plan.unrolling = modelled_unrolling(demand, grid, resources.registers);
    plan = overridden(plan, schedule, grid);
    grid.dimension() == 3 ? tile_solid(plan, demand, grid) : tile_flat(plan, demand, grid);
    if (!program.has_time()) plan.tiling.depth = 1;
    // What depends on other ranks is not tiled, and grows with the depth.
    const int share = grid.options.shape[0] / world().size(), reach = demand.reach[grid.split_axis()];
    if (world().size() > 1 && reach > 0) plan.tiling.depth = std::clamp(share / (4 * reach), 1, plan.tiling.depth);
    plan = overridden(plan, schedule, grid);
  }
  make_columns(plan.tiling, demand, grid);
  plan = overridden(plan, schedule, grid);
  if (level != Optimisation::noop && grid.dimension() == 3) cut_rows(plan, demand, grid);
  return overridden(plan, schedule, grid);
}

}  // namespace weft::stencils

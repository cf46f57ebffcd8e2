#include <weft/op2/offload/block_binder.hpp>

#include <weft/op2/ir_kernel_state.hpp>
#include <weft/op2/sparsity_state.hpp>

#include <bit>
#include <numeric>

namespace weft::op2 {
namespace {

// So much is staged at most that a block can still have this many elements, whatever they reach.
constexpr int least_staging_block = 32;
// A thread moves a row that fills a part of one sector of memory as well as its block could.
constexpr int memory_sector_bytes = 32;
// Wider rows would leave too few threads running.
constexpr int max_seat_bytes = 512;

bool is_same_route(const Arg* a, const Arg* b) { return a->map == b->map && a->entry == b->entry; }

class BlockBinder {
 public:
  BlockBinder(const Call& call, const kernels::BlockKernel& kernel, bool atomics) : loop_(call.loop), kernel_(kernel) {
    for (int k = 0; k < std::ssize(loop_.args); ++k) join(k, call.kernel->state().optimised.parameters[k]);
    for (Data& data : data_) {
      const bool is_shared = data.is_mapped && data.changes && !data.is_interleaved;
      data.is_atomic = is_shared && atomics && data.first->access == Access::inc;
      data.conflicts = is_shared && !data.is_atomic;
    }
    // Without a barrier to wait for anyway, the caches serve what is read through maps as well as staging would.
    if (std::ranges::any_of(data_, &Data::conflicts)) stage_targets();
    stage_own_rows();
    for (Data& data : data_) {
      if (data.is_mapped) data.reach = reach_for(data);
    }
  }

  BoundBlocks bind(gpu::Device& device) && {
    const BlockTables& tables = block_tables(device, loop_, routes_, request());
    kernels::BlockBindings bindings{.elements = tables.block_size};
    for (const Data& data : data_) {
      const bool is_distinct = !data.repeats_a_route && (!data.conflicts || tables.reaches[*data.reach].is_distinct);
      bindings.arrays.push_back({pointer(nullptr), data.first->matrix ? 1 : data.first->storage->dim(),
                                 data.first->is_global(), data.reach, data.is_atomic, is_distinct,
                                 data.is_staged && !data.is_mapped});
    }
    for (std::size_t r = 0; r < routes_.size(); ++r) {
      const BlockTables::Reach& reach = tables.reaches[r];
      bindings.reaches.push_back({columns_before(routes_[r].args, routes_[r].args.size()), pointer(&reach.targets),
                                  reach.room, reach.places ? pointer(&*reach.places) : 0});
    }
    bindings.parameters = parameters_;
    for (std::size_t k = 0, next = 0; k < loop_.args.size(); ++k) {
      if (!loop_.args[k].matrix) continue;
      const BlockTables::Matrix& matrix = tables.matrices[next++];
      bindings.parameters[k].matrix = matrix_binding(loop_.args[k], matrix);
      bindings.arrays[parameters_[k].array].has_distinct_targets &= matrix.is_distinct;
    }
    if (tables.members) bindings.members = pointer(&*tables.members);
    if (tables.turns) bindings.turns = {pointer(&*tables.turns), pointer(&*tables.turn_counts)};
    bindings.scratch = pointer(nullptr);
    return {std::move(bindings), &tables, std::move(pointers_)};
  }

 private:
  // A Dat, a matrix, a Global that is read, or one reduction into a Global.
  struct Data {
    const Arg* first;
    std::vector<const Arg*> routes{};
    bool is_mapped = false, changes = false, is_interleaved = false, repeats_a_route = false, is_mostly_used = false;
    bool is_atomic = false, conflicts = false, is_staged = false;
    std::optional<int> reach{};
  };

  static int columns_before(const std::vector<const Arg*>& routes, std::size_t route) {
    return std::accumulate(routes.begin(), routes.begin() + route, 0,
                           [](int sum, const Arg* arg) { return sum + arg->reach(); });
  }

  void join(int argument, const kernels::Parameter& parameter) {
    const Arg& arg = loop_.args[argument];
    auto data = std::ranges::find(data_, arg.identity(), [](const Data& known) { return known.first->identity(); });
    if (data == data_.end() || (arg.is_global() && arg.changes())) data = data_.insert(data_.end(), {&arg});
    const std::size_t route =
        std::ranges::find_if(data->routes, [&](const Arg* other) { return is_same_route(other, &arg); }) -
        data->routes.begin();
    data->repeats_a_route |= route < data->routes.size() && data->changes && arg.changes();
    if (route == data->routes.size()) data->routes.push_back(&arg);
    data->is_mapped |= arg.map.has_value();
    data->changes |= arg.changes();
    data->is_mostly_used |= kernel_.uses_most_of(argument);
    data->is_interleaved |= parameter.is_interleaved;
    parameters_.push_back({static_cast<int>(data - data_.begin()), columns_before(data->routes, route)});
  }

  // Reductions gain most, since elements take turns at them. What is written needs no copy, and rw must not have one.
  void stage_targets() {
    for (const bool is_reduced : {true, false}) {
      for (Data& data : data_) {
        const Arg& arg = *data.first;
        if (!data.is_mapped || arg.matrix || data.is_interleaved || data.is_atomic) continue;
        if (is_reduced ? reduces(arg.access) : !data.changes)
          stage(data, columns_before(data.routes, data.routes.size()));
      }
    }
  }

  void stage_own_rows() {
    for (Data& data : data_) {
      if (data.is_mapped || data.first->is_global() || !data.is_mostly_used) continue;
      const auto bytes = static_cast<int>(data.first->storage->element_bytes());
      if ((std::has_single_bit<unsigned>(bytes) && bytes <= memory_sector_bytes) ||
          seat_bytes_ + bytes > max_seat_bytes)
        continue;
      stage(data, 1);
      if (data.is_staged) seat_bytes_ += bytes;
    }
  }

  void stage(Data& data, std::int64_t columns) {
    const std::int64_t bytes =
        (least_staging_block * columns + kernels::staging_margin) * data.first->storage->element_bytes();
    data.is_staged = columns > 0 && bytes <= bytes_left_;
    if (data.is_staged) bytes_left_ -= bytes;
  }

  int reach_for(const Data& data) {
    auto routes = std::ranges::find_if(routes_, [&](const Routes& known) {
      return (known.staged_bytes > 0) == data.is_staged && std::ranges::equal(known.args, data.routes, is_same_route);
    });
    if (routes == routes_.end()) routes = routes_.insert(routes_.end(), {data.routes});
    routes->staged_bytes += data.is_staged ? static_cast<int>(data.first->storage->element_bytes()) : 0;
    routes->conflicts |= data.conflicts;
    return static_cast<int>(routes - routes_.begin());
  }

  tiling::BlockRequest request() const {
    tiling::BlockRequest request{loop_.elements.size(), kernel_.elements(), kernel_.staging_bytes()};
    request.seat_bytes = seat_bytes_;
    request.margin = kernels::staging_margin;
    for (const Data& data : data_) {
      if (data.is_interleaved || (!data.is_mapped && !data.first->is_global()))
        request.direct_bytes += static_cast<int>(data.first->storage->element_bytes());
      // Teams gather all at once, before any of them has had its turn.
      if (kernel_.has_teams() && data.conflicts && data.first->access == Access::rw) request.block_size = 1;
    }
    return request;
  }

  int pointer(const gpu::Memory* memory) {
    pointers_.push_back(memory);
    return static_cast<int>(pointers_.size()) - 1;
  }

  kernels::BlockMatrix matrix_binding(const Arg& arg, const BlockTables::Matrix& tables) {
    const Mat& matrix = *arg.matrix;
    return {pointer(&tables.row_starts), pointer(&tables.row_lengths),
            pointer(&tables.offsets),    matrix.sparsity().state().local.offset_bytes,
            arg.columns->arity(),        matrix.row_dim(),
            matrix.column_dim(),         matrix.format()};
  }

  const Loop& loop_;
  const kernels::BlockKernel& kernel_;
  std::int64_t bytes_left_ = kernel_.staging_bytes();
  int seat_bytes_ = 0;
  std::vector<Data> data_;
  std::vector<Routes> routes_;
  std::vector<kernels::BlockParameter> parameters_;
  std::vector<const gpu::Memory*> pointers_;
};

}  // namespace

BoundBlocks bind_blocks(gpu::Device& device, const Call& call, const kernels::BlockKernel& kernel, bool atomics) {
  return BlockBinder(call, kernel, atomics).bind(device);
}

}  // namespace weft::op2

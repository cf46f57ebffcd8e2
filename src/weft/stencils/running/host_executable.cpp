#include <weft/stencils/running/host_executable.hpp>

namespace weft::stencils {
namespace {

namespace sweep_pointer = kernels::sweep_pointer;

void call(kernels::RangeFunction function, Box box, std::span<void*> pointers) {
  if (box.empty()) return;
  pointers[sweep_pointer::box] = &box;
  function(box.lo[0], box.hi[0], pointers.data(), nullptr);
}

}  // namespace

HostExecutable::HostExecutable(std::shared_ptr<const Program> program, Temporaries temporaries, const Plan& plan)
    : Executable(std::move(program), plan, nullptr), rotates_(temporaries == Temporaries::rotating) {
  lay_out();
  source_ = emit();
  library_.emplace(source_, kernels::host_target());
  for (std::size_t k = 0; k < stages_.size(); ++k) {
    stages_[k].function = library_->function(stage_name(k));
    for (Temporary& temporary : stages_[k].temporaries)
      temporary.function = library_->function(array_name(temporary.array));
  }
  invariants_.reserve(program_->invariants.size());
  for (const Invariant& invariant : program_->invariants) {
    const int array = invariant.assignment.array;
    invariants_.push_back(program_->arrays[array].axes == kernels::all_axes ? library_->function(array_name(array))
                                                                            : nullptr);
  }
}

void HostExecutable::lay_out() {
  const GridState& grid = program_->grid.state();
  const bool is_solid = grid.dimension() == 3;
  const int planes = rotates_ && is_solid ? 2 : 16;
  largest_block_ = kernels::smaller(grid.box.hi, {planes, 48, is_solid ? 512 : 1024});
  for (int axis = 0; axis < 2; ++axis)
    largest_block_[axis] +=
        (unrolling_.copies[axis] - largest_block_[axis] % unrolling_.copies[axis]) % unrolling_.copies[axis];
  largest_block_[2] = in_whole_vectors(largest_block_[2]);

  for (const Stage& stage : program_->stages) {
    CompiledStage& compiled = stages_.emplace_back();
    kernels::Footprints reads = kernels::footprints(stage.sweep);
    std::size_t bytes = 0;
    for (const kernels::Assignment& temporary : stage.sweep.temporaries) {
      const Box hull = kernels::hull_of(reads[temporary.array]);
      const Shift extents = kernels::plus(Box{{}, largest_block_}.swept(hull).extents(), {0, 0, widest_vector});
      kernels::ArrayLayout& layout = arrays_.layouts[temporary.array] = padded_layout(extents, grid.real);
      layout.planes = rotates_ ? extents[0] : 0;
      const std::size_t margin = kernels::row_overrun * byte_size(grid.real);
      compiled.temporaries.push_back({temporary.array, kernels::cover(reads[temporary.array]), hull, bytes + margin});
      bytes += extents[0] * layout.strides[0] * byte_size(grid.real) + 2 * margin;
    }
    scratch_bytes_ = std::max(scratch_bytes_, bytes);
  }
}

std::string HostExecutable::emit() const {
  const kernels::Target& target = kernels::host_target();
  const GridState& grid = program_->grid.state();
  std::string source = kernels::emit_sweep_prelude(target, grid.real);
  for (const auto& [assignment, shifts] : program_->invariants) {
    if (program_->arrays[assignment.array].axes != kernels::all_axes) continue;
    source += kernels::emit_sweep(array_name(assignment.array), {{assignment}}, arrays_, {}, target);
  }
  for (std::size_t k = 0; k < stages_.size(); ++k) {
    const Stage& stage = program_->stages[k];
    if (stage.series) {
      source += kernels::emit_corners(stage_name(k), corner_kernel(stage), arrays_, grid.box.hi[1]);
      continue;
    }
    // A boundary is not worth the compiler's time.
    const kernels::Unrolling unrolling = program_->is_bulk(stage) ? unrolling_ : kernels::Unrolling{};
    for (const kernels::Assignment& temporary : stage.sweep.temporaries) {
      source += kernels::emit_sweep(array_name(temporary.array), {{temporary}, {}, stage.sweep.scatters}, arrays_,
                                    unrolling, target);
    }
    source += kernels::emit_sweep(stage_name(k), stage.sweep, arrays_, unrolling, target);
  }
  return source;
}

void HostExecutable::run_invariant(std::size_t invariant, const Box& box, std::span<void*> pointers) const {
  call(invariants_[invariant], box, pointers);
}

void HostExecutable::run_stage(std::size_t stage, const Box& box, std::span<void*> pointers, std::byte* scratch) const {
  const CompiledStage& compiled = stages_[stage];
  if (compiled.temporaries.empty()) return call(compiled.function, box, pointers);
  Shift step = largest_block_;
  if (rotates_) step[0] = box.extents()[0];
  for (Shift lo = box.lo; lo[0] < box.hi[0]; lo[0] += step[0]) {
    for (lo[1] = box.lo[1]; lo[1] < box.hi[1]; lo[1] += step[1]) {
      for (lo[2] = box.lo[2] & -widest_vector; lo[2] < box.hi[2]; lo[2] += step[2]) {
        run_block(compiled, box & Box{lo, kernels::plus(lo, step)}, pointers, scratch);
      }
    }
  }
}

void HostExecutable::run_block(const CompiledStage& stage, const Box& block, std::span<void*> pointers,
                               std::byte* scratch) const {
  std::vector<Boxes> regions;
  regions.reserve(stage.temporaries.size());
  int depth = 0;
  for (const Temporary& temporary : stage.temporaries) {
    Shift first = block.swept(temporary.hull).lo;
    first = {rotates_ ? 0 : first[0], first[1], first[2] & -widest_vector};
    const auto offset =
        arrays_.layouts[temporary.array].offset(first) * static_cast<std::int64_t>(byte_size(arrays_.real));
    pointers[sweep_pointer::first_array + temporary.array] = scratch + temporary.start - offset;
    regions.push_back(Boxes(block).swept(temporary.uses));
    depth = std::max(depth, temporary.hull.extents()[0] - 1);
  }
  // Each temporary runs as far ahead of the stores as it is read.
  const int planes = rotates_ ? largest_block_[0] : block.extents()[0] + depth;
  for (int x = block.lo[0] - (rotates_ ? (depth + planes - 1) / planes * planes : depth); x < block.hi[0];
       x += planes) {
    for (std::size_t k = 0; k < regions.size(); ++k) {
      const int ahead = x + stage.temporaries[k].hull.hi[0] - 1;
      for (const Box& part : regions[k])
        call(stage.temporaries[k].function, part.slice(0, ahead, ahead + planes), pointers);
    }
    call(stage.function, block.slice(0, x, x + planes), pointers);
  }
}

}  // namespace weft::stencils

#include <weft/stencils/running/workspace.hpp>

#include <bit>

namespace weft::stencils {

Workspace::Workspace(const Program& program)
    : faults(program.arrays.size()),
      levels_(program.arrays.size()),
      lines_(program.arrays.size()),
      lifted_for_(program.invariants.size()) {
  const GridState& grid = program.grid.state();
  for (std::size_t array = 0; array < program.arrays.size(); ++array) {
    const Argument& argument = program.arguments[array];
    const kernels::Axes axes = program.arrays[array].axes;
    if (axes == kernels::all_axes &&
        (argument.kind == Argument::Kind::invariant || argument.kind == Argument::Kind::grid_temporary)) {
      levels_[array].emplace(grid, "temporary");
    }
    if (!std::has_single_bit(axes)) continue;
    const int along = std::countr_zero(axes);
    Line& line = lines_[array];
    line.origin = in_whole_vectors(grid.halo[along] + kernels::row_overrun);
    line.values.resize(grid.box.hi[along] + 2 * line.origin);
    line.rounded = Buffer(line.values.size() * byte_size(grid.real));
    if (!argument.is(Symbol::Kind::coordinate)) continue;
    Shift point{};
    point[along] = -line.origin;
    for (double& value : line.values) {
      value = grid.position(point, {})[argument.axis];
      ++point[along];
    }
    round(line, grid.real);
  }
}

void Workspace::round(Line& line, ScalarType real) {
  kernels::visit(real, [&]<class T>(T) {
    std::ranges::transform(line.values, line.rounded.data<T>(), [](double value) { return static_cast<T>(value); });
  });
}

std::vector<void*> Workspace::steady_pointers(const Program& program, Inputs& inputs) {
  std::vector<void*> pointers(kernels::sweep_pointer::first_array + program.arrays.size());
  pointers[kernels::sweep_pointer::faults] = faults.data();
  for (std::size_t array = 0; array < program.arrays.size(); ++array) {
    const Argument& argument = program.arguments[array];
    void*& pointer = pointers[kernels::sweep_pointer::first_array + array];
    if (levels_[array]) {
      pointer = levels_[array]->address({});
    } else if (!lines_[array].values.empty()) {
      pointer = lines_[array].rounded.data() + lines_[array].origin * byte_size(program.grid.state().real);
    } else if (argument.field >= 0 && !program.fields[argument.field].advances) {
      pointer = inputs.rings[argument.field][argument.age].address({});
    } else {
      pointer = &inputs.constants[array];
    }
  }
  return pointers;
}

// Lines are short, so the interpreter is quicker than the compiler would be.
void Workspace::lift_line(const Program& program, const Invariant& invariant, const Inputs& inputs) {
  std::vector<kernels::PlainArray> arrays;
  std::vector<std::vector<double>> values;
  for (std::size_t array = 0; array < lines_.size(); ++array) {
    const bool is_line = !lines_[array].values.empty();
    arrays.push_back(
        {is_line ? kernels::line_layout(program.arrays[array].axes) : kernels::ArrayLayout{}, lines_[array].origin});
    values.push_back(is_line ? lines_[array].values : std::vector{inputs.constants[array]});
  }
  const int array = invariant.assignment.array;
  const Box all = program.grid.state().box.swept(invariant.shifts);
  Box line = Box::at({});
  const int along = std::countr_zero(program.arrays[array].axes);
  line.lo[along] = all.lo[along];
  line.hi[along] = all.hi[along];
  kernels::interpret({&invariant.assignment, 1}, line, arrays, values);
  lines_[array].values = std::move(values[array]);
  round(lines_[array], program.grid.state().real);
}

void Workspace::lift(const Executable& executable, Inputs& inputs, const Tiling& tiling) {
  const Program& program = executable.program();
  std::vector<std::vector<void*>> pointers(tiling.threads, steady_pointers(program, inputs));
  for (std::size_t k = 0; k < program.invariants.size(); ++k) {
    const Invariant& invariant = program.invariants[k];
    std::string state;
    for (const auto& [array, shifts] : kernels::footprints({&invariant.assignment.value, 1}))
      state += inputs.states[array];
    if (std::exchange(lifted_for_[k], state) == state) continue;
    if (!levels_[invariant.assignment.array]) {
      lift_line(program, invariant, inputs);
      continue;
    }
    // Each rank computes its halo of these itself.
    const Front front{program.grid.state().owned().swept(invariant.shifts)};
    run_wavefront({&front, 1}, tiling, [&](std::size_t, const Box& part, int thread) {
      executable.run_invariant(k, part, pointers[thread]);
    });
  }
}

}  // namespace weft::stencils

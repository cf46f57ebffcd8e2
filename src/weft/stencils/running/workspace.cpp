#include <weft/stencils/running/workspace.hpp>

#include <weft/stencils/running/runner.hpp>

#include <bit>

namespace weft::stencils {

Workspace::Workspace(const Program& program)
    : levels_(program.arrays.size()), lines_(program.arrays.size()), lifted_for_(program.invariants.size()) {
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
  line.device_copy.reset();
}

const gpu::Memory& Workspace::line_on(gpu::Device& device, int array) {
  Line& line = lines_[array];
  if (!line.device_copy)
    line.device_copy.emplace(device, line.rounded.bytes()).upload({line.rounded.data(), line.rounded.bytes()});
  return *line.device_copy;
}

const DeviceCorners& Workspace::corners_on(gpu::Device& device, const Program& program, std::size_t stage) {
  if (!corners_.contains(stage))
    corners_.emplace(stage, DeviceCorners::of(program.stages[stage], program.grid.state(), device));
  return corners_.at(stage);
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

void Workspace::lift(const Program& program, const Inputs& inputs, Runner& runner) {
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
    runner.run_invariant(k, program.grid.state().owned().swept(invariant.shifts));
  }
}

}  // namespace weft::stencils

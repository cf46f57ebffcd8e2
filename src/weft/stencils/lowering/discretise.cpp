#include <weft/stencils/lowering/program.hpp>

#include <weft/base/fail.hpp>
#include <weft/stencils/lowering/discretiser.hpp>

#include <numeric>

namespace weft::stencils {
namespace {

const Field& target_of(const Eq& equation) {
  const auto symbol = Symbol::of(equation.lhs.node());
  if (!symbol || !symbol->field) {
    fail(
        "the left side of an operator's equation must be a function or a time level, such as u.forward(); solve() "
        "gives that form");
  }
  return *symbol->field;
}

int direction_of(const std::vector<Eq>& equations) {
  int direction = 0;
  for (const Eq& equation : equations) {
    if (equation.kind == Eq::Kind::interpolation || !equation.takes_step) continue;
    const std::string& name = target_of(equation).name;
    const auto ahead = static_cast<int>(equation.lhs.node()->number);
    if (std::abs(ahead) > 1)
      fail("an equation sets '{}' {} steps away, but can only set its next level", name, std::abs(ahead));
    if (ahead * direction < 0)
      fail("one operator cannot step both forward and backward in time, as it would for '{}'", name);
    if (ahead != 0) direction = ahead;
  }
  return direction < 0 ? -1 : 1;
}

void place_corners(Stage& stage, const GridState& grid, const Shift& staggering) {
  std::vector<std::pair<Shift, kernels::Corner>> own;
  Box hull;
  const Box owned = grid.owned();
  for (int point = 0; const Point& position : stage.series->coordinates) {
    for (const auto& [corner, weight] : corners_of(grid, position, staggering)) {
      hull = hull | Box::at(corner);
      if (!(owned & Box::at(corner)).empty()) own.push_back({corner, {corner[1], corner[2], point, weight}});
    }
    ++point;
  }
  std::ranges::stable_sort(own, {}, [](const auto& entry) { return entry.first; });
  stage.region = hull;
  std::vector<std::int32_t>& rows = stage.corners.rows;
  rows.resize(static_cast<std::size_t>(grid.box.hi[0]) * grid.box.hi[1] + 1);
  stage.corners.corners.reserve(own.size());
  for (const auto& [position, corner] : own) {
    ++rows[static_cast<std::size_t>(position[0]) * grid.box.hi[1] + position[1] + 1];
    stage.corners.corners.push_back(corner);
  }
  std::partial_sum(rows.begin(), rows.end(), rows.begin());
}

// The value of a stage at corners still lacks their weight.
Stage stage_of(const Eq& equation, const GridState& grid, Discretiser& discretiser) {
  const Node& value = equation.rhs.node();
  for (const Node& node : kernels::post_order({&value, 1})) {
    const auto symbol = Symbol::of(node);
    if (symbol && symbol->series && (symbol->series != equation.series || equation.kind != Eq::Kind::injection)) {
      fail("'{}' has values at its own points only, so it can only be used in its own inject()", symbol->series->name);
    }
  }
  Shift staggering{};
  int array = -1;
  if (equation.kind != Eq::Kind::interpolation) {
    staggering = target_of(equation).staggering;
    array = discretiser.array_of(equation.lhs.node());
  } else if (const auto field = leading_field(value)) {
    staggering = field->staggering;
  }
  Stage stage{equation.subdomain ? equation.subdomain->boxes() : grid.box,
              {{{array, discretiser.at(value, staggering)}}},
              equation.series};
  if (stage.series) place_corners(stage, grid, staggering);
  return stage;
}

Argument argument_of(const Node& node, Program& program) {
  Argument argument{Argument::Kind::symbol, Symbol::of(node)};
  if (!argument.symbol->field) {
    argument.axis = static_cast<int>(node->number);
    return argument;
  }
  const auto known = std::ranges::find(program.fields, argument.symbol->field, &FieldUse::field);
  argument.field = static_cast<int>(known - program.fields.begin());
  argument.age = -program.direction * static_cast<int>(node->number);
  if (known == program.fields.end()) program.fields.push_back({argument.symbol->field});
  return argument;
}

void check_age(const Argument& argument, const FieldUse& use) {
  const Field& field = *use.field;
  if (argument.age < (use.advances ? -1 : 0))
    fail("an equation reads a later time level of '{}' than any that the operator sets", field.name);
  if (argument.age >= std::max(field.time_order, 1)) {
    fail("an equation reads '{}' {} steps in the past, which needs a time order of {}, not {}", field.name,
         argument.age, argument.age + 1, field.time_order);
  }
}

}  // namespace

bool Program::uses(Symbol::Kind kind) const {
  return std::ranges::any_of(arguments, [&](const Argument& argument) { return argument.is(kind); });
}

bool Program::has_time() const {
  return std::ranges::any_of(fields, &FieldUse::advances) ||
         std::ranges::any_of(stages, [](const Stage& stage) { return stage.series != nullptr; });
}

bool Program::is_bulk(const Stage& stage) const {
  return !stage.series && stage.region.volume() * 8 >= grid.state().box.volume() && stage.steps == Stage::all_steps;
}

Program discretise(const std::vector<Eq>& equations) {
  std::optional<Grid> grid;
  for (const Eq& equation : equations) grid = common_grid(grid, equation.lhs.grid());
  const int direction = direction_of(equations);
  if (!grid) fail("an operator needs at least one equation");

  Program program{*grid, direction};
  Discretiser discretiser(*grid);
  program.stages.reserve(equations.size());
  for (const Eq& equation : equations) program.stages.push_back(stage_of(equation, grid->state(), discretiser));
  // Stages that keep points, or work in place, need the other levels of what is set.
  for (const Eq& equation : equations) {
    if (equation.kind == Eq::Kind::interpolation || !equation.takes_step || equation.lhs.node()->number == 0) continue;
    for (const int age : {0, target_of(equation).time_order - 1}) {
      discretiser.array_of(kernels::symbol(equation.lhs.node()->referent, -direction * age));
    }
  }
  program.arrays = discretiser.arrays;
  for (const Node& symbol : discretiser.symbols) program.arguments.push_back(argument_of(symbol, program));
  program.weight = static_cast<int>(program.arrays.size());
  program.arrays.push_back({.axes = 0});
  program.arguments.push_back({Argument::Kind::weight});

  for (Stage& stage : program.stages) {
    auto& [array, value] = stage.sweep.stores[0];
    if (stage.series) value = kernels::neighbour(program.weight) * value;
    for (const auto& [read, shifts] : kernels::footprints(stage.sweep)) {
      Shift& reach = program.arguments[read].reach;
      reach = kernels::larger(reach, kernels::hull_of(shifts).reach());
      program.halo = kernels::larger(program.halo, reach);
    }
    if (stage.samples()) {
      const auto shares_series = [&](const Stage& other) { return other.series == stage.series; };
      if (std::ranges::count_if(program.stages, shares_series) == 1) continue;
      fail("an operator that records '{}' cannot also inject it, or record it again", stage.series->name);
    }
    FieldUse& use = program.fields[program.arguments[array].field];
    use.is_written = true;
    use.advances = use.advances || program.arguments[array].age < 0;
    if (!stage.series) continue;
    if (kernels::footprints(stage.sweep).contains(array))
      fail("what is injected into '{}' cannot depend on that level itself", use.field->name);
    value = kernels::neighbour(array) + value;
  }
  const bool has_time = program.has_time();
  for (std::size_t k = 0; k < program.arguments.size(); ++k) {
    const Argument& argument = program.arguments[k];
    if (argument.field < 0) continue;
    check_age(argument, program.fields[argument.field]);
    program.arrays[k].is_steady = has_time && !program.fields[argument.field].is_written;
  }
  return program;
}

}  // namespace weft::stencils

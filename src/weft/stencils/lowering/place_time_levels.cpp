#include <weft/stencils/lowering/program.hpp>

#include <weft/base/fail.hpp>

namespace weft::stencils {
namespace {

// The points of an array that a stage reads, from other points only or from all.
Boxes points_read(const Stage& stage, int array, bool from_others) {
  std::set<Shift> shifts = kernels::footprints(stage.sweep)[array];
  if (from_others) shifts.erase(Shift{});
  Boxes points;
  // Many shifts would cut the region into very many boxes. Their cover reaches no further along any axis.
  if (shifts.size() > 8) return stage.region.swept(kernels::cover(shifts));
  for (const Shift& shift : shifts) {
    for (const Box& box : stage.region) points.add(box.swept(Box::at(shift)));
  }
  return points;
}

bool reads_own_results(const Stage& stage, int array) { return points_read(stage, array, true).meets(stage.region); }

int array_of_level(const Program& program, int field, int age) {
  const auto is_it = [&](const Argument& argument) { return argument.field == field && argument.age == age; };
  return static_cast<int>(std::ranges::find_if(program.arguments, is_it) - program.arguments.begin());
}

bool assigns(const Stage& stage, int array) { return !stage.series && stage.sweep.stores[0].array == array; }

// Such a stage would get the present level instead. One that changes the next level, and also reads points that are
// set, is a source or a boundary condition, whose corners wait for the next one.
bool reads_too_early(const Program& program, int next) {
  Boxes set;
  for (auto stage = program.stages.begin(); stage != program.stages.end(); ++stage) {
    Boxes read = points_read(*stage, next, false);
    const bool amends = stage->sweep.stores[0].array == next && read.meets(set);
    read.remove(set);
    const auto sets_them = [&](const Stage& later) { return assigns(later, next) && later.region.meets(read); };
    if (!amends && std::any_of(stage, program.stages.end(), sets_them)) return true;
    if (!assigns(*stage, next)) continue;
    for (const Box& box : stage->region) set.add(box);
  }
  return false;
}

// Those of the next level that no equation has set by the time it is read, or at all.
Boxes points_left_unset(const Program& program, int next) {
  Boxes unset = program.grid.state().box, needed;
  for (const Stage& stage : program.stages) {
    for (const Box& read : points_read(stage, next, false)) {
      for (const Box& box : unset) needed.add(box & read);
    }
    if (assigns(stage, next)) unset.remove(stage.region);
  }
  for (const Box& box : needed) unset.add(box);
  return unset;
}

bool can_overwrite(const Program& program, int next, int oldest) {
  Boxes overwritten;
  for (const Stage& stage : program.stages) {
    const bool sets_next = stage.sweep.stores[0].array == next;
    if (stage.sweep.stores[0].array == oldest || points_read(stage, oldest, false).meets(overwritten)) return false;
    // Several corners may be one point, so a loop over them reads what it has written.
    if (sets_next && (stage.series ? !points_read(stage, oldest, false).empty() : reads_own_results(stage, oldest)))
      return false;
    if (!sets_next) continue;
    for (const Box& box : stage.region) overwritten.add(box);
  }
  return true;
}

void place_levels_of(Program& program, int field) {
  FieldUse& use = program.fields[field];
  const int next = array_of_level(program, field, -1), present = array_of_level(program, field, 0);
  const int oldest = array_of_level(program, field, use.field->time_order - 1);
  if (reads_too_early(program, next)) {
    fail(
        "an equation uses the next level of '{}' before it is set. Put the equation that sets it first; if that is "
        "the same one, as with dt() on its right side, use solve()",
        use.field->name);
  }

  const Boxes kept = points_left_unset(program, next);
  const bool kept_points_change = std::ranges::any_of(program.stages, [&](const Stage& stage) {
    return !stage.samples() && program.arguments[stage.sweep.stores[0].array].field == field &&
           stage.region.meets(kept);
  });
  if (!kept.empty()) program.stages.insert(program.stages.begin(), {kept, {{{next, kernels::neighbour(present)}}}});

  use.needs_spare = !can_overwrite(program, next, oldest);
  // Once all levels agree there, they stay so.
  if (!kept.empty() && !kept_points_change) program.stages[0].steps = use.field->time_order - (use.needs_spare ? 0 : 1);
  if (use.needs_spare) return;
  for (Stage& stage : program.stages) {
    if (stage.sweep.stores[0].array == next) stage.sweep.stores[0].array = oldest;
    stage.sweep.set_values(kernels::replace_loads(stage.sweep.values(), [&](const Node& load) {
      return load->number == next ? kernels::neighbour(oldest, kernels::shift_of(load)) : load;
    }));
  }
}

}  // namespace

void place_time_levels(Program& program) {
  for (const Stage& stage : program.stages) {
    const int array = stage.sweep.stores[0].array;
    if (stage.series || !reads_own_results(stage, array)) continue;
    fail(
        "an equation sets '{}' at points that it also reads as neighbours, so its result would depend on their order; "
        "set another function or time level",
        program.fields[program.arguments[array].field].field->name);
  }
  for (int field = 0; field < std::ssize(program.fields); ++field) {
    if (program.fields[field].advances) place_levels_of(program, field);
  }
  std::erase_if(program.stages,
                [](const Stage& stage) { return !stage.series && (stage.region.empty() || stage.steps == 0); });
}

}  // namespace weft::stencils

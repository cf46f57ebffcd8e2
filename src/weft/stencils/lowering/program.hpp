#pragma once

#include <weft/kernels/emit/sweeps.hpp>
#include <weft/stencils/data/field.hpp>
#include <weft/stencils/data/series.hpp>
#include <weft/stencils/equation.hpp>
#include <weft/stencils/language/symbol.hpp>
#include <weft/stencils/options.hpp>

#include <limits>

namespace weft::stencils {

/// What an array of a program is.
struct Argument {
  enum class Kind : std::uint8_t {
    symbol,
    weight,           ///< of a corner
    invariant,        ///< lifted out of the time loop
    block_temporary,  ///< that each thread has for itself
    grid_temporary,
  };
  Kind kind;
  std::shared_ptr<const Symbol> symbol{};
  int axis = 0;    ///< of a coordinate
  int field = -1;  ///< its position among the program's fields
  int age = 0;     ///< of a field's level, in steps before the present one; -1 for the next
  Shift reach{};   ///< how far from their point the equations read it

  bool is(Symbol::Kind wanted) const { return symbol && symbol->kind == wanted; }
};

struct FieldUse {
  std::shared_ptr<Field> field;
  bool is_written = false;
  bool advances = false;     ///< whether its next level is set
  bool needs_spare = false;  ///< whether that cannot take the place of the oldest
};

/// The grid points that this rank owns beside the points of a series.
struct Corners {
  std::vector<kernels::Corner> corners;
  std::vector<std::int32_t> rows;  ///< the first corner of each row of the whole grid, and their end
};

/// A sweep or a loop over corners, in which points can be visited in any order.
struct Stage {
  static constexpr int all_steps = std::numeric_limits<int>::max();

  Boxes region;
  kernels::Sweep sweep;  ///< at corners it has one store, whose array is -1 if the value is a sample
  std::shared_ptr<Series> series{};
  Corners corners{};
  int steps = all_steps;  ///< it does nothing after so many of a run

  bool samples() const { return sweep.stores[0].array < 0; }
};

struct Invariant {
  kernels::Assignment assignment;
  Box shifts;  ///< at which stages read it
};

/// What an operator does in a time step, whatever the schedule.
struct Program {
  Grid grid;
  int direction = 1;  ///< -1 if it steps backward
  std::vector<kernels::GridArray> arrays{};
  std::vector<Argument> arguments{};  ///< for each array
  std::vector<FieldUse> fields{};
  std::vector<Stage> stages{};
  std::vector<Invariant> invariants{};
  int weight = 0;  ///< the array for that of a corner
  Shift halo{};
  std::int64_t flops = 0;

  bool has_time() const;
  /// Whether a stage is a sweep over a good part of the grid in every step, unlike a boundary's.
  bool is_bulk(const Stage& stage) const;
  bool uses(Symbol::Kind kind) const;
};

/// The equations as they are written, one stage each. Throws if they have no defined result.
Program discretise(const std::vector<Eq>& equations);

/// Decides which levels can be overwritten in place, and adds the stages that keep the points that no equation sets.
void place_time_levels(Program& program);

/// Joins stages, runs the passes, and packs and unpacks values.
void optimise(Program& program, const OperatorOptions& options);

}  // namespace weft::stencils

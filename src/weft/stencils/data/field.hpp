#pragma once

#include <weft/stencils/data/level.hpp>

namespace weft::stencils {

/// The values behind a Function or a TimeFunction. All calls are collective.
class Field {
 public:
  Field(Grid grid, std::string name, int space_order, int time_order, const Shift& staggering,
        const std::optional<Codes>& codes);

  /// The values of so many steps ago, after the gate.
  const Level& open(int age, op2::Access access, std::string_view user);

  /// The levels from the newest to the oldest, with the grid's present halo, and after them a spare one if asked for.
  std::vector<Level> ring(bool with_spare);

  /// Notes that each of some steps has overwritten the last level of such a ring, and made it the first.
  void advance(std::int64_t steps, bool with_spare);

  const Grid grid;
  const std::string name;
  const int space_order;
  const int time_order;    ///< 0 for a Function
  const Shift staggering;  ///< in half cells
  const std::optional<Codes> codes;
  int direction = 0;  ///< of the steps that have put its levels in their order; 0 once one is set in another way

 private:
  std::size_t ring_size(bool with_spare) const { return std::max(time_order, 1) + (with_spare ? 1 : 0); }

  std::vector<Level> levels_;
};

}  // namespace weft::stencils

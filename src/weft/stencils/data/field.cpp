#include <weft/stencils/data/field.hpp>

namespace weft::stencils {

Field::Field(Grid grid, std::string name, int space_order, int time_order, const Shift& staggering,
             const std::optional<Codes>& codes)
    : grid(std::move(grid)),
      name(std::move(name)),
      space_order(space_order),
      time_order(time_order),
      staggering(staggering),
      codes(codes) {
  // Most stencils need this much, and then nothing has to move.
  GridState& state = this->grid.state();
  state.halo = kernels::larger(state.halo, state.inner(std::vector(state.dimension(), (space_order + 1) / 2), 0));
  ring(false);
}

const Level& Field::open(int age, op2::Access access, std::string_view user) {
  levels_[age].storage()->open(access, user);
  return levels_[age];
}

std::vector<Level> Field::ring(bool with_spare) {
  const GridState& state = grid.state();
  const std::size_t size = ring_size(with_spare);
  if (levels_.size() > ring_size(false)) {
    const Level& spare = levels_.back();
    if (spare.halo() != state.halo || spare.storage()->is_lost()) levels_.pop_back();
  }
  for (Level& level : levels_) {
    if (level.halo() == state.halo) continue;
    level.storage()->open(op2::Access::read, "an operator");
    const Level wider(state, name, codes);
    if (level.storage()->version() > 0) {
      wider.copy(state.owned(), level);
      wider.storage()->close_written();
    }
    level = wider;
  }
  while (levels_.size() < size) levels_.emplace_back(state, name, codes);
  return {levels_.begin(), levels_.begin() + size};
}

void Field::advance(std::int64_t steps, bool with_spare) {
  const auto size = static_cast<std::int64_t>(ring_size(with_spare));
  std::rotate(levels_.begin(), levels_.begin() + (size - steps % size), levels_.begin() + size);
}

}  // namespace weft::stencils

#include <weft/mesh/stacks.hpp>

#include <weft/base/buffer.hpp>
#include <weft/base/communicator.hpp>
#include <weft/mesh/node_numbering.hpp>
#include <weft/mesh/reference_cell.hpp>

namespace weft::meshing {

// The embedding has no vertical axis.
std::vector<int> nodes_below(CellType base, std::span<const Point> nodes, std::span<const Point> base_nodes) {
  return Embedding(base, reference_vertices(base)).find(nodes, base_nodes);
}

Stacks::Stacks(std::vector<Stack> stacks, const std::string& subject) : stacks_(std::move(stacks)) {
  for (const auto& [base, height] : stacks_) owned_starts_.push_back(owned_starts_.back() + base.size() * height);
  ghost_starts_ = {owned_starts_.back()};
  for (const auto& [base, height] : stacks_)
    ghost_starts_.push_back(ghost_starts_.back() + std::ssize(base.ghosts()) * height);
  check_unknown_limit(ghost_starts_.back(), subject);
}

op2::Set Stacks::make_set(const std::string& name) const {
  if (stacks_.size() == 1) return op2::ExtrudedSet(stacks_[0].base, static_cast<int>(stacks_[0].height), name);
  std::vector<op2::Owner> ghosts;
  ghosts.reserve(ghost_starts_.back() - ghost_starts_.front());
  for (std::size_t s = 0; const auto& [base, height] : stacks_) {
    const std::vector<std::int64_t> starts = world().all_gather(owned_starts_[s++]);
    for (const auto [rank, column] : base.ghosts()) {
      for (std::int64_t k = 0; k < height; ++k)
        ghosts.push_back({rank, static_cast<std::int32_t>(starts[rank] + column * height + k)});
    }
  }
  return {static_cast<std::int32_t>(owned_starts_.back()), std::move(ghosts), name};
}

op2::Map Stacks::map(const op2::Set& from, const op2::Set& to, std::span<const StackEntry> entries,
                     const std::string& name) const {
  const std::int32_t columns = from.base()->size();
  auto bottom = large_vector<std::int32_t>(columns * entries.size());
  std::int32_t* next = bottom.data();
  for (std::int32_t column = 0; column < columns; ++column) {
    for (const auto& [stack, below, entry, position, offset] : entries) {
      const auto& [base, height] = stacks_[stack];
      const std::int32_t element = below != nullptr ? below->row(column)[entry] : column, ghost = element - base.size();
      *next++ = static_cast<std::int32_t>(
          position + (ghost < 0 ? owned_starts_[stack] + element * height : ghost_starts_[stack] + ghost * height));
    }
  }
  std::vector<std::int32_t> offsets(entries.size());
  std::ranges::transform(entries, offsets.begin(), &StackEntry::offset);
  return op2::ExtrudedMap(from, to, static_cast<int>(entries.size()), std::move(bottom), std::move(offsets), name);
}

}  // namespace weft::meshing

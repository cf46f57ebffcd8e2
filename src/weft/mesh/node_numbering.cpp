#include <weft/mesh/node_numbering.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/part.hpp>
#include <weft/mesh/reference_cell.hpp>

#include <utility>

namespace weft::meshing {
namespace {

class NodeNumbering {
 public:
  NodeNumbering(const Mesh& mesh, const std::vector<NodePattern>& patterns)
      : mesh_(mesh), patterns_(patterns), shared_(mesh.dimension()), interiors_(patterns.size()) {
    for (const NodePattern& pattern : patterns) {
      for (const EntityEntries& part : pattern.entities) {
        if (part.dim < mesh.dimension()) shared_[part.dim].entities = &mesh.entities(part.dim);
      }
    }
  }

  std::vector<op2::Map> maps(const std::string& subject) {
    number_owned();
    const op2::Owner common = number_common();
    const auto owned = static_cast<std::int32_t>(count_);
    std::vector<op2::Owner> ghosts = number_ghosts();
    first_common_ = common.index;
    if (const int count = static_cast<int>(patterns_[0].everywhere.size()); common.rank != world().rank()) {
      for (int k = 0; k < count; ++k) ghosts.push_back({common.rank, common.index + k});
      first_common_ = take(count);
    }
    check_unknown_limit(count_, subject);
    const op2::Set nodes(owned, std::move(ghosts), "nodes");
    std::vector<op2::Map> result;
    result.reserve(patterns_.size());
    for (std::size_t b = 0; b < patterns_.size(); ++b)
      result.emplace_back(mesh_.blocks()[b].cells, nodes, patterns_[b].arity, rows(b), "cell nodes",
                          patterns_[b].segments());
    return result;
  }

 private:
  static constexpr std::int32_t unnumbered = -1;
  struct SharedEntities {
    const Entities* entities = nullptr;
    std::vector<std::int32_t> first_node;
    std::vector<int> ghost_sizes;  // faces of two shapes differ in how many nodes they hold
  };

  // One entity of a block's cells, with all that the loops over them need at hand.
  struct Part {
    std::int32_t entity(std::int32_t cell) const { return entities[cell * stride]; }

    const EntityEntries* entries;
    int size;
    SharedEntities* shared = nullptr;  // none for the inside of the cell
    const std::int32_t* entities = nullptr;
    std::size_t stride = 0;
    std::int32_t* first_node = nullptr;
    std::int32_t owned = 0;
  };

  std::vector<Part> parts_of(std::size_t b) {
    std::vector<Part> parts;
    parts.reserve(patterns_[b].entities.size());
    for (const EntityEntries& entries : patterns_[b].entities) {
      Part& part = parts.emplace_back(Part{&entries, static_cast<int>(entries.entries[0].size())});
      if (entries.dim == std::ssize(shared_) || mesh_.blocks()[b].cells.size() == 0) continue;
      part.shared = &shared_[entries.dim];
      const op2::Map& from_cells = part.shared->entities->from_cells[b];
      part.entities = from_cells.values().data() + entries.entity;
      part.stride = from_cells.arity();
      part.first_node = part.shared->first_node.data();
      part.owned = from_cells.to().size();
    }
    return parts;
  }

  std::int32_t take(std::size_t nodes) { return static_cast<std::int32_t>(std::exchange(count_, count_ + nodes)); }

  void number_owned() {
    for (auto& [entities, first_node, ghost_sizes] : shared_) {
      if (entities == nullptr) continue;
      first_node = large_vector(entities->set.size_with_ghosts(), unnumbered);
      ghost_sizes.resize(entities->set.ghosts().size());
    }
    for (std::size_t b = 0; b < patterns_.size(); ++b) {
      const std::vector<Part> parts = parts_of(b);
      std::int64_t count = count_;
      for (std::int32_t cell = 0, cells = mesh_.blocks()[b].cells.size(); cell < cells; ++cell) {
        for (const Part& part : parts) {
          if (part.shared == nullptr) {
            interiors_[b].push_back(static_cast<std::int32_t>(std::exchange(count, count + part.size)));
          } else if (const std::int32_t entity = part.entity(cell); entity >= part.owned) {
            part.shared->ghost_sizes[entity - part.owned] = part.size;
          } else {  // without a branch on whether it is new, which would be mispredicted
            std::int32_t& first = part.first_node[entity];
            const std::int32_t is_new = first == unnumbered ? ~0 : 0;
            first = (first & ~is_new) | (static_cast<std::int32_t>(count) & is_new);
            count += part.size & is_new;
          }
        }
      }
      count_ = count;
    }
  }

  // They go to the first rank that has a cell, as an owner must touch its nodes.
  op2::Owner number_common() {
    if (patterns_[0].everywhere.empty()) return {};
    const bool has_cells = std::ranges::any_of(mesh_.blocks(), [](const CellBlock& b) { return b.cells.size() > 0; });
    const int rank = world().min(has_cells ? world().rank() : world().size());
    return {rank, world().max(rank == world().rank() ? take(patterns_[0].everywhere.size()) : 0)};
  }

  std::vector<op2::Owner> number_ghosts() {
    std::vector<op2::Owner> ghosts;
    for (auto& [entities, first_node, ghost_sizes] : shared_) {
      if (entities == nullptr) continue;
      op2::update_ghosts(entities->set.halo(), std::span(first_node));
      auto first = first_node.begin() + entities->set.size();
      for (auto size = ghost_sizes.begin(); const op2::Owner& owner : entities->set.ghosts()) {
        for (int k = 0; k < *size; ++k) ghosts.push_back({owner.rank, *first + k});
        *first++ = take(*size++);
      }
    }
    return ghosts;
  }

  std::vector<std::int32_t> rows(std::size_t b) {
    const CellBlock& block = mesh_.blocks()[b];
    const CellRows corners(block.type, block.vertices.values());
    const std::span<const std::int64_t> numbers = mesh_.vertex_numbers();
    const std::size_t arity = patterns_[b].arity;
    auto values = large_vector<std::int32_t>(block.cells.size() * arity);
    const std::vector<Part> parts = parts_of(b);
    for (std::int32_t cell = 0, cells = block.cells.size(); cell < cells; ++cell) {
      for (const Part& part : parts) {
        const auto& [dim, local, entries] = *part.entries;
        std::int32_t node = part.shared == nullptr ? interiors_[b][cell] : part.first_node[part.entity(cell)];
        const int orientation = entries.size() == 1 ? 0 : corners.orientation(cell, dim, local, numbers);
        for (const int entry : entries[orientation]) values[cell * arity + entry] = node++;
      }
      for (std::int32_t node = first_common_; const int entry : patterns_[b].everywhere)
        values[cell * arity + entry] = node++;
    }
    return values;
  }

  const Mesh& mesh_;
  const std::vector<NodePattern>& patterns_;
  std::vector<SharedEntities> shared_;                // by dimension
  std::vector<std::vector<std::int32_t>> interiors_;  // the first node inside each cell of each block
  std::int32_t first_common_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace

std::vector<op2::SegmentOrders> NodePattern::segments() const {
  std::vector<op2::SegmentOrders> all(entities.size());
  std::ranges::transform(entities, all.begin(), &EntityEntries::entries);
  if (!everywhere.empty()) all.push_back({everywhere});
  return all;
}

int orientation_count(CellType cell, int dim, int entity) {
  if (is_simplex(cell) || dim == dimension(cell)) return 1;
  return static_cast<int>(symmetries(entity_type(cell, dim, entity)).size());
}

std::vector<std::vector<int>> oriented_nodes(CellType cell, int dim, int entity, std::span<const Point> inside,
                                             std::span<const Point> nodes) {
  std::vector<std::vector<int>> orders(orientation_count(cell, dim, entity));
  for (int symmetry = 0; std::vector<int> & order : orders)
    order = Embedding(cell, dim, entity, symmetry++).find(inside, nodes);
  return orders;
}

std::vector<op2::Map> number_nodes(const Mesh& mesh, const std::vector<NodePattern>& patterns,
                                   const std::string& subject) {
  return NodeNumbering(mesh, patterns).maps(subject);
}

void check_unknown_limit(std::int64_t local_unknowns, const std::string& subject) {
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  if (const std::int64_t count = world().max(local_unknowns); count > limit)
    fail("{} would have {} unknowns on one rank, which holds at most {}", subject, count, limit);
}

}  // namespace weft::meshing

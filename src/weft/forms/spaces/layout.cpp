#include <weft/forms/spaces/layout.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace weft {
namespace {

void check_size(const Element& element, std::int64_t local_unknowns) {
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  if (const std::int64_t count = world().max(local_unknowns); count > limit) {
    fail("{} would have {} unknowns on one rank, which holds at most {}", to_string(element), count, limit);
  }
}

// The entries of a cell's row that lie on one of its entities, in the order of their numbers.
struct EntityEntries {
  int dim, entity;
  std::vector<int> entries;
};

struct CellPattern {
  std::vector<EntityEntries> entities;
  std::vector<Layout::Placement> placements;
  int arity = 0;
};

// A row lists each component's basis functions in turn, with each unknown as a node.
CellPattern cell_pattern(CellType cell, const Element& element) {
  CellPattern pattern;
  for (const ScalarElement component : element.components()) {
    const bool shares_unknowns = component.axis > 0;
    pattern.placements.push_back(shares_unknowns ? pattern.placements.back() : Layout::Placement{pattern.arity, 1});
    pattern.arity += shares_unknowns ? 0 : ReferenceElement::get(cell, component).node_count();
  }
  for (int dim = 0; dim <= dimension(cell); ++dim) {
    for (int entity = 0; entity < std::ssize(entity_vertices(cell, dim)); ++entity) {
      std::vector<int> entries;
      int first_component = 0;
      for (const Field& field : element.fields) {
        for (const int node : ReferenceElement::get(cell, field.scalar).entity_nodes(dim, entity)) {
          for (int c = 0; c < field.copies(); ++c)
            entries.push_back(pattern.placements[first_component + c].start + node);
        }
        first_component += entry_count(field.shape);
      }
      if (!entries.empty()) pattern.entities.push_back({dim, entity, std::move(entries)});
    }
  }
  return pattern;
}

// Numbers nodes as the cells first touch their entities. Neighbouring cells order the nodes of a shared entity alike,
// because each lists its vertices by increasing input number.
class Numbering {
 public:
  Numbering(const Mesh& mesh, const Element& element) : mesh_(mesh), shared_(mesh.dimension()) {
    for (const CellBlock& block : mesh.blocks()) {
      for (const EntityEntries& part : patterns_.emplace_back(cell_pattern(block.type, element)).entities) {
        if (part.dim < mesh.dimension())
          shared_[part.dim] = {&mesh.entities(part.dim), static_cast<int>(part.entries.size())};
      }
    }
  }

  Layout layout(const Element& element) {
    std::vector<std::vector<std::int32_t>> interiors = number_owned();
    const auto owned = static_cast<std::int32_t>(count_);
    std::vector<op2::Owner> ghosts = number_ghosts();
    check_size(element, count_);
    Layout result{element, op2::Set(owned, std::move(ghosts), "nodes"), 1};
    for (std::size_t b = 0; b < patterns_.size(); ++b) {
      result.cell_nodes.emplace_back(mesh_.blocks()[b].cells, result.nodes, patterns_[b].arity, rows(b, interiors[b]),
                                     "cell nodes");
      result.placements.push_back(patterns_[b].placements);
    }
    return result;
  }

 private:
  static constexpr std::int32_t unnumbered = -1;

  struct SharedEntities {
    const Entities* entities = nullptr;
    int nodes_each = 0;
    std::vector<std::int32_t> first_node;
  };

  std::int32_t take(std::size_t nodes) { return static_cast<std::int32_t>(std::exchange(count_, count_ + nodes)); }

  // Returns the first interior node of each cell of each block.
  std::vector<std::vector<std::int32_t>> number_owned() {
    for (auto& [entities, nodes_each, first_node] : shared_) {
      if (entities != nullptr) first_node = large_vector(entities->set.size_with_ghosts(), unnumbered);
    }
    std::vector<std::vector<std::int32_t>> interiors(patterns_.size());
    for (std::size_t b = 0; b < patterns_.size(); ++b) {
      for (std::int32_t cell = 0, cells = mesh_.blocks()[b].cells.size(); cell < cells; ++cell) {
        for (const auto& [dim, local, entries] : patterns_[b].entities) {
          if (dim == std::ssize(shared_)) {
            interiors[b].push_back(take(entries.size()));
            continue;
          }
          SharedEntities& shared = shared_[dim];
          const std::int32_t entity = shared.entities->from_cells[b].row(cell)[local];
          if (shared.first_node[entity] == unnumbered && entity < shared.entities->set.size()) {
            shared.first_node[entity] = take(entries.size());
          }
        }
      }
    }
    return interiors;
  }

  std::vector<op2::Owner> number_ghosts() {
    std::vector<op2::Owner> ghosts;
    for (auto& [entities, nodes_each, first_node] : shared_) {
      if (entities == nullptr) continue;
      op2::update_ghosts(entities->set.halo(), std::span(first_node));
      auto first = first_node.begin() + entities->set.size();
      for (const op2::Owner& owner : entities->set.ghosts()) {
        for (int k = 0; k < nodes_each; ++k) ghosts.push_back({owner.rank, *first + k});
        *first++ = take(nodes_each);
      }
    }
    return ghosts;
  }

  std::vector<std::int32_t> rows(std::size_t b, const std::vector<std::int32_t>& interiors) const {
    const std::size_t cells = mesh_.blocks()[b].cells.size(), arity = patterns_[b].arity;
    auto values = large_vector<std::int32_t>(cells * arity);
    for (std::int32_t cell = 0; cell < static_cast<std::int32_t>(cells); ++cell) {
      for (const auto& [dim, local, entries] : patterns_[b].entities) {
        std::int32_t node = dim == std::ssize(shared_)
                                ? interiors[cell]
                                : shared_[dim].first_node[shared_[dim].entities->from_cells[b].row(cell)[local]];
        for (const int entry : entries) values[cell * arity + entry] = node++;
      }
    }
    return values;
  }

  const Mesh& mesh_;
  std::vector<CellPattern> patterns_;
  std::vector<SharedEntities> shared_;  // by dimension
  std::int64_t count_ = 0;
};

Layout vertex_layout(const Mesh& mesh, const Element& element) {
  Layout layout{element, mesh.vertices(), 1};
  for (const CellBlock& block : mesh.blocks()) {
    layout.cell_nodes.push_back(block.vertices);
    layout.placements.push_back({{0, 1}});
  }
  return layout;
}

// Shares the scalar element's set and maps, and so its sparsities and loop plans too.
Layout blocked_layout(Layout scalar, const Element& element) {
  scalar.element = element;
  scalar.block_size = entry_count(element.shape());
  check_size(element, std::int64_t{scalar.nodes.size_with_ghosts()} * scalar.block_size);
  for (auto& placements : scalar.placements) {
    placements.clear();
    for (int c = 0; c < scalar.block_size; ++c) placements.push_back({c, scalar.block_size});
  }
  return scalar;
}

Layout make_layout(const Mesh& mesh, const Element& element) {
  const Element scalar{{{element.fields.at(0).scalar, {}}}};
  const bool uniform =
      std::ranges::all_of(element.fields, [&](const Field& field) { return field.scalar == scalar.fields[0].scalar; });
  if (uniform && element.is_nodal() && element != scalar) return blocked_layout(layout_of(mesh, scalar), element);
  return element == Lagrange(1) ? vertex_layout(mesh, element) : Numbering(mesh, element).layout(element);
}

}  // namespace

const Layout& layout_of(const Mesh& mesh, const Element& element) {
  return mesh.cache().get<Layout>(to_string(element), [&] { return make_layout(mesh, element); });
}

}  // namespace weft

#pragma once

#include <weft/base/cache.hpp>
#include <weft/mesh/cell_tree.hpp>
#include <weft/mesh/part.hpp>

#include <array>
#include <compare>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace weft::meshing {

/// What some Tags mean for one mesh, however they were spelt.
struct Selection {
  std::set<int> groups;
  bool boundary = false;
  bool sides = false;  ///< of an extruded mesh
  auto operator<=>(const Selection&) const = default;
};

struct Extrusion {
  Mesh base;
  int layers;
  std::int64_t vertex_step, cell_step;  ///< from the input numbers of one layer to those of the next
};

/// What lies behind a Mesh. An extruded one has no shifts and marks, and lists its input numbers on first use.
struct MeshState {
  static MeshState& of(const Mesh& mesh) { return *mesh.state_; }
  static Mesh handle_to(MeshState state) { return Mesh(std::make_shared<MeshState>(std::move(state))); }

  Topology topology() const {
    Topology result{.vertex_numbers = vertex_numbers, .has_shifts = has_shifts};
    result.blocks.reserve(blocks.size());
    for (std::size_t b = 0; b < blocks.size(); ++b)
      result.blocks.emplace_back(blocks[b].type, blocks[b].vertices.values(), shifts[b]);
    return result;
  }

  op2::Dat<double> coordinates;
  std::vector<std::int64_t> vertex_numbers;
  Labels labels;
  int geometry_degree;
  bool is_periodic;
  bool has_shifts;
  std::vector<CellBlock> blocks;
  std::vector<std::vector<std::int64_t>> cell_numbers;  // per block
  std::vector<std::vector<std::int64_t>> shifts;        // per block
  std::vector<std::vector<Mark>> marks;                 // per block

  std::optional<Extrusion> extrusion;

  // Built on first use.
  std::array<std::optional<Entities>, 3> entities;
  std::map<Selection, std::vector<op2::Subset>> cell_subsets;
  std::map<Selection, std::vector<FacetGroup>> facet_groups;
  std::set<int> exterior_groups;  // those that are known to hold no interior facet
  std::optional<CellTree> tree;
  std::uint64_t tree_version = 0;
  /// The latest lists of points that were found with that tree, newest first.
  std::vector<std::pair<std::vector<Point>, std::shared_ptr<const PointRoute>>> routes;
  Cache cache;
};

}  // namespace weft::meshing

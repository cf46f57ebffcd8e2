#pragma once

#include <weft/mesh/cell_type.hpp>
#include <weft/mesh/mesh_arrays.hpp>
#include <weft/mesh/tags.hpp>
#include <weft/op2/dat.hpp>
#include <weft/op2/map.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft {

class Cache;

namespace meshing {
struct MeshState;
struct Part;
struct Topology;
}  // namespace meshing

/// The cells of one type. Of all the ways to list its vertices, each takes the one with the lowest input numbers first,
/// on any partition. Simplices are thus sorted, and agree on the orientation of what they share. Jacobians may be
/// negative.
struct CellBlock {
  CellType type;
  op2::Set cells;     ///< owned cells only; those that touch no ghost of any dimension come first
  op2::Map vertices;  ///< from the cells to Mesh::vertices()
  op2::Map nodes;     ///< to the set of Mesh::coordinates(), in the order of CellArray::points
};

/// The entities of one dimension.
struct Entities {
  op2::Set set;                      ///< every entity of a local cell: owned ones by first touch, then ghosts
  std::vector<op2::Map> from_cells;  ///< per cell block, in the order of entity_vertices(type, dim)
};

/// Facets that have the same local number in their cells.
struct FacetGroup {
  int block;
  int local_facet;
  op2::Subset cells;
};

/// Some of the facets of an extruded mesh. The horizontal ones on its boundary are the bottom and the top.
enum class FacetKind : std::uint8_t { any, vertical, horizontal, bottom, top };

/// A facet of a reference cell, and the symmetry by which its vertices are listed.
struct FacetView {
  int facet = 0, symmetry = 0;
  bool operator==(const FacetView&) const = default;
};

/// Interior facets that their two cells see in the same ways. Both views list the same vertices in the same order.
struct InteriorFacetGroup {
  int pairing;  ///< in Mesh::interior_facets()
  std::array<FacetView, 2> views;
  bool swapped;  ///< whether the second cell is the '+' side
  op2::Subset facets;
};

/// The facets between a cell of one block and a cell of another, or of the same. Each is on one rank.
struct InteriorFacets {
  std::array<int, 2> blocks;
  /// To a set of this rank's cells, counted through all blocks, whose ghosts are their neighbours. The one with the
  /// lower input number is first.
  op2::Map cells;
  /// Which of the two may have another symmetry than the first. It is never a simplex, unless both are and neither
  /// does. It is -1 where extruded cells always agree.
  int turned_side;
  FacetKind kind = FacetKind::any;  ///< vertical or horizontal, if the mesh is extruded
};

struct PointInCell {
  int block;
  std::int32_t cell;
  std::array<double, 3> reference;
};

/// Where the points that ranks have asked for lie.
struct PointRoute {
  std::vector<PointInCell> places;  ///< in this rank's cells
  op2::Halo halo;                   ///< its mirrors are those places, and its ghosts this rank's points that were found
};

/// What a tagged group is called. The name may be empty, and several groups may share it.
struct GroupLabel {
  int number;
  std::string name;
  bool operator==(const GroupLabel&) const = default;
};

/// A mesh, spread over all ranks. This is a handle: copies share one mesh.
class Mesh {
 public:
  /// Checks and distributes the arrays of rank 0; those of other ranks are ignored. Collective.
  explicit Mesh(MeshArrays arrays);

  /// Joins what the ranks hold: any share of the cells, vertices and groups each, with explicit numbers. Collective.
  static Mesh from_slices(MeshArrays slice);

  /// For Weft's own builders, whose parts are valid and already distributed. Collective.
  explicit Mesh(meshing::Part part);

  int dimension() const;            ///< of the cells
  int geometric_dimension() const;  ///< of the coordinates

  /// Above 1 the cells are curved.
  int geometry_degree() const;

  /// Whether each cell is a straight simplex, and so has one Jacobian all over.
  bool is_affine() const;

  /// Whether some cells are neighbours although they lie apart.
  bool is_periodic() const;

  /// What an ExtrudedMesh stands on. Null for any other mesh, which counts as one layer.
  const Mesh* base() const;
  int layers() const;

  /// The same types in the same order on all ranks, even where a block is empty.
  std::span<const CellBlock> blocks() const;
  const op2::Set& vertices() const;

  /// Writing to them moves the mesh. They lie on vertices(), unless the mesh is curved or periodic.
  const op2::Dat<double>& coordinates() const;

  /// The numbers from the input, which may have gaps and do not depend on the partition. Ghosts are included.
  std::span<const std::int64_t> vertex_numbers() const;
  std::span<const std::int64_t> cell_numbers(int block) const;
  /// One of those, for which an extruded mesh need not make the list.
  std::int64_t cell_number(int block, std::int32_t cell) const;

  /// The groups of the whole mesh, by increasing number.
  std::span<const GroupLabel> cell_tags() const;
  std::span<const GroupLabel> facet_tags() const;

  // All below are collective. What they return by reference is built on first use and then kept, so that a Subset
  // keeps its loop plans. Lists have the same length and order on all ranks: a FacetGroup is left out only when it is
  // empty everywhere.

  /// Vertices (0), edges (1) or faces (2), below the dimension of the cells.
  const Entities& entities(int dim) const;

  /// One subset per block.
  const std::vector<op2::Subset>& cells(const Tags& tags) const;

  const std::vector<FacetGroup>& exterior_facets() const;

  /// Throws if a group holds interior facets.
  const std::vector<FacetGroup>& exterior_facets(const Tags& tags) const;

  /// Those of one kind. For the bottom and the top, the tags are those of the columns' cells.
  const std::vector<FacetGroup>& exterior_facets(const std::optional<Tags>& tags, FacetKind kind) const;

  /// Interior facets appear from both sides. Unless a group is so named, "on_boundary" means all exterior facets, and
  /// "sides" the vertical ones of an extruded mesh.
  const std::vector<FacetGroup>& facets(const Tags& tags) const;

  /// One for each pair of blocks whose cells meet. An extruded mesh has separate ones for its horizontal facets.
  const std::vector<InteriorFacets>& interior_facets() const;

  /// Whether a periodic mesh is joined by a rotation or a reflection, across which vectors change their components.
  bool has_turning_seam() const;

  /// Whether the mesh is extruded, and as it is now only the last coordinate changes up a column, and grows.
  bool is_upright() const;

  /// Those in some groups, or all, with the '+' side among `plus_cells` if those are given. Throws if a group holds
  /// exterior facets, or if not exactly one side of a facet is among those cells. For horizontal facets alone, the tags
  /// are those of the columns' cells.
  const std::vector<InteriorFacetGroup>& interior_facets(const std::optional<Tags>& tags,
                                                         const std::optional<Tags>& plus_cells,
                                                         FacetKind kind = FacetKind::any) const;

  /// Finds a point that all ranks give. Exactly one rank gets a cell, chosen independently of the partition; none does
  /// if the point is outside.
  std::optional<PointInCell> locate(std::span<const double> point) const;

  /// The same for any number of points, of which each rank gives its own.
  std::shared_ptr<const PointRoute> locate_all(std::span<const std::array<double, 3>> points) const;

  /// This rank's share of the mesh as it is now, for from_slices(). Each cell, vertex and member of a group is on one
  /// rank, and every rank lists every block and group. Cells and vertices keep their local order.
  MeshArrays slice() const;

  /// This rank's cells, for Weft's own algorithms; an extruded mesh has none stored. Not collective.
  meshing::Topology topology() const;

  /// Where higher layers keep what they derive from this mesh. Not collective.
  Cache& cache() const;

  bool operator==(const Mesh&) const = default;

 private:
  friend struct meshing::MeshState;
  explicit Mesh(std::shared_ptr<meshing::MeshState> state) : state_(std::move(state)) {}

  std::shared_ptr<meshing::MeshState> state_;
};

/// Halves every edge, which cuts each cell into 2, 4 or 8. The shape of the mesh, its groups and vertex numbers are
/// kept. Collective.
Mesh refine(const Mesh& mesh);

}  // namespace weft

#include <weft/mesh/seams.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>
#include <weft/mesh/facet_shape.hpp>
#include <weft/mesh/spread.hpp>

namespace weft {
namespace {

using namespace meshing;

bool some_edge_turns(const Mesh& mesh) {
  const int dim = mesh.geometric_dimension();
  const Entities& edges = mesh.entities(1);
  const Spread spread(edges.set, dim);
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const CellBlock& block = mesh.blocks()[b];
    const auto coordinates = mesh.coordinates().read_with_ghosts();
    const CellShapes shapes = shapes_of(mesh, b, coordinates);
    std::vector<double> vectors;
    for (std::int32_t cell = 0; cell < shapes.size(); ++cell) {
      for (const std::vector<int>& ends : entity_vertices(block.type, 1)) {
        const auto number = [&](int end) { return mesh.vertex_numbers()[block.vertices.row(cell)[ends[end]]]; };
        const Point edge =
            (number(0) < number(1) ? 1 : -1) * (shapes.vertex(cell, ends[1]) - shapes.vertex(cell, ends[0]));
        vectors.insert(vectors.end(), edge.begin(), edge.begin() + dim);
      }
    }
    spread.include(edges.from_cells[b], vectors);
  }
  const auto low = spread.low.read(), high = spread.high.read();
  const Points lows{dim, low}, highs{dim, high};
  bool turns = false;
  for (std::size_t edge = 0; edge < lows.size(); ++edge)
    turns = turns || std::ranges::max(highs[edge] - lows[edge]) > 1e-5 * std::ranges::max(absolute(lows[edge]));
  return world().any(turns);
}

// For each owned facet, the box round the vectors that `vector_of(facets, cell)` gives from its sides.
template <class Vector>
std::vector<Box> boxes_over_sides(const Mesh& mesh, const op2::Dat<double>& coordinates, const Vector& vector_of) {
  const Entities& facets = mesh.entities(mesh.dimension() - 1);
  const Spread spread(facets.set, 3);
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const auto points = coordinates.read_with_ghosts();
    const CellShapes shapes = shapes_of(mesh, b, points);
    const std::size_t arity = facets.from_cells[b].arity();
    std::vector<double> vectors(3 * arity * shapes.size());
    for (std::size_t local = 0; local < arity; ++local) {
      const FacetShapes sides(shapes, static_cast<int>(local));
      for (std::int32_t cell = 0; cell < shapes.size(); ++cell)
        std::ranges::copy(vector_of(sides, cell), &vectors[3 * (cell * arity + local)]);
    }
    spread.include(facets.from_cells[b], vectors);
  }
  const auto low = spread.low.read(), high = spread.high.read();
  std::vector<Box> boxes(facets.set.size());
  for (std::size_t k = 0; k < boxes.size(); ++k) boxes[k] = {Points{3, low}[k], Points{3, high}[k]};
  return boxes;
}

// For each owned facet, how far apart its sides lie, in units of what rounding could explain.
std::vector<double> gaps_at_facets(const Mesh& mesh, const op2::Dat<double>& coordinates) {
  const double tolerance =
      1000 * rounding_tolerance(global_box(bounding_box({mesh.geometric_dimension(), coordinates.read()})));
  std::vector<double> gaps(mesh.entities(mesh.dimension() - 1).set.size());
  const auto compare = [&](const auto& vector_of) {
    const std::vector<Box> boxes = boxes_over_sides(mesh, coordinates, vector_of);
    for (std::size_t k = 0; k < gaps.size(); ++k)
      gaps[k] = std::max(gaps[k], std::ranges::max(boxes[k].high - boxes[k].low) / tolerance);
  };
  // Neither depends on the order in which a side lists the nodes.
  compare([](const FacetShapes& sides, std::int32_t cell) { return sides.centre(cell); });
  compare([](const FacetShapes& sides, std::int32_t cell) { return sides.node_box(cell).high; });
  return gaps;
}

// A rotation about an axis along the seam turns no edge. It shows as a fold at the seam that is clearly sharper than
// those between touching cells, or sharper than any smooth surface would have.
bool surface_folds_at_seam(const Mesh& mesh) {
  constexpr double slight_fold = 0.02, sharp_fold = 1;  // chords of about 1 and 60 degrees
  const std::vector<double> gaps = gaps_at_facets(mesh, mesh.coordinates());
  const std::vector<Box> normals = boxes_over_sides(
      mesh, mesh.coordinates(), [](const FacetShapes& sides, std::int32_t cell) { return sides.normal(cell); });
  double at_seam = 0, elsewhere = 0;
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    const bool is_seam = gaps[k] > 1;
    if (!is_seam && normals[k].low == normals[k].high) continue;  // exterior
    const Point sum = normals[k].low + normals[k].high;
    double& sharpest = is_seam ? at_seam : elsewhere;
    sharpest = std::max(sharpest, std::sqrt(dot(sum, sum)));
  }
  const double smooth = std::clamp(1.5 * world().max(elsewhere), slight_fold, sharp_fold);
  return world().any(at_seam > smooth);
}

}  // namespace

bool meshing::would_tear(const Mesh& mesh, const op2::Dat<double>& moved) {
  if (!mesh.is_periodic()) return false;
  const std::vector<double> before = gaps_at_facets(mesh, mesh.coordinates()), after = gaps_at_facets(mesh, moved);
  bool tears = false;
  for (std::size_t k = 0; k < before.size(); ++k) tears = tears || (before[k] <= 1 && after[k] > 10);
  return world().any(tears);
}

bool Mesh::has_turning_seam() const {
  if (!is_periodic()) return false;
  struct Answer {
    bool turns = false;
    std::optional<std::uint64_t> version;
  };
  auto& [turns, version] = cache().get<Answer>("turning seam", [] { return Answer{}; });
  if (const std::uint64_t current = coordinates().version(); version != current) {
    turns = (dimension() > 1 && some_edge_turns(*this)) ||
            (dimension() < geometric_dimension() && surface_folds_at_seam(*this));
    version = current;
  }
  return turns;
}

}  // namespace weft

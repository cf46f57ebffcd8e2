#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/simplex.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft {
namespace {

using namespace meshing;

/// Of the cells that hold a point, the one where it lies deepest wins, and then the one with the lowest number.
struct Candidate {
  bool operator<(const Candidate& other) const {
    return depth != other.depth ? depth > other.depth : number < other.number;
  }
  bool found() const { return std::isfinite(depth); }

  double depth = -std::numeric_limits<double>::infinity();  // the smallest barycentric coordinate
  std::int64_t number = 0;
  PointInCell place{};
};

/// Depends only on the cell, and not on which others share its box in the tree.
std::optional<Candidate> try_cell(const Points& points, std::span<const std::int32_t> vertices, const Point& point,
                                  double tolerance) {
  Box box;
  for (const std::int32_t vertex : vertices) box.include(points[vertex]);
  if (!box.reaches(point, tolerance)) return std::nullopt;
  const Simplex simplex(points, vertices);
  Candidate candidate{.depth = 1};
  for (int vertex = 0; vertex <= points.dim; ++vertex) {
    const double weight = simplex.barycentric(vertex, point);
    if (!std::isfinite(weight) || weight < -tolerance * simplex.sensitivity(vertex)) return std::nullopt;
    candidate.depth = std::min(candidate.depth, weight);
    if (vertex > 0) candidate.place.reference[vertex - 1] = weight;
  }
  return candidate;
}

Candidate best_local_cell(const MeshState& mesh, const Points& points, const Point& point) {
  Candidate best;
  for (int block = 0; block < std::ssize(mesh.blocks); ++block) {
    mesh.tree->search(block, point, [&](std::int32_t cell) {
      auto candidate = try_cell(points, mesh.blocks[block].vertices.row(cell), point, mesh.tree->tolerance());
      if (!candidate) return;
      candidate->number = mesh.cell_numbers[block][cell];
      candidate->place.block = block;
      candidate->place.cell = cell;
      best = std::min(best, *candidate);
    });
  }
  return best;
}

Point agreed_point(std::span<const double> coordinates, int dim) {
  Point point{};
  std::vector<double> first(coordinates.begin(), coordinates.end());
  world().broadcast(first);
  world().fail_together([&] {
    if (std::ssize(coordinates) != dim ||
        !std::ranges::all_of(coordinates, [](double x) { return std::isfinite(x); })) {
      fail("a point in this mesh needs {} finite coordinates, not ({})", dim, fmt::join(coordinates, ", "));
    }
    if (!std::ranges::equal(coordinates, first)) {
      fail("all ranks must look for the same point, but rank 0 gave ({}) and rank {} gave ({})", fmt::join(first, ", "),
           world().rank(), fmt::join(coordinates, ", "));
    }
  });
  std::ranges::copy(coordinates, point.begin());
  return point;
}

}  // namespace

std::optional<PointInCell> Mesh::locate(std::span<const double> point) const {
  const Point target = agreed_point(point, geometric_dimension());
  const op2::View<const double> view = coordinates().read_with_ghosts();
  const Points points{geometric_dimension(), {view.data(), view.size()}};
  if (const std::uint64_t version = coordinates().version(); !state_->tree || state_->tree_version != version) {
    state_->tree.emplace(state_->topology(), points);
    state_->tree_version = version;
  }
  const Candidate own = best_local_cell(*state_, points, target);
  const std::vector<Candidate> all = world().all_gather(own);
  if (!own.found() || *std::min_element(all.begin(), all.end()) < own) return std::nullopt;
  return own.place;
}

}  // namespace weft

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

// Collective.
void update_tree(MeshState& mesh, const Points& points) {
  const std::uint64_t version = mesh.coordinates.version();
  if (mesh.tree && mesh.tree_version == version) return;
  mesh.tree.emplace(mesh.topology(), points);
  mesh.tree_version = version;
}

// For each rank, the points that lie in the box round its cells.
AdjacencyList<std::int32_t> points_by_rank(std::span<const Point> wanted, const Points& points, double tolerance) {
  const std::vector<Box> boxes = world().all_gather(bounding_box(points));
  return bucket<std::int32_t>(boxes.size(), [&](auto add) {
    for (std::int32_t index = 0; index < std::ssize(wanted); ++index) {
      for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
        if (boxes[rank].reaches(wanted[index], tolerance)) add(rank, index);
      }
    }
  });
}

// Sends each rank `item(entry)` for the entries of its row.
template <class Item>
auto send_for_each(const AdjacencyList<std::int32_t>& rows, const Item& item) {
  AdjacencyList<decltype(item(0))> items{.offsets = rows.offsets};
  items.values.reserve(rows.values.size());
  for (const std::int32_t entry : rows.values) items.values.push_back(item(entry));
  return world().exchange(items);
}

template <class T>
AdjacencyList<std::int32_t> positions_in(const AdjacencyList<T>& list) {
  AdjacencyList<std::int32_t> positions{std::vector<std::int32_t>(list.values.size()), list.offsets};
  std::iota(positions.values.begin(), positions.values.end(), 0);
  return positions;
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
  update_tree(*state_, points);
  const Candidate own = best_local_cell(*state_, points, target);
  const std::vector<Candidate> all = world().all_gather(own);
  if (!own.found() || *std::min_element(all.begin(), all.end()) < own) return std::nullopt;
  return own.place;
}

PointRoute Mesh::locate_all(std::span<const Point> wanted) const {
  world().fail_together([&] {
    for (const Point& x : wanted) {
      const bool is_flat =
          std::all_of(x.begin() + geometric_dimension(), x.end(), [](double extra) { return extra == 0; });
      if (is_flat && std::isfinite(x[0] + x[1] + x[2])) continue;
      fail("a point in this mesh needs {} finite coordinates and then zeros, not ({})", geometric_dimension(),
           fmt::join(x, ", "));
    }
  });
  const op2::View<const double> view = coordinates().read_with_ghosts();
  const Points points{geometric_dimension(), {view.data(), view.size()}};
  update_tree(*state_, points);

  const AdjacencyList<std::int32_t> asked = points_by_rank(wanted, points, state_->tree->tolerance());
  const AdjacencyList<Point> questions = send_for_each(asked, [&](std::int32_t index) { return wanted[index]; });
  const AdjacencyList<Candidate> answers = send_for_each(
      positions_in(questions), [&](std::int32_t k) { return best_local_cell(*state_, points, questions.values[k]); });

  std::vector<Candidate> best(wanted.size());
  std::vector<int> holders(wanted.size(), -1);
  for (int rank = 0; rank < world().size(); ++rank) {
    for (std::size_t k = 0; const std::int32_t index : asked[rank]) {
      const Candidate& answer = answers[rank][k++];
      if (!(answer < best[index])) continue;
      best[index] = answer;
      holders[index] = rank;
    }
  }
  AdjacencyList<std::int32_t> found = bucket<std::int32_t>(world().size(), [&](auto add) {
    for (std::int32_t index = 0; index < std::ssize(holders); ++index) {
      if (holders[index] >= 0) add(holders[index], index);
    }
  });
  AdjacencyList<PointInCell> places = send_for_each(found, [&](std::int32_t index) { return best[index].place; });
  op2::Halo halo{.ghosts = op2::Halo::Side(std::move(found)), .mirrors = op2::Halo::Side(positions_in(places))};
  return {std::move(places.values), std::move(halo)};
}

}  // namespace weft

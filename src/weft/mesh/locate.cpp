#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/mesh_state.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft {
namespace {

using namespace meshing;

constexpr std::size_t remembered_routes = 4;

/// Of the cells that hold a point, the one where it lies deepest wins, and then the one with the lowest number.
struct Candidate {
  bool operator<(const Candidate& other) const {
    return depth != other.depth ? depth > other.depth : number < other.number;
  }
  bool found() const { return std::isfinite(depth); }

  double depth = -std::numeric_limits<double>::infinity();  // the least distance from a facet of the reference cell
  std::int64_t number = 0;
  PointInCell place{};
};

/// Finds points in this rank's cells.
class Locator {
 public:
  /// Collective.
  Locator(const Mesh& mesh, MeshState& state)
      : mesh_(mesh), state_(state), coordinates_(mesh.coordinates().read_with_ghosts()) {
    for (int block = 0; block < std::ssize(mesh.blocks()); ++block)
      blocks_.push_back(shapes_of(mesh, block, coordinates_));
    const std::uint64_t version = state.coordinates.version();
    if (state.tree && state.tree_version == version) return;
    state.tree.emplace(blocks_);
    state.routes.clear();
    state.tree_version = version;
  }

  Candidate best_cell(const Point& point) {
    Candidate best;
    for (int block = 0; block < std::ssize(blocks_); ++block) {
      state_.tree->search(block, point, [&](std::int32_t cell) {
        auto candidate = try_cell(blocks_[block], cell, point);
        if (!candidate) return;
        candidate->number = mesh_.cell_number(block, cell);
        candidate->place.block = block;
        candidate->place.cell = cell;
        best = std::min(best, *candidate);
      });
    }
    return best;
  }

 private:
  /// Depends only on the cell, and not on which others share its box in the tree.
  std::optional<Candidate> try_cell(const CellShapes& shapes, std::int32_t cell, const Point& point) {
    const double tolerance = state_.tree->tolerance();
    if (!shapes.box(cell).reaches(point, tolerance)) return std::nullopt;
    const GeometryElement& element = shapes.element();
    const std::optional<Preimage> found = CellShape(shapes, cell).preimage(point, basis_);
    if (!found || !(found->distance <= 2 * tolerance)) return std::nullopt;
    Candidate candidate{.depth = 1, .place = {.reference = found->reference}};
    for (const FacetDistance& facet : facet_distances(element.type())) {
      Point gradient{};
      for (int axis = 0; axis < element.dimension(); ++axis)
        gradient = gradient + facet.gradient[axis] * found->duals[axis];
      const double depth = facet(found->reference);
      if (!(depth >= -tolerance * dot(absolute(gradient), {1, 1, 1}))) return std::nullopt;
      candidate.depth = std::min(candidate.depth, depth);
    }
    return candidate;
  }

  const Mesh& mesh_;
  const MeshState& state_;
  op2::View<const double> coordinates_;
  std::vector<CellShapes> blocks_;
  GeometryElement::Basis basis_;
};

// For each rank, the points that lie in the box round its cells.
AdjacencyList<std::int32_t> points_by_rank(std::span<const Point> wanted, const CellTree& tree) {
  const std::vector<Box> boxes = world().all_gather(tree.box());
  return bucket<std::int32_t>(boxes.size(), [&](auto add) {
    for (std::int32_t index = 0; index < std::ssize(wanted); ++index) {
      for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
        if (boxes[rank].reaches(wanted[index], tree.tolerance())) add(rank, index);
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

PointRoute find_route(std::span<const Point> wanted, Locator& locator, const CellTree& tree) {
  const AdjacencyList<std::int32_t> asked = points_by_rank(wanted, tree);
  const AdjacencyList<Point> questions = send_for_each(asked, [&](std::int32_t index) { return wanted[index]; });
  const AdjacencyList<Candidate> answers =
      send_for_each(positions_in(questions), [&](std::int32_t k) { return locator.best_cell(questions.values[k]); });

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
  Locator locator(*this, *state_);
  const Candidate own = locator.best_cell(target);
  const std::vector<Candidate> all = world().all_gather(own);
  if (!own.found() || *std::min_element(all.begin(), all.end()) < own) return std::nullopt;
  return own.place;
}

std::shared_ptr<const PointRoute> Mesh::locate_all(std::span<const Point> wanted) const {
  world().fail_together([&] {
    for (const Point& x : wanted) {
      const bool is_flat =
          std::all_of(x.begin() + geometric_dimension(), x.end(), [](double extra) { return extra == 0; });
      if (is_flat && std::isfinite(x[0] + x[1] + x[2])) continue;
      fail("a point in this mesh needs {} finite coordinates and then zeros, not ({})", geometric_dimension(),
           fmt::join(x, ", "));
    }
  });
  Locator locator(*this, *state_);

  // Probes and transfers between meshes ask for the same points in every time step.
  auto& routes = state_->routes;
  auto known = std::ranges::find_if(
      routes, [&](const auto& route) { return !world().any(!std::ranges::equal(route.first, wanted)); });
  if (known == routes.end()) {
    auto route = std::make_shared<const PointRoute>(find_route(wanted, locator, *state_->tree));
    if (routes.size() == remembered_routes) routes.pop_back();
    known = routes.emplace(routes.end(), std::vector(wanted.begin(), wanted.end()), std::move(route));
  }
  std::rotate(routes.begin(), known, known + 1);
  return routes.front().second;
}

}  // namespace weft

#include <weft/io/picture/raster.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/cell_shape.hpp>

#include <array>
#include <cmath>

namespace weft::io {
namespace {

Interval over_all_ranks(const Interval& local) { return {world().min(local.low), world().max(local.high)}; }

/// Widens a range of one coordinate by as much as curved edges bulge between their nodes.
void include_bulges(const meshing::CellShapes& shapes, int axis, Interval& range) {
  constexpr int steps = 256;
  const CellType type = shapes.element().type();
  std::vector<meshing::GeometryElement::Basis> outline;
  for (int edge = 0; edge < facet_count(type); ++edge) {
    const meshing::Embedding along(type, 1, edge);
    for (int step = 1; step < steps; ++step) outline.push_back(shapes.element().evaluate(along({1.0 * step / steps})));
  }
  for (std::int32_t cell = 0; cell < shapes.size(); ++cell) {
    if (const meshing::Box box = shapes.box(cell); box.low[axis] >= range.low && box.high[axis] <= range.high) continue;
    const meshing::CellShape shape(shapes, cell);
    for (const auto& basis : outline) range.include(shape.position(basis)[axis]);
  }
}

Interval extent(const NodalGrid& grid, std::span<const double> coordinates, int axis) {
  Interval local;
  for (std::int32_t node = 0; node < grid.node_count(); ++node) {
    const double coordinate = grid.position(node)[axis];
    local.include(std::isfinite(coordinate) ? coordinate : Raster::not_finite);
  }
  const Mesh& mesh = grid.mesh();
  for (int block = 0; mesh.geometry_degree() > 1 && block < std::ssize(mesh.blocks()); ++block)
    include_bulges(meshing::shapes_of(mesh, block, coordinates), axis, local);
  const Interval all = over_all_ranks(local);
  if (!std::isfinite(all.length()) || all.length() <= 0) {
    fail("cannot draw a mesh whose {} coordinates run from {} to {}", "xy"[axis], all.low, all.high);
  }
  return all;
}

/// Fills this rank's part of a raster.
class Sampler {
 public:
  Sampler(const NodalGrid& grid, bool take_magnitude, Raster& raster)
      : grid_(grid), take_magnitude_(take_magnitude), raster_(raster) {}

  /// Spikes and NaNs count even where they fall between the samples.
  void sample_nodes() {
    for (std::int32_t node = 0; node < grid_.node_count(); ++node) {
      if (drawn_value(grid_.values(node)) != Raster::not_finite) continue;
      const auto [column, row] = place(grid_.position(node));
      sample(std::clamp<int>(column, 0, raster_.columns() - 1), std::clamp<int>(row, 0, raster_.rows() - 1)) =
          Raster::not_finite;
    }
  }

  void sample_cells(int block, const meshing::CellShapes& shapes) {
    const ReferenceElement& element = grid_.element(block);
    const op2::Map& cell_nodes = grid_.cell_nodes(block);
    for (std::int32_t cell = 0, count = shapes.size(); cell < count; ++cell)
      cover_cell(element, cell_nodes.row(cell), shapes, cell);
    evaluate_hits(element);
  }

 private:
  /// In samples from the top left corner, so that sample (i, j) lies at (i + 1/2, j + 1/2).
  struct Place {
    double column, row;
  };
  /// The samples from the left and the top, up to but not including the right and the bottom.
  struct Window {
    int width() const { return right - left; }
    int height() const { return bottom - top; }
    int index(int column, int row) const { return (row - top) * width() + column - left; }
    int left, right, top, bottom;
  };
  struct Hit {
    double* sample;
    op2::MapRow nodes;
  };

  Place place(std::span<const double> position) const {
    return {raster_.x.fraction(position[0]) * raster_.columns(),
            (1 - raster_.y.fraction(position[1])) * raster_.rows()};
  }

  Point position(int column, int row) const {
    return {raster_.x.low + (column + 0.5) / raster_.columns() * raster_.x.length(),
            raster_.y.high - (row + 0.5) / raster_.rows() * raster_.y.length()};
  }

  double& sample(int column, int row) { return raster_.samples[row * raster_.columns() + column]; }

  /// Also counts the value towards the extremes.
  double drawn_value(std::span<const double> entries) {
    double value = take_magnitude_ ? std::abs(entries[0]) : entries[0];
    for (const double entry : entries.subspan(1)) value = std::hypot(value, entry);
    if (!std::isfinite(value)) return Raster::not_finite;
    raster_.extremes.include(value);
    return value;
  }

  /// The samples in a box and in a margin round it, as far as they are in another window.
  Window window_on(const meshing::Box& box, int margin, const Window& limits) const {
    const Place low = place(box.low), high = place(box.high);
    const auto column = [&](double at) { return static_cast<int>(std::clamp<double>(at, limits.left, limits.right)); };
    const auto row = [&](double at) { return static_cast<int>(std::clamp<double>(at, limits.top, limits.bottom)); };
    return {column(low.column - margin), column(high.column + 0.51 + margin), row(high.row - margin),
            row(low.row + 0.51 + margin)};
  }

  /// Which samples may lie in a cell. Newton's method is slow to refuse the others, so this cuts the cell into pieces
  /// that are straight to within a sample, and takes their boxes.
  std::vector<bool> samples_near(const meshing::CellShape& shape, const meshing::GeometryElement& geometry,
                                 const Window& window) {
    const int pieces = std::max(window.width(), window.height()) / 8 + 2;
    std::vector<bool> is_near(window.index(window.left, window.bottom));
    std::vector<Point> line(pieces + 1), previous(pieces + 1);
    for (int j = 0; j <= pieces; ++j, line.swap(previous)) {
      const double t = 1.0 * j / pieces, length = geometry.type() == CellType::triangle ? 1 - t : 1;
      for (int i = 0; i <= pieces; ++i) {
        geometry.evaluate({length * i / pieces, t}, room_);
        line[i] = shape.position(room_);
        if (i == 0 || j == 0) continue;
        meshing::Box box;
        for (const Point& corner : {line[i - 1], line[i], previous[i - 1], previous[i]}) box.include(corner);
        const Window piece = window_on(box, 1, window);
        for (int row = piece.top; row < piece.bottom; ++row)
          std::fill_n(is_near.begin() + window.index(piece.left, row), piece.width(), true);
      }
    }
    return is_near;
  }

  void cover_cell(const ReferenceElement& element, const op2::MapRow& nodes, const meshing::CellShapes& shapes,
                  std::int32_t cell) {
    const Window window = window_on(shapes.box(cell), 0, {0, raster_.columns(), 0, raster_.rows()});
    const meshing::CellShape shape(shapes, cell);
    const bool tries_all = shapes.element().is_affine() || window.width() * window.height() < 200;
    const std::vector<bool> is_near = tries_all ? std::vector<bool>() : samples_near(shape, shapes.element(), window);
    const auto facets = meshing::facet_distances(shapes.element().type());
    constexpr double slack = 1e-9;  // so that a sample on an edge never falls between two cells
    for (int row = window.top; row < window.bottom; ++row) {
      for (int column = window.left; column < window.right; ++column) {
        if (!tries_all && !is_near[window.index(column, row)]) continue;
        const std::optional<meshing::Preimage> found = shape.preimage(position(column, row), room_);
        if (!found) continue;
        const Point& point = found->reference;
        if (!std::ranges::all_of(facets, [&](const auto& distance) { return distance(point) >= -slack; })) continue;
        hits_.push_back({&sample(column, row), nodes});
        reference_points_.insert(reference_points_.end(), {point[0], point[1]});
        if (hits_.size() == 1024) evaluate_hits(element);
      }
    }
  }

  // The basis is evaluated for many points at once, whichever cells they are in.
  void evaluate_hits(const ReferenceElement& element) {
    if (hits_.empty()) return;
    const std::vector<double> basis = element.evaluate(reference_points_);
    std::vector<double> entries(grid_.value_count());
    for (const double* weight = basis.data(); const Hit& hit : hits_) {
      std::ranges::fill(entries, 0);
      for (int i = 0; i < element.node_count(); ++i, ++weight) {
        const auto values = grid_.values(hit.nodes[i]);
        for (std::size_t k = 0; k < entries.size(); ++k) entries[k] += *weight * values[k];
      }
      *hit.sample = std::max(*hit.sample, drawn_value(entries));
    }
    hits_.clear();
    reference_points_.clear();
  }

  const NodalGrid& grid_;
  bool take_magnitude_;
  Raster& raster_;
  std::vector<Hit> hits_;
  std::vector<double> reference_points_;  // (hits, 2)
  meshing::GeometryElement::Basis room_;
};

}  // namespace

Raster rasterise(const NodalGrid& grid, bool take_magnitude, int size) {
  const auto coordinates = grid.mesh().coordinates().read_with_ghosts();
  Raster raster{.x = extent(grid, coordinates, 0), .y = extent(grid, coordinates, 1)};
  const double longer_side = std::max(raster.x.length(), raster.y.length());
  const auto pixels = [&](const Interval& side) {
    return std::max<int>(1, std::lround(side.length() / longer_side * size));
  };
  raster.width = pixels(raster.x);
  raster.height = pixels(raster.y);

  world().fail_together([&] {
    raster.samples.assign(raster.rows() * raster.columns(), Raster::outside);
    Sampler sampler(grid, take_magnitude, raster);
    sampler.sample_nodes();
    for (int block = 0; block < std::ssize(grid.mesh().blocks()); ++block)
      sampler.sample_cells(block, meshing::shapes_of(grid.mesh(), block, coordinates));
  });
  raster.extremes = over_all_ranks(raster.extremes);
  double* const samples = raster.samples.data();
  MPI_Reduce(world().rank() == 0 ? MPI_IN_PLACE : samples, world().rank() == 0 ? samples : nullptr,
             static_cast<int>(raster.samples.size()), MPI_DOUBLE, MPI_MAX, 0, world().handle());
  return raster;
}

}  // namespace weft::io

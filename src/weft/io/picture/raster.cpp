#include <weft/io/picture/raster.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <array>
#include <cmath>

namespace weft::io {
namespace {

Interval over_all_ranks(const Interval& local) { return {world().min(local.low), world().max(local.high)}; }

Interval extent(const NodalGrid& grid, int axis) {
  Interval local;
  for (std::int32_t node = 0; node < grid.node_count(); ++node) {
    const double coordinate = grid.position(node)[axis];
    local.include(std::isfinite(coordinate) ? coordinate : Raster::not_finite);
  }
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
      const auto [column, row] = place(node);
      sample(std::clamp<int>(column, 0, raster_.columns() - 1), std::clamp<int>(row, 0, raster_.rows() - 1)) =
          Raster::not_finite;
    }
  }

  void sample_cells(int block) {
    const ReferenceElement& element = grid_.element(block);
    const op2::Map& cell_nodes = grid_.cell_nodes(block);
    for (std::int32_t cell = 0, count = cell_nodes.from().size(); cell < count; ++cell) {
      const auto nodes = cell_nodes.row(cell);
      cover_triangle(element, nodes, place(nodes[0]), place(nodes[1]), place(nodes[2]));  // the corners come first
    }
    evaluate_hits(element);
  }

 private:
  /// In samples from the top left corner, so that sample (i, j) lies at (i + 1/2, j + 1/2).
  struct Place {
    double column, row;
  };
  struct Hit {
    double* sample;
    const std::int32_t* nodes;
  };

  Place place(std::int32_t node) const {
    const auto position = grid_.position(node);
    return {raster_.x.fraction(position[0]) * raster_.columns(),
            (1 - raster_.y.fraction(position[1])) * raster_.rows()};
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

  static std::pair<int, int> samples_between(std::initializer_list<double> places, int count) {
    const auto [low, high] = std::minmax(places);
    return {std::max(0, static_cast<int>(low)), std::min(count, static_cast<int>(high + 0.51))};
  }

  void cover_triangle(const ReferenceElement& element, std::span<const std::int32_t> nodes, Place a, Place b, Place c) {
    const auto [left, right] = samples_between({a.column, b.column, c.column}, raster_.columns());
    const auto [top, bottom] = samples_between({a.row, b.row, c.row}, raster_.rows());
    const auto cross = [&](Place p, Place q) {
      return (p.column - a.column) * (q.row - a.row) - (p.row - a.row) * (q.column - a.column);
    };
    const double area = cross(b, c);
    constexpr double slack = 1e-9;  // so that a sample on an edge never falls between two cells
    for (int row = top; row < bottom; ++row) {
      for (int column = left; column < right; ++column) {
        const Place point{column + 0.5, row + 0.5};
        const double s = cross(point, c) / area, t = cross(b, point) / area;
        if (!(s >= -slack && t >= -slack && s + t <= 1 + slack)) continue;
        hits_.push_back({&sample(column, row), nodes.data()});
        reference_points_.insert(reference_points_.end(), {s, t});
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
};

}  // namespace

Raster rasterise(const NodalGrid& grid, bool take_magnitude, int size) {
  Raster raster{.x = extent(grid, 0), .y = extent(grid, 1)};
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
    for (int block = 0; block < std::ssize(grid.mesh().blocks()); ++block) sampler.sample_cells(block);
  });
  raster.extremes = over_all_ranks(raster.extremes);
  double* const samples = raster.samples.data();
  MPI_Reduce(world().rank() == 0 ? MPI_IN_PLACE : samples, world().rank() == 0 ? samples : nullptr,
             static_cast<int>(raster.samples.size()), MPI_DOUBLE, MPI_MAX, 0, world().handle());
  return raster;
}

}  // namespace weft::io

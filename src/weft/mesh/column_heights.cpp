#include <weft/mesh/column_heights.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/extrusion.hpp>
#include <weft/mesh/facet_shape.hpp>
#include <weft/mesh/geometry_nodes.hpp>
#include <weft/mesh/spread.hpp>
#include <weft/op2/par_loop.hpp>

#include <fmt/format.h>

namespace weft::meshing {
namespace {

bool is_radial(const Mesh& extruded) {
  return extruded.geometric_dimension() == extruded.base()->geometric_dimension();
}

void write_columns(const Mesh& extruded, std::span<const double> levels, std::span<const double> bottom,
                   std::span<const double> top) {
  const auto below = extruded.base()->coordinates().read();
  const auto coordinates = extruded.coordinates().write();
  const Points feet{extruded.base()->geometric_dimension(), below};
  const ColumnPattern column = geometry_column(extruded);
  const int dim = extruded.geometric_dimension();
  const bool radial = is_radial(extruded);
  world().fail_together([&] {
    for (std::size_t k = 0; k < feet.size(); ++k) {
      const Point foot = feet[k];
      const double radius = std::sqrt(dot(foot, foot));
      const auto refuse = [&](std::string_view fault) {
        fail("the column at ({:.6g}) would reach from {:.6g} to {:.6g}, {}",
             fmt::join(std::span(foot).first(feet.dim), ", "), bottom[k], top[k], fault);
      };
      if (!(bottom[k] < top[k]) || !std::isfinite(top[k] - bottom[k])) refuse("but its top must lie above its bottom");
      if (radial && !(std::min(radius, radius + bottom[k]) > 0)) refuse("and so touch the origin");
      for (int layer = 0; layer < column.layers; ++layer) {
        const double low = std::lerp(bottom[k], top[k], levels[layer]),
                     high = std::lerp(bottom[k], top[k], levels[layer + 1]),
                     scale = std::max(std::abs(low), std::abs(high)) + (radial ? radius : 0);
        if (!(high - low > 64 * std::numeric_limits<double>::epsilon() * scale))
          refuse(fmt::format("and layer {} is too thin there to tell its faces apart", layer));
        for (int node = 0; node < column.nodes; ++node) {
          const double height = std::lerp(low, high, node / (column.nodes - 1.0));
          Point x = radial ? (1 + height / radius) * foot : foot;
          if (!radial) x[dim - 1] = height;
          std::copy_n(x.begin(), dim, &coordinates[(k * column.height() + column.first(node) + layer) * dim]);
        }
      }
    }
  });
}

// Each cell of a periodic base has nodes of its own, so nothing else makes the two sides of a wall equally tall.
void require_fitting_seams(const Mesh& base, std::span<const double> bottom, std::span<const double> top) {
  const std::vector<op2::Map> joined = joined_nodes(base);
  const Spread spread(joined[0].to(), 1);
  for (std::size_t block = 0; block < joined.size(); ++block) {
    const auto nodes = base.blocks()[block].nodes.values();
    std::vector<double> heights(nodes.size());
    std::ranges::transform(nodes, heights.begin(), [&](std::int32_t node) { return top[node] - bottom[node]; });
    spread.include(joined[block], heights);
  }
  const auto low = spread.low.read_with_ghosts(), high = spread.high.read_with_ghosts();
  world().fail_together([&] {
    for (int block = 0; block < std::ssize(joined); ++block) {
      const auto nodes = joined[block].values();
      for (std::size_t k = 0; k < nodes.size(); ++k) {
        if (high[nodes[k]] - low[nodes[k]] <= 1e-5 * low[nodes[k]]) continue;
        fail(
            "a column on cell {} of the base would be {:.6g} tall on one side of a periodic seam and {:.6g} on the "
            "other; the top minus the bottom must be periodic",
            base.cell_numbers(block)[k / joined[block].arity()], low[nodes[k]], high[nodes[k]]);
      }
    }
  });
}

// The layers between the lowest and the highest are then sound too.
void require_volumes(const Mesh& extruded) {
  const auto coordinates = extruded.coordinates().read_with_ghosts();
  const int layers = extruded.layers();
  world().fail_together([&] {
    for (int block = 0; block < std::ssize(extruded.blocks()); ++block) {
      const CellShapes shapes = shapes_of(extruded, block, coordinates);
      for (std::int32_t first = 0; first < shapes.size(); first += layers) {
        const Handedness lowest = CellShape(shapes, first).handedness();
        if (lowest <= Handedness::left && lowest == CellShape(shapes, first + layers - 1).handedness()) continue;
        fail("the column on cell {} of the base would have no volume, or turn over somewhere",
             extruded.base()->cell_number(block, first / layers));
      }
    }
  });
}

// Two columns that lie on the same side of their wall give it the same outward normal.
void require_no_folds(const Mesh& extruded) {
  const Entities& walls = extruded.base()->entities(extruded.dimension() - 2);
  const op2::Dat<double> sums(walls.set, 3, "normals");
  for (int block = 0; const op2::Map& map : walls.from_cells) {
    const auto coordinates = extruded.coordinates().read_with_ghosts();
    const CellShapes shapes = shapes_of(extruded, block++, coordinates);
    for (int local = 0; local < map.arity(); ++local) {
      const FacetShapes facets(shapes, local);
      std::vector<Point> normals(map.from().size());
      for (std::int32_t k = 0; k < std::ssize(normals); ++k) normals[k] = facets.normal(k * extruded.layers());
      const op2::Dat<double> given(map.from(), 3, as_coordinates(normals, 3));
      const auto add = [](double* sum, const double* normal) {
        std::transform(sum, sum + 3, normal, sum, std::plus());
      };
      op2::par_loop(add, map.from(), op2::inc(sums, map[local]), op2::read(given));
    }
  }
  const auto is_doubled = [](const Point& sum) { return dot(sum, sum) > 3; };
  if (world().any(std::ranges::any_of(as_points(sums.read(), 3), is_doubled)))
    fail("columns of a radial extrusion would overlap, since the base folds back as seen from the origin");
}

}  // namespace

void place_columns(const Mesh& extruded, std::span<const double> levels, std::span<const double> bottom,
                   std::span<const double> top) {
  write_columns(extruded, levels, bottom, top);
  if (extruded.is_periodic()) require_fitting_seams(*extruded.base(), bottom, top);
  if (is_radial(extruded) || extruded.geometry_degree() > 1) require_volumes(extruded);
  const bool fills_space = extruded.dimension() == extruded.geometric_dimension();
  if (is_radial(extruded) && fills_space && !extruded.is_periodic()) require_no_folds(extruded);
}

}  // namespace weft::meshing

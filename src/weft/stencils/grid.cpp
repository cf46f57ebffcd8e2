#include <weft/stencils/grid.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/stencils/language/symbol.hpp>

#include <cmath>
#include <limits>

namespace weft::stencils {
namespace {

constexpr int max_points_along_axis = 1 << 29;
constexpr double max_points_per_rank = 1e10;

GridOptions completed(GridOptions options) {
  const std::size_t dimension = options.shape.size();
  if (dimension < 1 || dimension > 3) fail("a grid has 1 to 3 axes, but its shape has {} entries", dimension);
  if (!options.extent.empty() && !options.spacing.empty()) fail("give a grid its extent or its spacing, not both");
  if (options.extent.empty() && options.spacing.empty()) options.extent.assign(dimension, 1);
  if (options.origin.empty()) options.origin.assign(dimension, 0);
  const bool has_extent = !options.extent.empty();
  const std::vector<double> lengths = has_extent ? options.extent : options.spacing;
  const char* kind = has_extent ? "extent" : "spacing";
  if (lengths.size() != dimension || options.origin.size() != dimension) {
    fail("a grid's shape has {} entries, but its {} has {} and its origin {}", dimension, kind, lengths.size(),
         options.origin.size());
  }
  options.extent = options.spacing = lengths;
  double size = 1;
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    const int points = options.shape[axis], least = has_extent ? 2 : 1;
    if (points < least || points > max_points_along_axis) {
      fail("a grid with a given {} has {} to {} points along each axis, not {}", kind, least, max_points_along_axis,
           points);
    }
    if (!std::isfinite(lengths[axis]) || lengths[axis] <= 0)
      fail("a grid's {} must be positive, not {}", kind, lengths[axis]);
    if (!std::isfinite(options.origin[axis])) fail("a grid's origin cannot be {}", options.origin[axis]);
    if (has_extent) options.spacing[axis] /= points - 1;
    options.extent[axis] = options.spacing[axis] * (points - 1);
    size *= points;
  }
  if (size > max_points_per_rank * world().size())
    fail("a grid of {:.3g} points needs more ranks than {}", size, world().size());
  return options;
}

void require_width(int width) {
  if (width < 0 || width > max_points_along_axis) fail("a layer cannot be {} points wide", width);
}

}  // namespace

Grid::Grid(const GridOptions& options) : state_(std::make_shared<GridState>()) {
  world().fail_together([&] { state_->options = completed(options); });
  state_->real = options.dtype == Precision::float32 ? ScalarType::float32 : ScalarType::float64;
  state_->box = {{}, state_->inner(options.shape, 1)};
  const int ranks = world().size(), planes = options.shape[0];
  state_->starts.resize(ranks + 1);
  for (int rank = 0; rank <= ranks; ++rank)
    state_->starts[rank] = rank * (planes / ranks) + std::min(rank, planes % ranks);
}

int Grid::dimension() const { return state_->dimension(); }
const std::vector<int>& Grid::shape() const { return state_->options.shape; }
const std::vector<double>& Grid::spacing() const { return state_->options.spacing; }
const std::vector<double>& Grid::origin() const { return state_->options.origin; }
Precision Grid::dtype() const { return state_->options.dtype; }
std::int64_t Grid::size() const { return state_->box.volume(); }

std::array<int, 2> Grid::local_range() const {
  return {state_->starts[world().rank()], state_->starts[world().rank() + 1]};
}

const op2::Set& Grid::points() const {
  if (state_->points) return *state_->points;
  const std::int64_t count = state_->owned().volume();
  if (world().max(count) > std::numeric_limits<std::int32_t>::max())
    fail("a rank has too many of this grid's points for a set");
  return state_->points.emplace(static_cast<std::int32_t>(count), "grid points");
}

Expr Grid::coordinate(int axis) const {
  state_->inner_axis(axis);
  return {kernels::symbol(Symbol::shared(Symbol::Kind::coordinate), axis), *this};
}
Expr Grid::x() const { return coordinate(0); }
Expr Grid::y() const { return coordinate(1); }
Expr Grid::z() const { return coordinate(2); }
Expr Grid::dt() const { return {kernels::symbol(Symbol::shared(Symbol::Kind::dt), 0), *this}; }
Expr Grid::time() const { return {kernels::symbol(Symbol::shared(Symbol::Kind::time), 0), *this}; }

SubDomain Grid::box(const std::vector<int>& begin, const std::vector<int>& end) const {
  const Box box{state_->inner(begin, 0), state_->inner(end, 1)};
  for (int axis = 0; axis < dimension(); ++axis) {
    if (begin[axis] < 0 || begin[axis] > end[axis] || end[axis] > shape()[axis]) {
      fail("a box from {} to {} along axis {} does not lie in a grid of {} points", begin[axis], end[axis], axis,
           shape()[axis]);
    }
  }
  return {*this, box};
}

SubDomain Grid::left(int axis, int width) const {
  require_width(width);
  return {*this, state_->box.slice(state_->inner_axis(axis), 0, width)};
}

SubDomain Grid::right(int axis, int width) const {
  require_width(width);
  const int along = state_->inner_axis(axis);
  return {*this, state_->box.slice(along, shape()[axis] - width, shape()[axis])};
}

SubDomain Grid::boundary(int width) const { return interior(0) - interior(width); }

SubDomain Grid::interior(int width) const {
  require_width(width);
  return {*this, state_->box.grown(state_->inner(std::vector(dimension(), -width), 0))};
}

SubDomain SubDomain::operator|(const SubDomain& other) const {
  SubDomain all = *this;
  for (const SubDomain rest = other - *this; const Box& box : rest.boxes_) all.boxes_.add(box);
  return all;
}

SubDomain SubDomain::operator-(const SubDomain& other) const {
  if (grid_ != other.grid_) fail("sub-domains of different grids cannot be combined");
  SubDomain rest = *this;
  rest.boxes_.remove(other.boxes_);
  return rest;
}

}  // namespace weft::stencils

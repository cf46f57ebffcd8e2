#include <weft/mesh/cell_shape.hpp>

#include <cmath>
#include <numeric>

namespace weft::meshing {
namespace {

Point unit(const Point& a) { return (1 / std::hypot(a[0], a[1], a[2])) * a; }

}  // namespace

CellShapes::CellShapes(const GeometryElement& element, Points points, std::optional<std::span<const std::int32_t>> rows)
    : element_(&element), points_(points), rows_(rows), arity_(element.node_count()) {
  std::iota(columns_.begin(), columns_.end(), 0);
}

CellShapes::CellShapes(const GeometryElement& element, Points points, const op2::Map& rows)
    : CellShapes(element, points, rows.stored()) {
  if (rows.is_extruded()) extruded_ = &rows;
}

CellShapes CellShapes::from_vertices(CellType type, Points points, std::span<const std::int32_t> vertices) {
  CellShapes shapes(GeometryElement::get(type, 1), points, vertices);
  for (std::uint8_t corner = 0; const int node : shapes.element().vertex_nodes()) shapes.columns_[node] = corner++;
  return shapes;
}

// A straight cell lies among its vertices, and a curved one strays from it by at most the Lebesgue constant times as
// much as its nodes do.
Box CellShapes::box(std::size_t cell) const {
  constexpr double lebesgue_constant = 4.5;  // the largest, of cubic hexahedra, is 4.34
  Box box;
  for (const int corner : element_->vertex_nodes()) box.include(node(cell, corner));
  if (element_->degree() == 1) return box;
  const std::span<const int> straight_nodes = GeometryElement::get(element_->type(), 1).vertex_nodes();
  Point bulge{};
  for (int k = 0; const GeometryElement::Basis& weights : element_->straight_at_nodes()) {
    Point deviation = node(cell, k++);
    for (int corner = 0; const int straight : straight_nodes)
      deviation = deviation - weights[straight].value * vertex(cell, corner++);
    bulge = larger(bulge, absolute(deviation));
  }
  return {box.low - lebesgue_constant * bulge, box.high + lebesgue_constant * bulge};
}

void CellShapes::append_nodes(std::size_t cell, std::vector<double>& coordinates) const {
  for (int k = 0; k < arity_; ++k) std::copy_n(node(cell, k).begin(), points_.dim, std::back_inserter(coordinates));
}

CellShapes shapes_of(const Mesh& mesh, int block, std::span<const double> coordinates) {
  const CellBlock& cells = mesh.blocks()[block];
  return {
      GeometryElement::get(cells.type, mesh.geometry_degree()), {mesh.geometric_dimension(), coordinates}, cells.nodes};
}

CellShape::CellShape(const CellShapes& shapes, std::size_t cell)
    : element_(shapes.element()), space_dimension_(shapes.points().dim), origin_(shapes.node(cell, 0)) {
  for (int k = 0; k < element_.node_count(); ++k) {
    const Point node = shapes.node(cell, k);
    offsets_[k] = node - origin_;
    magnitude_ = larger(magnitude_, absolute(node));
  }
}

Point CellShape::offset(const GeometryElement::Basis& basis) const {
  Point sum{};
  for (std::size_t k = 1; k < basis.size(); ++k) sum = sum + basis[k].value * offsets_[k];
  return sum;
}

Frame CellShape::frame(const GeometryElement::Basis& basis) const {
  const int dim = element_.dimension();
  Point a{}, b{}, c{};
  for (std::size_t k = 1; k < basis.size(); ++k) {
    a = a + basis[k].gradient[0] * offsets_[k];
    b = b + basis[k].gradient[1] * offsets_[k];
    c = c + basis[k].gradient[2] * offsets_[k];
  }
  if (dim == space_dimension_) {
    if (dim < 2) b[1] = 1;
    if (dim < 3) c[2] = 1;
  } else {
    if (dim < 2) b = unit(cross(std::abs(a[2]) < std::abs(a[0]) ? Point{0, 0, 1} : Point{1, 0, 0}, a));
    c = unit(cross(a, b));
  }
  return {{a, b, c}, dot(a, cross(b, c))};
}

std::optional<Preimage> CellShape::preimage_from(Point reference, const Point& target,
                                                 GeometryElement::Basis& basis) const {
  constexpr int most_steps = 60;  // the method is slow where the Jacobian vanishes
  const int dim = element_.dimension();
  const bool is_affine = element_.is_affine();
  for (int steps = 0; steps < most_steps; ++steps) {
    if (!is_affine) element_.evaluate(reference, basis);
    const Frame local = is_affine ? central_frame() : frame(basis);
    const Point way = target - origin_ - (is_affine ? Point{} : offset(basis));
    const std::array duals{local.dual(0), local.dual(1), local.dual(2)};
    Point step{}, across{};
    for (int axis = 0; axis < 3; ++axis) (axis < dim ? step : across)[axis] = dot(duals[axis], way);
    const double length = std::ranges::max(absolute(step));
    reference = reference + (is_affine ? 1 : std::min(1.0, 0.4 / length)) * step;
    if (is_affine || length < 1e-9) return Preimage{reference, duals, std::ranges::max(absolute(across))};
    if (!(std::ranges::max(absolute(reference)) < 3)) break;
  }
  return std::nullopt;
}

// Outside a strongly curved cell its map folds over, so a start from the centre may end at the wrong one of two.
std::optional<Preimage> CellShape::preimage(const Point& target, GeometryElement::Basis& basis) const {
  if (element_.is_affine()) return preimage_from({}, target, basis);
  const Point centre = reference_centre(element_.type());
  const auto is_inside = [&](const std::optional<Preimage>& found) {
    const auto admits = [&](const FacetDistance& facet) { return facet(found->reference) > -1e-6; };
    return found && std::ranges::all_of(facet_distances(element_.type()), admits);
  };
  const std::optional<Preimage> first = preimage_from(centre, target, basis);
  if (is_inside(first)) return first;
  const auto gap = [way = target - origin_](const Point& offset) { return dot(way - offset, way - offset); };
  const auto nearest = std::ranges::min_element(std::span(offsets_).first(element_.node_count()), {}, gap);
  const auto second = preimage_from(0.9 * element_.nodes()[&*nearest - offsets_.data()] + 0.1 * centre, target, basis);
  return is_inside(second) ? second : first;
}

double CellShape::noise(const Frame& frame) const {
  double sum = 0;
  for (int i = 0; i < element_.dimension(); ++i)
    sum += dot(magnitude_, cross(absolute(frame.tangents[(i + 1) % 3]), absolute(frame.tangents[(i + 2) % 3]), +1));
  return 4 * std::numeric_limits<double>::epsilon() * sum;
}

Handedness CellShape::handedness() const {
  const Frame centre = central_frame();
  const int dim = element_.dimension();
  // A corner of 180 degrees or a quarter-point node gives zero, up to the digits that a file keeps.
  const double margin = noise(centre) * element_.node_count() + 1e-6 * std::abs(centre.determinant);
  bool has_right = false, has_left = false;
  for (const GeometryElement::Basis& basis : element_.samples().subspan(element_.is_affine() ? 1 : 0)) {
    auto [a, b, c] = frame(basis).tangents;
    if (dim < 2) b = centre.tangents[1];
    if (dim < 3) c = centre.tangents[2];
    const double determinant = dot(a, cross(b, c));
    has_right = has_right || determinant > margin;
    has_left = has_left || determinant < -margin;
  }
  if (has_right && has_left) return Handedness::tangled;
  if (!(std::abs(centre.determinant) > noise(centre))) return Handedness::degenerate;
  return centre.determinant > 0 ? Handedness::right : Handedness::left;
}

}  // namespace weft::meshing

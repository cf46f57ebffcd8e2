#pragma once

#include <weft/mesh/geometry_element.hpp>
#include <weft/mesh/mesh.hpp>

#include <cstdint>
#include <optional>
#include <span>

namespace weft::meshing {

/// Where the nodes of some cells of one type lie, whoever stores them.
class CellShapes {
 public:
  /// `rows` lists each cell's nodes among the points. Without it, each cell has the next points in turn.
  CellShapes(const GeometryElement& element, Points points, std::optional<std::span<const std::int32_t>> rows = {});

  /// The same for the rows of a map, which must outlive this.
  CellShapes(const GeometryElement& element, Points points, const op2::Map& rows);

  /// Straight cells, by the rows of their vertices.
  static CellShapes from_vertices(CellType type, Points points, std::span<const std::int32_t> vertices);

  const GeometryElement& element() const { return *element_; }
  const Points& points() const { return points_; }
  std::int32_t size() const {
    if (extruded_ != nullptr) return extruded_->from().size();
    return static_cast<std::int32_t>((rows_ ? rows_->size() : points_.size()) / arity_);
  }

  Point node(std::size_t cell, int k) const {
    if (extruded_ != nullptr) return points_[extruded_->row(static_cast<std::int32_t>(cell))[k]];
    return points_[rows_ ? (*rows_)[cell * arity_ + columns_[k]] : cell * arity_ + k];
  }
  Point vertex(std::size_t cell, int corner) const { return node(cell, element_->vertex_nodes()[corner]); }

  /// The mean of the nodes.
  Point centroid(std::size_t cell) const {
    Point sum{};
    for (int k = 0; k < arity_; ++k) sum = sum + node(cell, k);
    return (1.0 / arity_) * sum;
  }

  /// Holds all of a cell, however it bulges between its nodes.
  Box box(std::size_t cell) const;

  /// Appends the coordinates of a cell's nodes.
  void append_nodes(std::size_t cell, std::vector<double>& coordinates) const;

 private:
  const GeometryElement* element_;
  Points points_;
  std::optional<std::span<const std::int32_t>> rows_;
  const op2::Map* extruded_ = nullptr;  // in place of those rows
  int arity_;
  std::array<std::uint8_t, max_geometry_nodes> columns_;  // of the nodes in a row
};

/// Those of a block of a mesh, given its coordinates with ghosts.
CellShapes shapes_of(const Mesh& mesh, int block, std::span<const double> coordinates);

/// The derivatives of a cell's map at a point. Unit vectors at right angles to them fill the missing dimensions.
struct Frame {
  /// The gradient of a reference coordinate, or of the distance from the cell in a missing dimension.
  Point dual(int axis) const { return (1 / determinant) * cross(tangents[(axis + 1) % 3], tangents[(axis + 2) % 3]); }

  std::array<Point, 3> tangents;
  double determinant;  ///< positive if the cell has fewer dimensions than its space
};

/// The point of the reference cell, or near it, whose image is closest to a point in space.
struct Preimage {
  Point reference;
  std::array<Point, 3> duals;  ///< of the frame there
  double distance;             ///< between the two; 0 if the cell fills its space
};

enum class Handedness : std::uint8_t { right, left, degenerate, tangled };

/// The map of one cell.
class CellShape {
 public:
  CellShape(const CellShapes& shapes, std::size_t cell);

  Point position(const GeometryElement::Basis& basis) const { return origin_ + offset(basis); }

  Frame frame(const GeometryElement::Basis& basis) const;
  Frame central_frame() const { return frame(element_.samples()[0]); }

  /// By Newton's method, which may fail for a point outside the cell. `basis` is room to work in.
  std::optional<Preimage> preimage(const Point& target, GeometryElement::Basis& basis) const;

  /// Degenerate if rounding the coordinates could account for all of its size, and tangled if it turns over somewhere.
  Handedness handedness() const;

 private:
  std::optional<Preimage> preimage_from(Point reference, const Point& target, GeometryElement::Basis& basis) const;
  Point offset(const GeometryElement::Basis& basis) const;
  double noise(const Frame& frame) const;

  const GeometryElement& element_;
  int space_dimension_;
  Point origin_, magnitude_{};
  std::array<Point, max_geometry_nodes> offsets_;  // of the nodes from the first
};

}  // namespace weft::meshing

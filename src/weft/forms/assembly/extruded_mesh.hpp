#pragma once

#include <weft/forms/language/expr.hpp>
#include <weft/mesh/mesh.hpp>

#include <initializer_list>
#include <optional>
#include <vector>

namespace weft {

enum class ExtrusionType : std::uint8_t {
  uniform,  ///< along a new last axis
  radial,   ///< away from the origin, for a curve or a surface round it
};

/// One height for all layers, or one for each from the bottom up. By default they are equal and add up to 1.
struct LayerHeights {
  LayerHeights() = default;
  LayerHeights(double height) : all(height) {}
  LayerHeights(std::vector<double> heights) : each(std::move(heights)) {}
  LayerHeights(std::initializer_list<double> heights) : each(heights) {}

  std::optional<double> all;
  std::optional<std::vector<double>> each;
};

struct ExtrusionOptions {
  LayerHeights layer_height;

  /// Numbers, or continuous expressions on the base. The bottom is 0 by default. A top stretches each column to reach
  /// it, so that only the ratios of the layers' heights count.
  std::optional<Expr> bottom, top;

  ExtrusionType extrusion_type = ExtrusionType::uniform;
};

/// A column of layers on each cell of a mesh of one or two dimensions, on that cell's rank. It stores the maps of one
/// layer only.
class ExtrudedMesh : public Mesh {
 public:
  /// Collective.
  ExtrudedMesh(const Mesh& base, int layers, const ExtrusionOptions& options = {});
};

}  // namespace weft

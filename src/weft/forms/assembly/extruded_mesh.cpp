#include <weft/forms/assembly/extruded_mesh.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/interpolation.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/kernels/traversal.hpp>
#include <weft/mesh/column_heights.hpp>
#include <weft/mesh/extrusion.hpp>

namespace weft {
namespace {

int extruded_space_dimension(const Mesh& base, ExtrusionType type) {
  const int dim = base.geometric_dimension();
  const bool has_room = base.dimension() < dim;
  if (type == ExtrusionType::uniform && dim == 3 && has_room) {
    fail(
        "a curve or surface in 3D has no axis left to be extruded along; use {{.extrusion_type = "
        "ExtrusionType::radial}}");
  }
  if (type == ExtrusionType::radial && !has_room)
    fail("a radial extrusion needs a curve or a surface, but this mesh fills its {} dimensions", dim);
  return type == ExtrusionType::radial ? dim : dim + 1;
}

// The height under each layer, and then that of them all.
std::vector<double> levels_of(const LayerHeights& heights, int layers) {
  std::vector<double> levels(layers + 1);
  world().fail_together([&] {
    const auto& [all, each] = heights;
    if (each && std::ssize(*each) != layers)
      fail("an extruded mesh of {} layers needs as many heights, not {}", layers, each->size());
    for (int layer = 0; layer < layers; ++layer) {
      const double height = each ? (*each)[layer] : all.value_or(1);
      if (!(height > 0) || !std::isfinite(height)) fail("layer {} cannot have the height {}", layer, height);
      levels[layer + 1] = each ? levels[layer] + height : (layer + 1) * height / (all ? 1 : layers);
    }
  });
  std::vector<double> first = levels;
  world().broadcast(first);
  if (world().any(first != levels)) fail("an extruded mesh needs the same heights of its layers on all ranks");
  return levels;
}

// At the owned nodes of the base's coordinates.
std::vector<double> heights_at_nodes(const Mesh& base, const Expr& height, const char* role) {
  const FunctionSpace space(base, {{{geometry_element(base)}}});
  const Expr checked = checked_value(fmt::format("the {} of an extruded mesh", role), space, height);
  for (const kernels::Node& node : kernels::post_order(checked.entries())) {
    const auto terminal = Terminal::of(node);
    if (!terminal) continue;
    const Family family = terminal->source->space ? element_of(*terminal, {})->family : Family::lagrange;
    if (terminal->order() == 0 && !terminal->source->is_shape() &&
        (family == Family::lagrange || family == Family::real))
      continue;
    fail("the {} of an extruded mesh must be continuous, or its columns would part; project it into Lagrange first",
         role);
  }
  if (const kernels::Node& value = checked.entries()[0]; value->op == kernels::Op::literal) {
    std::vector<double> same(space.layout().nodes.size(), value->value);
    return same;
  }
  const auto values = Function(space).interpolate(checked).dat().read();
  return {values.begin(), values.end()};
}

}  // namespace

ExtrudedMesh::ExtrudedMesh(const Mesh& base, int layers, const ExtrusionOptions& options)
    : Mesh(meshing::extrude(base, layers, extruded_space_dimension(base, options.extrusion_type))) {
  std::vector<double> levels = levels_of(options.layer_height, layers);
  const double total = levels.back();
  for (double& level : levels) level /= total;
  const std::vector<double> bottom = heights_at_nodes(base, options.bottom.value_or(0), "bottom");
  std::vector<double> top = options.top ? heights_at_nodes(base, *options.top, "top") : bottom;
  for (double& height : top) height += options.top ? 0 : total;
  meshing::place_columns(*this, levels, bottom, top);
}

}  // namespace weft

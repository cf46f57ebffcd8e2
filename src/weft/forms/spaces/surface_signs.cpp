#include <weft/forms/spaces/surface_signs.hpp>

#include <weft/base/cache.hpp>
#include <weft/forms/spaces/layout.hpp>
#include <weft/mesh/surface_sides.hpp>

namespace weft {

// The nodes of DG(0) count through the blocks, as the signs do.
const op2::Dat<double>& surface_signs(const Mesh& mesh) {
  return mesh.cache().get<op2::Dat<double>>("surface signs", [&] {
    std::vector<double> values;
    for (const auto& [by_numbers, outer] : meshing::surface_sides(mesh))
      values.insert(values.end(), {by_numbers, outer});
    return op2::Dat<double>(layout_of(mesh, DG(0)).nodes, 2, values, "surface signs");
  });
}

}  // namespace weft

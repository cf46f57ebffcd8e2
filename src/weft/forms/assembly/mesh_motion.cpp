#include <weft/forms/assembly/mesh_motion.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/interpolation.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/mesh/cell_shape.hpp>
#include <weft/mesh/seams.hpp>

namespace weft {
namespace {

void require_same_handedness(const Mesh& mesh, const op2::Dat<double>& moved) {
  const auto before = mesh.coordinates().read_with_ghosts(), after = moved.read_with_ghosts();
  world().fail_together([&] {
    for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
      const meshing::CellShapes old_shapes = meshing::shapes_of(mesh, block, before),
                                shapes = meshing::shapes_of(mesh, block, after);
      for (std::int32_t cell = 0, cells = shapes.size(); cell < cells; ++cell) {
        const bool was_right = meshing::CellShape(old_shapes, cell).central_frame().determinant > 0;
        if (meshing::CellShape(shapes, cell).handedness() ==
            (was_right ? meshing::Handedness::right : meshing::Handedness::left))
          continue;
        fail(
            "the displacement would flatten cell {} or turn it over, or is not finite there; the mesh has not been "
            "moved",
            mesh.cell_number(block, cell));
      }
    }
  });
}

}  // namespace

void displace(const Mesh& mesh, const Expr& displacement) {
  const FunctionSpace space(mesh, {{{geometry_element(mesh), {mesh.geometric_dimension()}}}});
  const Function moved =
      Function(space).interpolate(SpatialCoordinate(mesh) + checked_value("displace", space, displacement));
  require_same_handedness(mesh, moved.dat());
  if (meshing::would_tear(mesh, moved.dat()))
    fail("the displacement jumps between cells that touch, and would tear them apart; the mesh has not been moved");
  op2::copy(moved.dat().storage(), mesh.coordinates().storage());
}

}  // namespace weft

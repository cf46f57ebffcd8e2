#include <weft/solvers/modes.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/language/terminals.hpp>

namespace weft {
namespace {

Function mode_in(const FunctionSpace& part, const Expr& value) {
  const Function field = Function(part).interpolate(value);
  Function mode(part.whole(), "mode");
  const auto from = field.dat().read();
  const auto to = mode.dat().write();
  for (std::size_t next = 0; const std::int32_t unknown : part.owned_unknowns()) to[unknown] = from[next++];
  return mode;
}

// Rotations about a distant origin would differ from translations only in their last digits.
Constant mean_vertex(const Mesh& mesh) {
  const int dimension = mesh.geometric_dimension();
  const auto coordinates = mesh.coordinates().read();
  std::vector<double> mean(dimension);
  for (std::size_t i = 0; i < coordinates.size(); ++i) mean[i % dimension] += coordinates[i];
  for (double& sum : mean) sum = world().sum(sum) / mesh.coordinates().set().global_size();
  return {Shape{dimension}, mean};
}

}  // namespace

std::vector<Function> constant_modes(const FunctionSpace& space) {
  std::vector<Function> modes;
  for (int component = 0; component < entry_count(space.shape()); ++component) {
    std::vector<double> unit(entry_count(space.shape()));
    unit[component] = 1;
    modes.push_back(mode_in(space, Constant(space.shape(), unit)));
  }
  return modes;
}

std::vector<Function> rigid_body_modes(const FunctionSpace& space) {
  const int dimension = space.mesh().geometric_dimension();
  if (space.shape() != Shape{dimension}) {
    fail("rigid-body modes need a field of vectors with {} components, not {}", dimension, to_string(space.element()));
  }
  std::vector<Function> modes = constant_modes(space);
  const Expr arm = SpatialCoordinate(space.mesh()) - mean_vertex(space.mesh());
  for (int i = 0; i < dimension; ++i) {
    for (int j = 0; j < i; ++j) {
      std::vector<double> spin(dimension * dimension);
      spin[i * dimension + j] = 1;
      spin[j * dimension + i] = -1;
      modes.push_back(mode_in(space, Constant(Shape{dimension, dimension}, spin) * arm));
    }
  }
  return modes;
}

}  // namespace weft

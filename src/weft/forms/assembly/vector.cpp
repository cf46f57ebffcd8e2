#include <weft/forms/assembly/vector.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/point_values.hpp>

#include <fmt/format.h>

#include <numeric>

namespace weft {

Vector::Vector(const FunctionSpace& space)
    : space_(space.collapse()), dat_(space_.layout().nodes, space_.layout().block_size, "vector") {}

Vector::Vector(const Function& function) : space_(function.space()), dat_(function.dat()) {
  if (space_.is_part()) fail("'{}' is a view of a part of a function, so it cannot serve as a vector", function.name());
}

void add_point_source(const Vector& vector, const std::vector<double>& point, const std::vector<double>& strength) {
  const FunctionSpace& space = vector.space();
  if (std::ssize(strength) != space.component_count())
    fail("a point source in {} needs {} values, not {}", to_string(space.element()), space.component_count(),
         strength.size());
  const std::optional<PointInCell> found = space.mesh().locate(point);
  if (!world().any(found.has_value()))
    fail("a point source cannot lie at ({}), which is outside the mesh", fmt::join(point, ", "));
  add_at(space, vector.dat(), found ? std::span(&*found, 1) : std::span<const PointInCell>(), strength);
}

double dot(const Vector& vector, const Function& function) {
  if (function.space().collapse() != vector.space()) {
    fail("dot needs a vector and a function of one space on one mesh, but got {} and {}",
         to_string(vector.space().element()), to_string(function.space().element()));
  }
  const auto b = vector.dat().read(), u = (function.space().is_part() ? function.copy() : function).dat().read();
  return world().sum(std::transform_reduce(b.begin(), b.end(), u.begin(), 0.0));
}

}  // namespace weft

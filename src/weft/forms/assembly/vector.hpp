#pragma once

#include <weft/forms/assembly/function.hpp>

namespace weft {

/// The values of a linear form on the basis functions of a space. It starts at zero, and is a handle.
class Vector {
 public:
  explicit Vector(const FunctionSpace& space);

  /// Shares a function's unknowns, so that what is assembled into it can stand in expressions.
  explicit Vector(const Function& function);

  const FunctionSpace& space() const { return space_; }
  const op2::Dat<double>& dat() const { return dat_; }

 private:
  FunctionSpace space_;
  op2::Dat<double> dat_;
};

/// Adds the linear form `inner(strength, v(point))`: a point load or source. All ranks give the same, and it counts
/// once. Throws if the point is outside the mesh. Collective.
void add_point_source(const Vector& vector, const std::vector<double>& point,
                      const std::vector<double>& strength = {1});

/// The value of the linear form at a function of its space. Collective.
double dot(const Vector& vector, const Function& function);
inline double dot(const Function& function, const Vector& vector) { return dot(vector, function); }

}  // namespace weft

#include <weft/forms/assembly/vector.hpp>

#include <weft/base/fail.hpp>
#include <weft/op2/par_loop.hpp>

#include <numeric>

namespace weft {

Vector::Vector(const FunctionSpace& space)
    : space_(space.collapse()), dat_(space_.layout().nodes, space_.layout().block_size, "vector") {}

double dot(const Vector& vector, const Function& function) {
  if (function.space().collapse() != vector.space()) {
    fail("dot needs a vector and a function of one space on one mesh, but got {} and {}",
         to_string(vector.space().element()), to_string(function.space().element()));
  }
  const op2::Dat<double> values = (function.space().is_part() ? function.copy() : function).dat();
  const op2::Global<double> total(1);
  const int dim = values.dim();
  op2::par_loop([dim](const double* b, const double* u, double* sum) { *sum = std::inner_product(b, b + dim, u, 0.0); },
                values.set(), op2::read(vector.dat()), op2::read(values), op2::inc(total));
  return total.read()[0];
}

}  // namespace weft

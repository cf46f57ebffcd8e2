#include <weft/solvers/methods/checked_product.hpp>

#include <weft/forms/assembly/product_loops.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/requirements.hpp>

namespace weft::solvers {

void checked_product(Mat matrix, const FunctionSpace& rows, const FunctionSpace& columns, const Function& function,
                     const Vector& result) {
  require_same_space(function.space().collapse(), "the function", columns, "the matrix's columns");
  require_same_space(result.space(), "the result", rows, "the matrix's rows");
  if (!function.space().is_part()) require_apart(function, result);
  multiply_into(matrix, (function.space().is_part() ? function.copy() : function).dat(), result.dat());
}

}  // namespace weft::solvers

#include <weft/solvers/system.hpp>

#include <weft/solvers/methods/constraints.hpp>
#include <weft/solvers/methods/requirements.hpp>

namespace weft {

using namespace solvers;

LinearSystem assemble_system(const Form& bilinear, const Form& linear, const std::vector<DirichletBC>& conditions,
                             MatrixFormat format) {
  require_arity(linear, 1, "the right-hand side");
  LinearSystem system{assemble_matrix(bilinear, conditions, format), assemble_vector(linear)};
  apply_conditions(system.vector, bilinear, conditions);
  return system;
}

void apply_conditions(const Vector& vector, const Form& bilinear, const std::vector<DirichletBC>& conditions) {
  require_arity(bilinear, 2, "the left-hand side");
  require_same_space(vector.space(), "the right-hand side", bilinear.test_space(), "the test function on the left");
  if (conditions.empty()) return;
  require_same_space(bilinear.test_space(), "with conditions, the test", bilinear.trial_space(), "trial functions");
  Constraints constraints(vector.space(), conditions);
  constraints.evaluate();
  constraints.lift(bilinear, vector);
  constraints.impose(vector.dat());
}

}  // namespace weft

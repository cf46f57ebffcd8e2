#include <weft/solvers/conditions/conditions.hpp>

#include <weft/base/fail.hpp>

namespace weft {

void Conditions::push_back(const AnyCondition& condition) {
  if (const auto* dirichlet = std::get_if<DirichletBC>(&condition)) {
    dirichlet_.push_back(*dirichlet);
  } else {
    multi_point_.push_back(std::get<MultiPointConstraint>(condition));
  }
}

Conditions::operator const std::vector<DirichletBC>&() const {
  if (!multi_point_.empty()) {
    fail("an assembled matrix or system takes only Dirichlet conditions; give a {} to a solver of forms, in .bcs",
         multi_point_.front().definition().name);
  }
  return dirichlet_;
}

}  // namespace weft

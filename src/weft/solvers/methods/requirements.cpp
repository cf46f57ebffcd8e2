#include <weft/solvers/methods/requirements.hpp>

#include <weft/base/fail.hpp>

namespace weft::solvers {

void require_same_space(const FunctionSpace& a, std::string_view role_of_a, const FunctionSpace& b,
                        std::string_view role_of_b) {
  if (a.mesh() != b.mesh()) fail("{} and {} are on different meshes", role_of_a, role_of_b);
  if (a != b) {
    fail("{} and {} must be in the same space, but have the elements {} and {}", role_of_a, role_of_b,
         to_string(a.element()), to_string(b.element()));
  }
}

void require_form_on(const FunctionSpace& unknown, const Form& form, int arity, std::string_view role) {
  require_arity(form, arity, role);
  require_same_space(form.test_space(), fmt::format("the test function of {}", role), unknown, "the unknown");
  if (arity == 2) {
    require_same_space(form.trial_space(), fmt::format("the trial function of {}", role), unknown, "the unknown");
  }
}

}  // namespace weft::solvers

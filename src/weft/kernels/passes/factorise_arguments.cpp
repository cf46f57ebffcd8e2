#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/passes/fingerprint.hpp>
#include <weft/kernels/passes/monomials.hpp>

namespace weft::kernels {

Kernel factorise_arguments(const Kernel& kernel) {
  std::vector<Expansion> expansions = expand(kernel.values());

  // Equal coefficients become one node. This is how the later passes see that a form is symmetric.
  Fingerprints fingerprints;
  for (Expansion& expansion : expansions) {
    for (Contraction& contraction : expansion.contractions) {
      for (Monomial& term : contraction.monomials) term.coefficient = fingerprints.first_equal(term.coefficient);
    }
  }
  return kernel.with_values(factorised(expansions));
}

}  // namespace weft::kernels

#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/passes/fingerprint.hpp>
#include <weft/kernels/passes/monomials.hpp>

namespace weft::kernels {

Kernel factorise_arguments(const Kernel& kernel) {
  std::vector<Expansion> expansions = expand(kernel.values());

  // Equal coefficients become one node. This is how the later passes see that a form is symmetric.
  Fingerprints fingerprint;
  std::unordered_map<std::uint64_t, Node> first_with;
  for (Expansion& expansion : expansions) {
    for (Contraction& contraction : expansion.contractions) {
      for (auto& [factors, coefficient] : contraction.monomials) {
        const Node& first = first_with.emplace(fingerprint(coefficient), coefficient).first->second;
        if (first.free_indices() == coefficient.free_indices()) coefficient = first;
      }
    }
  }
  return kernel.with_values(factorised(expansions));
}

}  // namespace weft::kernels

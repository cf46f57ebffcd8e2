#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/passes/monomials.hpp>
#include <weft/kernels/traversal.hpp>

#include <optional>

namespace weft::kernels {
namespace {

// A monomial, in a form that compares equal whatever the order of its factors.
struct Term {
  std::optional<Index> summed;
  std::vector<Node> factors;
  Node coefficient;
  bool operator==(const Term& other) const {
    return summed == other.summed && coefficient == other.coefficient &&
           std::ranges::is_permutation(factors, other.factors);
  }
};

std::vector<Term> terms_of(const Node& value) {
  const Expansion expansion = expand({value}).front();
  std::vector<Term> terms;
  for (const auto& [index, monomials] : expansion.contractions) {
    for (const auto& [factors, coefficient] : monomials) terms.push_back({index, factors, coefficient});
  }
  for (const auto& [factors, coefficient] : multiplied_out(expansion.rest, value.free_indices())) {
    terms.push_back({std::nullopt, factors, coefficient});
  }
  return terms;
}

// Renames two indices at once, so that they may swap.
template <class T, class Rename>
T with_indices(const T& thing, const Indices& from, const Indices& to, const Rename& rename) {
  const Index spare(from[0].extent());
  return rename(rename(rename(thing, from[0], spare), from[1], to[1]), spare, to[0]);
}

bool is_transpose(const Node& value, const Node& original, const std::vector<Term>& original_terms) {
  const Indices &axes = value.free_indices(), &original_axes = original.free_indices();
  if (axes[0].extent() != original_axes[1].extent() || axes[1].extent() != original_axes[0].extent()) return false;
  const Node turned = with_indices(value, axes, {original_axes[1], original_axes[0]}, renamed);
  return std::ranges::is_permutation(terms_of(turned), original_terms);
}

}  // namespace

Kernel share_transposes(const Kernel& kernel) {
  Kernel result = kernel;
  std::vector<std::pair<Node, std::vector<Term>>> originals;
  for (Store& store : result.stores) {
    const Indices axes = store.value.free_indices();
    if (axes.size() != 2 || store.offset.indices() != axes) continue;
    if (std::ranges::any_of(originals, [&](const auto& known) { return known.first == store.value; })) continue;
    const auto original = std::ranges::find_if(
        originals, [&](const auto& known) { return is_transpose(store.value, known.first, known.second); });
    if (original == originals.end()) {
      originals.emplace_back(store.value, terms_of(store.value));
      continue;
    }
    const Indices& original_axes = original->first.free_indices();
    store.offset =
        with_indices(store.offset, axes, {original_axes[1], original_axes[0]}, std::mem_fn(&Offset::renamed));
    store.value = original->first;
  }
  return result;
}

}  // namespace weft::kernels

#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/passes/sampling.hpp>

#include <map>
#include <optional>

namespace weft::kernels {
namespace {

constexpr std::size_t max_candidates = 12;

std::vector<Monomial> take_from(Expansion& expansion, Index summed, Subspaces& subspaces, Subspaces::Id subspace) {
  std::vector<Monomial> taken;
  for (auto& [index, monomials] : expansion.contractions) {
    if (index != summed) continue;
    std::erase_if(monomials, [&](const Monomial& term) {
      if (!has_known_factors(term) || subspaces.of(term.coefficient) != subspace) return false;
      taken.push_back(term);
      return true;
    });
  }
  return taken;
}

// Pre-evaluates all monomials whose coefficients lie in one subspace, unless the tables would be too large.
std::optional<std::vector<Expansion>> pre_evaluated(std::vector<Expansion> expansions, Index summed,
                                                    Subspaces& subspaces, Subspaces::Id subspace) {
  const Sampling sampling(summed, subspaces.interpolation(subspace));
  std::vector<std::vector<Monomial>> taken;
  std::int64_t entries = 0;
  for (Expansion& expansion : expansions) {
    taken.push_back(take_from(expansion, summed, subspaces, subspace));
    if (std::ranges::count(taken, taken.back()) == 1) entries += sampling.table_entries(taken.back());
  }
  if (!sampling.can_afford(entries)) return std::nullopt;

  for (std::size_t e = 0; e < expansions.size(); ++e) {
    const std::vector<Monomial> terms = sampling.integrated(taken[e]);
    if (sampling.sample().extent() > 1) {
      expansions[e].contractions.push_back({sampling.sample(), terms});
      continue;
    }
    for (const auto& [factors, coefficient] : terms) expansions[e].rest += coefficient * factors[0];
  }
  return expansions;
}

struct Opportunity {
  int dimension;
  Index index;
  Subspaces::Id subspace;
  bool operator==(const Opportunity&) const = default;
};

// The smallest subspaces, which save most, come first.
std::vector<Opportunity> opportunities(const std::vector<Expansion>& expansions, std::map<Index, Subspaces>& along) {
  std::vector<Opportunity> found;
  for (const Expansion& expansion : expansions) {
    for (const auto& [index, monomials] : expansion.contractions) {
      Subspaces& subspaces = along.try_emplace(index, index).first->second;
      for (const Monomial& term : monomials) {
        if (!has_known_factors(term)) continue;
        const Subspaces::Id subspace = subspaces.of(term.coefficient);
        const Opportunity next{subspaces.dimension(subspace), index, subspace};
        if (next.dimension < index.extent() && std::ranges::count(found, next) == 0) found.push_back(next);
      }
    }
  }
  std::ranges::stable_sort(found, {}, &Opportunity::dimension);
  if (found.size() > max_candidates) found.erase(found.begin() + max_candidates, found.end());
  return found;
}

}  // namespace

Kernel pre_evaluate(const Kernel& kernel) {
  std::vector<Expansion> best = expand(kernel.values());
  std::int64_t best_flops = count_flops(factorised(best));
  std::map<Index, Subspaces> along;
  for (const auto& [dimension, index, subspace] : opportunities(best, along)) {
    const auto trial = pre_evaluated(best, index, along.at(index), subspace);
    if (!trial) continue;
    // One point needs no loop, and unrolling then finds zeros and symmetries that the count does not show.
    const std::int64_t flops = count_flops(factorised(*trial));
    if (flops < (dimension == 1 ? 2 * best_flops : best_flops)) {
      best = *trial;
      best_flops = flops;
    }
  }
  return fold_tables(kernel.with_values(factorised(best)));
}

}  // namespace weft::kernels

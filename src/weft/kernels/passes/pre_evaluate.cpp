#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/denoise.hpp>
#include <weft/kernels/passes/monomials.hpp>
#include <weft/kernels/passes/subspaces.hpp>

#include <map>
#include <optional>

// A coefficient c that lies in a small subspace follows from its values at a few points p:
//
//   sum_q c[q] T[q,i] U[q,j]  =  sum_s c[p_s] R[s,i,j],   with R[s,i,j] = sum_q L[s,q] T[q,i] U[q,j]
//
// and R is known at compile time. With one point, R is the classical reference tensor of an affine cell.
namespace weft::kernels {
namespace {

// Larger tables fall out of the cache, and take longer to compile than they save.
constexpr std::int64_t max_table_entries = 100'000;
constexpr std::int64_t max_compile_time_flops = 200'000'000;
constexpr std::size_t max_candidates = 12;

// The monomials whose coefficients lie in one subspace. They are pre-evaluated together or not at all.
class Candidate {
 public:
  Candidate(Index index, Subspaces& subspaces, Subspaces::Id subspace)
      : index_(index),
        subspaces_(subspaces),
        subspace_(subspace),
        interpolation_(subspaces.interpolation(subspace)),
        sample_(subspaces.dimension(subspace)) {}

  // The expansions with these monomials pre-evaluated, unless the tables would be too large.
  std::optional<std::vector<Expansion>> applied_to(std::vector<Expansion> expansions) {
    std::vector<std::vector<Monomial>> taken;
    std::int64_t entries = 0;
    for (Expansion& expansion : expansions) {
      taken.push_back(take_from(expansion));
      if (std::find(taken.begin(), taken.end() - 1, taken.back()) != taken.end() - 1) continue;
      for (const Monomial& term : taken.back()) entries += sample_.extent() * volume(arguments_of(term));
    }
    if (entries > max_table_entries || entries * index_.extent() > max_compile_time_flops) return std::nullopt;

    for (std::size_t e = 0; e < expansions.size(); ++e) {
      const std::vector<Monomial> terms = integrated(taken[e]);
      if (sample_.extent() > 1) {
        expansions[e].contractions.push_back({sample_, terms});
        continue;
      }
      for (const auto& [factors, coefficient] : terms) expansions[e].rest += coefficient * factors[0];
    }
    return expansions;
  }

  static bool has_known_factors(const Monomial& term) {
    return std::ranges::all_of(term.factors,
                               [](const Node& factor) { return factor->op == Op::table && factor->operands.empty(); });
  }

 private:
  std::vector<Monomial> take_from(Expansion& expansion) {
    std::vector<Monomial> taken;
    for (auto& [index, monomials] : expansion.contractions) {
      if (index != index_) continue;
      std::erase_if(monomials, [&](const Monomial& term) {
        if (!has_known_factors(term) || subspaces_.of(term.coefficient) != subspace_) return false;
        taken.push_back(term);
        return true;
      });
    }
    return taken;
  }

  Indices arguments_of(const Monomial& term) const {
    Indices indices;
    for (const Node& factor : term.factors) indices = united(indices, factor.free_indices());
    return without(indices, {index_});
  }

  // Monomials with one coefficient share one table.
  std::vector<Monomial> integrated(std::vector<Monomial> terms) const {
    std::vector<Monomial> result;
    while (!terms.empty()) {
      const Node coefficient = terms.front().coefficient;
      const auto alike =
          std::ranges::stable_partition(terms, [&](const Monomial& term) { return term.coefficient != coefficient; });
      result.push_back({{reference_tensor(alike)}, sampled(coefficient)});
      terms.erase(alike.begin(), alike.end());
    }
    return result;
  }

  Node reference_tensor(std::span<const Monomial> terms) const {
    Indices arguments;
    for (const Monomial& term : terms) arguments = united(arguments, arguments_of(term));
    const std::int64_t size = volume(arguments);

    std::vector<double> tensor(sample_.extent() * size);
    for (int q = 0; q < index_.extent(); ++q) {
      std::vector<double> integrand(size);
      for (const Monomial& term : terms) {
        std::vector<double> product(size, 1);
        for (const Node& factor : term.factors) {
          const std::vector<int> positions = factor->offset.with_value(index_, q).positions(arguments);
          for (int k = 0; k < size; ++k) product[k] *= factor->table->values[positions[k]];
        }
        for (int k = 0; k < size; ++k) integrand[k] += product[k];
      }
      for (int s = 0; s < sample_.extent(); ++s) {
        for (int k = 0; k < size; ++k) tensor[s * size + k] += interpolation_.weights[s][q] * integrand[k];
      }
    }
    denoise(tensor);
    return sample_table(std::move(tensor), std::move(arguments));
  }

  Node sampled(const Node& coefficient) const {
    const auto rule = [&](const Node& node, std::vector<Node> operands) {
      if (node->op != Op::table) return rebuilt(node, std::move(operands));
      const Indices others = without(node.free_indices(), {index_});
      std::vector<double> values;
      for (const int point : interpolation_.points) {
        for (const int position : node->offset.with_value(index_, point).positions(others)) {
          values.push_back(node->table->values[position]);
        }
      }
      return sample_table(std::move(values), others);
    };
    return rewrite({&coefficient, 1}, rule, [&](const Node& node) { return node.depends_on(index_); }).front();
  }

  // A table whose first axis counts the points, if there are several.
  Node sample_table(std::vector<double> values, std::vector<Index> axes) const {
    if (sample_.extent() > 1) axes.insert(axes.begin(), sample_);
    return axes.empty() ? literal(values[0]) : table(std::move(values), axes);
  }

  Index index_;
  Subspaces& subspaces_;
  Subspaces::Id subspace_;
  Interpolation interpolation_;
  Index sample_;
};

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
        if (!Candidate::has_known_factors(term)) continue;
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
    const auto trial = Candidate(index, along.at(index), subspace).applied_to(best);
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

#pragma once

#include <weft/kernels/passes/monomials.hpp>
#include <weft/kernels/passes/subspaces.hpp>

#include <span>
#include <vector>

namespace weft::kernels {

/// Whether all factors are tables that are known at compile time.
bool has_known_factors(const Monomial& term);

/// Does part of a sum at compile time. A coefficient c in a small subspace follows from its values at a few points p:
///
///   sum_q c[q] T[q,i] U[q,j]  =  sum_s c[p_s] R[s,i,j],   with R[s,i,j] = sum_q L[s,q] T[q,i] U[q,j].
///
/// With one point there is no index s, and R is the classical reference tensor of an affine cell.
class Sampling {
 public:
  Sampling(Index summed, Interpolation interpolation);

  Index sample() const { return sample_; }

  /// How large the tensors R of these monomials would be.
  std::int64_t table_entries(std::span<const Monomial> terms) const;

  /// Larger tables fall out of the cache, and take longer to compile than they save.
  bool can_afford(std::int64_t table_entries) const;

  /// The monomials on the right. Those with one coefficient share one tensor.
  std::vector<Monomial> integrated(std::vector<Monomial> terms) const;

 private:
  Indices arguments_of(const Monomial& term) const;
  Node reference_tensor(std::span<const Monomial> terms) const;
  Node sampled(const Node& coefficient) const;
  Node sample_table(std::vector<double> values, std::vector<Index> axes) const;

  Index index_;
  Interpolation interpolation_;
  Index sample_;
};

}  // namespace weft::kernels

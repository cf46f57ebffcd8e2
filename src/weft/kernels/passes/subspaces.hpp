#pragma once

#include <weft/kernels/traversal.hpp>

#include <memory>
#include <vector>

namespace weft::kernels {

/// How to get all values along an index from a few: f[q] is the sum over s of weights[s][q] * f[points[s]].
struct Interpolation {
  std::vector<int> points;
  std::vector<std::vector<double>> weights;
};

/// Bounds the subspace that an expression's values along one index lie in, whatever the kernel's inputs. On a
/// quadrature index a polynomial needs only as many points as it has terms; any other function needs all.
class Subspaces {
 public:
  using Id = int;

  explicit Subspaces(Index index);
  ~Subspaces();

  /// Equal subspaces have one Id.
  Id of(const Node& node);
  int dimension(Id subspace) const;
  Interpolation interpolation(Id subspace) const;

 private:
  class Lattice;
  Id from_operands(const Node& node);

  Index index_;
  std::unique_ptr<Lattice> lattice_;
  NodeSet visited_;
  NodeMap<Id> known_;
};

}  // namespace weft::kernels

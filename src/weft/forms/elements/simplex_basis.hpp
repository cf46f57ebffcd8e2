#pragma once

#include <weft/forms/elements/reference_element.hpp>

// All that Weft asks of Basix.
namespace weft {

/// One component of the basis of a polynomial family on a reference simplex. See ReferenceElement for the shapes.
class SimplexBasis {
 public:
  SimplexBasis(int dimension, ScalarElement element);

  int size() const;
  std::vector<double> points() const;
  const NodesByEntity& entity_nodes() const;
  std::vector<double> moment_weights() const;
  std::vector<double> evaluate(std::span<const double> points, DerivativeOrders derivative) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
  int dimension_, value_size_, axis_;
};

std::string basix_version();

/// For a dimension from 0 to 3.
QuadratureRule simplex_rule(int dimension, int degree);

}  // namespace weft

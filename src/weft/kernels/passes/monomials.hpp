#pragma once

#include <weft/kernels/node.hpp>

#include <vector>

namespace weft::kernels {

struct Monomial {
  std::vector<Node> factors;  ///< hold the argument indices; no two share one
  Node coefficient;           ///< free of argument indices
  bool operator==(const Monomial&) const = default;
};

/// A sum over an index of monomials with different factors.
struct Contraction {
  Index index;
  std::vector<Monomial> monomials;
};

/// A stored value as some contractions plus a rest.
struct Expansion {
  std::vector<Contraction> contractions;
  Node rest;
};

/// Multiplies out the outermost sums of each value, with its free indices as the argument indices.
std::vector<Expansion> expand(const std::vector<Node>& values);

/// An expression as a sum of monomials.
std::vector<Monomial> multiplied_out(const Node& expression, const Indices& arguments);

/// The values again, with common factors taken out.
std::vector<Node> factorised(const std::vector<Expansion>& expansions);

}  // namespace weft::kernels

#pragma once

#include <weft/kernels/traversal.hpp>

#include <cstdint>
#include <map>

namespace weft::kernels {

/// Finds expressions that are equal by the laws of arithmetic, however they are written, such as the two halves of a
/// symmetric tangent modulus. It evaluates them exactly, modulo a 64-bit prime, at a pseudo-random point; two unequal
/// ones of degree d collide with probability d / 2^64.
class Fingerprints {
 public:
  std::uint64_t operator()(const Node& node);

  /// The first node given here that is equal to this one, and has the same free indices.
  const Node& first_equal(const Node& node);

 private:
  std::uint64_t from_operands(const Node& node) const;

  NodeSet visited_;
  NodeMap<std::uint64_t> values_;
  std::map<std::pair<std::uint64_t, Indices>, Node> first_with_;
};

}  // namespace weft::kernels

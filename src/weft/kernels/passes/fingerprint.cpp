#include <weft/kernels/passes/fingerprint.hpp>

#include <xxhash.h>

#include <cmath>

namespace weft::kernels {
namespace {

using Residue = std::uint64_t;
__extension__ using Wide = unsigned __int128;
constexpr Residue prime = 0xffff'ffff'ffff'ffc5;  // 2^64 - 59

Residue residue_sum(Residue a, Residue b) { return (Wide{a} + b) % prime; }
Residue residue_difference(Residue a, Residue b) { return residue_sum(a, prime - b); }
Residue residue_product(Residue a, Residue b) { return Wide{a} * b % prime; }

Residue power(Residue base, std::uint64_t exponent) {
  Residue result = 1;
  for (; exponent > 0; exponent /= 2, base = residue_product(base, base)) {
    if (exponent % 2 == 1) result = residue_product(result, base);
  }
  return result;
}

Residue inverse(Residue a) { return power(a, prime - 2); }

// A finite double is an integer times a power of two.
Residue residue(double value) {
  int exponent = 0;
  const auto digits = static_cast<Residue>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  exponent -= 53;
  const Residue magnitude = residue_product(digits, power(exponent < 0 ? prime / 2 + 1 : 2, std::abs(exponent)));
  return value < 0 ? residue_difference(0, magnitude) : magnitude;
}

Residue scrambled(const std::vector<Residue>& words) {
  return XXH3_64bits(words.data(), words.size() * sizeof(Residue)) % prime;
}

}  // namespace

std::uint64_t Fingerprints::operator()(const Node& node) {
  const auto children = [](const Node& parent) {
    return is_pointwise(parent->op) ? std::span(parent->operands) : std::span<const Node>();
  };
  for (const Node& part : post_order({&node, 1}, children, visited_)) values_.emplace(part, from_operands(part));
  return values_.at(node);
}

const Node& Fingerprints::first_equal(const Node& node) {
  return first_with_.try_emplace({(*this)(node), node.free_indices()}, node).first->second;
}

std::uint64_t Fingerprints::from_operands(const Node& node) const {
  if (node->op == Op::literal && std::isfinite(node->value)) return residue(node->value);
  if (!is_pointwise(node->op)) return scrambled({values_.size()});  // an independent variable

  std::vector<Residue> x;
  for (const Node& operand : node->operands) x.push_back(values_.at(operand));
  if (node->type == ScalarType::float64) {
    if (node->op == Op::add) return residue_sum(x[0], x[1]);
    if (node->op == Op::subtract) return residue_difference(x[0], x[1]);
    if (node->op == Op::negate) return residue_difference(0, x[0]);
    if (node->op == Op::multiply) return residue_product(x[0], x[1]);
    if (node->op == Op::divide && x[1] != 0) return residue_product(x[0], inverse(x[1]));
  }
  x.push_back(static_cast<Residue>(node->op) << 8 | static_cast<Residue>(node->type));
  return scrambled(x);  // a function of which nothing is assumed
}

}  // namespace weft::kernels

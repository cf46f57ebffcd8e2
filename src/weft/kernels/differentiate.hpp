#pragma once

#include <weft/kernels/node.hpp>

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace weft::kernels {

/// Gives the derivative of a leaf or label. Without one, a leaf is constant and a label is transparent.
using Seed = std::function<std::optional<Node>(const Node&)>;

/// The derivatives of `roots` in the direction that `seed` describes, by the chain rule.
std::vector<Node> differentiate(std::span<const Node> roots, const Seed& seed);

}  // namespace weft::kernels

#pragma once

#include <weft/kernels/node.hpp>

#include <cstdint>
#include <span>

namespace weft::kernels {

/// Operations executed, when each is done once per value of its free indices. A function counts as one, a sign as none.
std::int64_t count_flops(std::span<const Node> roots);

/// Operations in the generated text, were the loops over `unrolled` written out. This drives the compiler's time.
std::int64_t code_size(std::span<const Node> roots, const Indices& unrolled = {});

}  // namespace weft::kernels

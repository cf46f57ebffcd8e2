#pragma once

#include <weft/kernels/kernel.hpp>

#include <cstdint>
#include <span>

namespace weft::kernels {

/// Operations executed, when each is done once per value of its free indices. A function counts as one, a sign as none.
std::int64_t count_flops(std::span<const Node> roots);

/// Operations in the generated text, were the loops over `unrolled` written out. This drives the compiler's time.
std::int64_t code_size(std::span<const Node> roots, const Indices& unrolled = {});

/// What a kernel is expected to cost for each element, in flops, with its gathers, its scatter and the wait for stored
/// values. The `shared` arguments are the same for all elements, and so cost nothing.
double estimated_cost(const Kernel& optimised, const std::vector<int>& shared);

}  // namespace weft::kernels

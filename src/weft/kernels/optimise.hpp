#pragma once

#include <weft/kernels/kernel.hpp>
#include <weft/kernels/optimisation.hpp>

#include <span>

namespace weft::kernels {

/// A rewrite that keeps a kernel's results, to rounding.
struct Pass {
  const char* name;
  Kernel (*rewrite)(const Kernel&);
  bool needs_plain_sums = false;

  Kernel run(const Kernel& kernel) const;
};

std::span<const Pass> pipeline(Optimisation level);

struct Optimised {
  Kernel kernel;
  std::vector<std::int64_t> flops;  ///< as it was given, and after each pass
};

Optimised optimise(Kernel kernel, Optimisation level);

}  // namespace weft::kernels

#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/kernel.hpp>
#include <weft/kernels/target.hpp>

#include <cstddef>
#include <string>

namespace weft::kernels {

struct EmittedLoop {
  std::string text;
  std::size_t scratch_bytes;   ///< that each thread must bring, aligned to 64
  std::vector<double> tables;  ///< for Library::function
};

/// The types and helpers that emitted loops use.
std::string emit_prelude(const Target& target);

/// C code for a RangeFunction that gathers, computes and scatters one element per vector lane.
EmittedLoop emit_loop(const std::string& name, const Kernel& kernel, const Bindings& bindings, const Target& target);

/// The same through the disk cache, for a kernel that `kernel_key` identifies in any run.
EmittedLoop remembered_loop(const std::string& kernel_key, const std::string& name, const Kernel& kernel,
                            const Bindings& bindings, const Target& target);

}  // namespace weft::kernels

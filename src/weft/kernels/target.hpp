#pragma once

#include <string_view>

namespace weft::kernels {

/// An instruction set to generate code for.
struct Target {
  std::string_view name;
  int lanes;                      ///< doubles in a vector, and so elements computed at once
  std::string_view flag;          ///< makes the compiler use all of it, and nothing beyond
  std::string_view maths_prefix;  ///< of glibc's vector maths functions, if it has them
};

/// The widest set that this CPU has, or a narrower one that WEFT_ISA names.
const Target& host_target();

}  // namespace weft::kernels

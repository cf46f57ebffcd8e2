#pragma once

#include <weft/kernels/kernel.hpp>

#include <vector>

namespace weft::kernels {

/// Runs a kernel on one element's arguments, straight from its DAG. It is the oracle for the passes and the emitter.
void interpret(const Kernel& kernel, std::vector<std::vector<double>>& arguments);

}  // namespace weft::kernels

#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/kernel.hpp>

// The code that moves one vector of elements between memory and the arrays `in<k>` and `out<k>`. It runs where
// `first` is the position of lane 0 and `count` the number of lanes in use. Only entries that the kernel uses move.
namespace weft::kernels {

/// Declares and fills the `in` arrays. Spare lanes repeat the last element, so they compute nothing harmful.
void emit_gathers(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings);

/// Goes lane by lane, so elements of one vector may share a target, and the order is that of a plain loop.
void emit_scatters(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings);

}  // namespace weft::kernels

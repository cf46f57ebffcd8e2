#pragma once

#include <weft/op2/arg.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace weft::op2 {

/// All that the runtime knows of a loop besides its kernel.
struct Loop {
  std::string name;
  Subset elements;
  std::vector<Arg> args;
};

/// Throws, naming the loop and the argument, if sets do not match or the descriptors have no defined result.
void validate(const Loop& loop);

/// Runs the kernel on positions [begin, end) of the loop's elements. `data` has a pointer to each Dat's or Global's
/// values; for a reduction it is to a partial result of this call's own.
using LoopBody = std::function<void(std::int32_t begin, std::int32_t end, void* const* data)>;

/// Runs a valid loop on all threads, with the halo exchanges and reductions that its descriptors call for.
/// `flops` is the work per element, or 0 if that is unknown. Collective.
void execute(const Loop& loop, std::int64_t flops, const LoopBody& body);

}  // namespace weft::op2

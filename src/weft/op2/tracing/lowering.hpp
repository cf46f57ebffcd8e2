#pragma once

#include <weft/kernels/kernel.hpp>
#include <weft/op2/tracing/tape.hpp>

#include <span>

namespace weft::op2 {

struct TracedArguments {
  const std::vector<kernels::Parameter>& parameters;
  const std::vector<bool>& has_old_values;
  std::span<const Tape::Place> places;
};

/// Turns a trace into IR. Operations keep their order, so that results are a plain callable's. Throws a Tape::Fault.
kernels::Kernel lower(const TracedArguments& arguments, std::span<const Tape::Step> steps);

}  // namespace weft::op2

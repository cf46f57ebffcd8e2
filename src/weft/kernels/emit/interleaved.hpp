#pragma once

#include <weft/kernels/emit/transfers.hpp>

// An interleaved parameter holds LANES elements side by side for each entry. A vector that starts between two such
// groups ends with the first, and its spare lanes see other entries' values.
namespace weft::kernels {

bool has_interleaved(const Kernel& kernel);

/// Ends the vector with its group.
void shorten_to_group(const Transfers& transfers);

/// Points `in<argument>` at the values themselves.
void emit_interleaved_input(const Transfers& transfers, int argument);

/// Asks for some share of the next group's values, after the shares that earlier calls have asked for.
void emit_interleaved_prefetches(const Transfers& transfers, double share);

/// Writes the entries [begin, end) of `out<argument>`.
void emit_interleaved_output(const Transfers& transfers, int argument, int begin, int end);

}  // namespace weft::kernels

#pragma once

#include <weft/kernels/emit/transfers.hpp>

// Transfers through a map whose rows are made of segments. Each lane moves a segment as short vectors. Where cells see
// an edge or a face in different ways, blends put each lane's values in order.
namespace weft::kernels {

/// Whether a parameter of which `used_entries` move can go that way.
bool moves_by_segments(const Transfers& transfers, int argument, int used_entries);

/// These are for a vector whose lanes are all in use.
void gather_segments(const Transfers& transfers, int argument);
void scatter_segments(const Transfers& transfers, int argument);

/// Asks for what the element `next` reaches of a parameter.
void prefetch_segments(const Transfers& transfers, int argument);

}  // namespace weft::kernels

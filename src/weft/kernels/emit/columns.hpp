#pragma once

#include <weft/kernels/emit/transfers.hpp>
#include <weft/kernels/emit/usage.hpp>

// Transfers in a loop over an extruded set. The lanes of a vector hold runs of layers, mostly just one, and the data of
// a run lie side by side. So they move as whole vectors, under a mask where a column ends.
namespace weft::kernels {

/// The types and helpers that such loops use. It may stand in a file more than once.
std::string column_prelude();

/// Divides the vector that starts at a position into runs.
void emit_runs(const Transfers& transfers, const std::string& first);

/// Asks for the data of a later vector. The processor does not foresee so many short runs.
void emit_run_prefetches(const Transfers& transfers);

/// These move the entries that lie side by side, and return the usage of the others.
Usage gather_runs(const Transfers& transfers, int argument, const DatBinding& dat, Usage usage);
Usage scatter_runs(const Transfers& transfers, int argument, const DatBinding& dat, Usage usage);

}  // namespace weft::kernels

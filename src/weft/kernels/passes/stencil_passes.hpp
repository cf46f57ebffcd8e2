#pragma once

#include <weft/kernels/sweeps/sweep.hpp>

#include <span>

// The passes over stencils. Each keeps the results, to rounding, and is in the file of its name.
namespace weft::kernels {

/// Turns whole and half powers into products and square roots.
void expand_powers(Stencils& stencils);

/// Gives a temporary to each expression that is computed at several neighbours, if that saves `min_gain` flops a point
/// over what factorise_weights would make of it.
void eliminate_redundancies(Stencils& stencils, int min_gain);

/// Multiplies sums out, so that nested differences merge and coefficients cancel, and then takes out the coefficients
/// and weights that terms share. Keeps what it was given if that has fewer flops.
void factorise_weights(Stencils& stencils);

/// The same for some expressions, and a measure of their cost that counts what changes in time double.
std::vector<Node> factorise_weights(std::span<const Node> roots, std::span<const GridArray> arrays);
std::int64_t stepping_cost(std::span<const Node> roots, std::span<const GridArray> arrays);

/// Computes what does not change in time beforehand, where that saves more than the extra arrays cost to load.
void lift_invariants(Stencils& stencils);

/// Sorts the terms of long weighted sums by their place in memory, so that each input can be scattered to the sums of
/// several points and then forgotten (Stock et al., PLDI 2014).
void reorder_sums(Stencils& stencils);

/// The order in which a sweep that scatters takes its inputs: all along the first axis before any other.
inline Shift scatter_rank(const Shift& shift) { return {shift[2], shift[1], shift[0]}; }

/// For each node, the rank of the last input that it needs.
NodeMap<Shift> scatter_ranks(std::span<const Node> roots, std::span<const GridArray> arrays);

struct StencilPass {
  const char* name;
  void (*run)(Stencils& stencils, int min_gain);
};

/// All of them, in the order in which they run.
std::span<const StencilPass> stencil_pipeline();

}  // namespace weft::kernels

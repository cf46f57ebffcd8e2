#pragma once

#include <weft/op2.hpp>

#include <cmath>

#include "airfoil_kernels.hpp"

namespace demos {

/// Steady flow round an airfoil, found by marching in time. Everything is collective.
struct Airfoil {
  /// From the mesh of rank 0. It is renumbered and spread over the ranks, unless `keep_order` and there is one rank.
  static Airfoil on(AirfoilMesh mesh, bool keep_order);

  /// One iteration, with traced kernels.
  void iterate() const;

  /// The same with any kernels.
  void iterate(const auto& save, const auto& step_rate, const auto& edge_flux, const auto& side_flux,
               const auto& update) const {
    using namespace weft::op2;
    const Set &cells = cell_nodes.from(), &edges = edge_nodes.from(), &sides = side_nodes.from();
    par_loop(save, cells, read(q), write(old));
    for (int pass = 0; pass < 2; ++pass) {
      par_loop(step_rate, cells, read(x, cell_nodes), read(q), write(rate));
      par_loop(edge_flux, edges, read(x, edge_nodes), read(q, edge_cells), read(rate, edge_cells),
               inc(residual, edge_cells));
      par_loop(side_flux, sides, read(x, side_nodes), read(q, side_cell[0]), read(rate, side_cell[0]), read(kind),
               read(outside), inc(residual, side_cell[0]));
      squares.zero();
      par_loop(update, cells, read(old), read(rate), write(q), rw(residual), inc(squares));
    }
  }

  /// Of the latest change to the state.
  double rms() const { return std::sqrt(squares.read()[0] / cell_nodes.from().global_size()); }

  weft::op2::Map cell_nodes, edge_nodes, edge_cells, side_nodes, side_cell;
  weft::op2::Dat<double> x;
  weft::op2::Dat<std::int32_t> kind;
  weft::op2::Dat<double> q{cell_nodes.from(), 4, "q"}, old{cell_nodes.from(), 4, "old"},
      rate{cell_nodes.from(), 1, "rate"}, residual{cell_nodes.from(), 4, "residual"};
  weft::op2::Global<double> outside{4, euler::free_stream(), "outside"}, squares{1, "squares"};
};

}  // namespace demos

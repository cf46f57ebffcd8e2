#include "airfoil_model.hpp"

#include <utility>

namespace demos {

using namespace weft;

Airfoil Airfoil::on(AirfoilMesh mesh, bool keep_order) {
  if (world().rank() != 0) mesh = {};
  const op2::Set nodes(mesh.positions.size() / 2, "nodes"), cells(mesh.cell_nodes.size() / 4, "cells"),
      edges(mesh.edge_nodes.size() / 2, "edges"), sides(mesh.side_cells.size(), "sides");
  std::vector<op2::Map> maps{{cells, nodes, 4, std::move(mesh.cell_nodes), "cell_nodes"},
                             {edges, nodes, 2, std::move(mesh.edge_nodes), "edge_nodes"},
                             {edges, cells, 2, std::move(mesh.edge_cells), "edge_cells"},
                             {sides, nodes, 2, std::move(mesh.side_nodes), "side_nodes"},
                             {sides, cells, 1, std::move(mesh.side_cells), "side_cell"}};
  op2::Dat<double> x(nodes, 2, mesh.positions, "x");
  op2::Dat<std::int32_t> kind(sides, 1, mesh.side_kinds, "kind");
  if (!keep_order || world().size() > 1) {
    const op2::Partition placed(maps);
    for (op2::Map& map : maps) map = placed(map);
    x = placed(x);
    kind = placed(kind);
  }
  Airfoil flow{maps[0], maps[1], maps[2], maps[3], maps[4], x, kind};
  op2::par_loop(euler::save, flow.q.set(), op2::read(flow.outside), op2::write(flow.q));
  return flow;
}

void Airfoil::iterate() const {
  static const op2::Kernel save("save", euler::save), step_rate("step_rate", euler::step_rate),
      edge_flux("edge_flux", euler::edge_flux), side_flux("side_flux", euler::side_flux),
      update("update", euler::update);
  iterate(save, step_rate, edge_flux, side_flux, update);
}

}  // namespace demos

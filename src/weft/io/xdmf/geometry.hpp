#pragma once

#include <weft/io/xdmf/topology.hpp>
#include <weft/mesh/points.hpp>

namespace weft::xdmf {

struct Geometry {
  meshing::Points points() const { return {dimension, coordinates}; }

  int dimension;
  std::vector<double> coordinates;  ///< shape (points, dimension)
};

Geometry read_geometry(const Node& node);

/// Throws if an element has a node that the geometry lacks.
void check_nodes(const Topology& topology, const Block& block, const meshing::Points& points);

/// The nodes of a block with points of its own, as the indices of the mesh's points at exactly the same places.
std::vector<std::int64_t> nodes_in_mesh(const Topology& topology, const Block& block, const meshing::Points& own,
                                        const meshing::Points& mesh);

}  // namespace weft::xdmf

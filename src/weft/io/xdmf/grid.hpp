#pragma once

#include <weft/io/xdmf/topology.hpp>

namespace weft::xdmf {

/// A uniform grid. Its topology is read when it is first needed.
class Grid {
 public:
  Grid(const Node& grid, std::string label, bool is_step);

  const Topology& topology() const;
  bool shares_points(const Grid& other) const;

  /// The names that meshio gives the tags of a dimension.
  std::map<int, std::string> group_names(int dim) const;

  Node node;
  std::string name;  ///< unique within the file
  bool is_time_step;
  Node topology_node, geometry_node;
  std::vector<Node> cell_attributes;  ///< those with one value per element

 private:
  mutable std::optional<Topology> topology_;
};

/// The grids of a file. A series in time stands for its first step, and comes after the others.
std::vector<Grid> find_grids(const Document& document);

/// The grid with that name or, without one, the only grid that does not just add data to another.
const Grid& choose_mesh(const std::vector<Grid>& grids, const std::string& name);

}  // namespace weft::xdmf

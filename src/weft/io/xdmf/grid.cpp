#include <weft/io/xdmf/grid.hpp>

#include <algorithm>
#include <set>

namespace weft::xdmf {
namespace {

constexpr int deepest_nesting = 32;
constexpr std::size_t most_grids = 10000;

bool is_cell_scalar(const Node& attribute) {
  const std::string type = attribute.attribute("AttributeType", "Type");
  return same_name(attribute.attribute("Center"), "Cell") &&
         (type.empty() || same_name(type, "Scalar") || same_name(type, "None"));
}

class GridFinder {
 public:
  /// `series` is the name of the series in time that the node is a step of.
  void visit(const Node& node, const std::optional<std::string>& series, int depth) {
    if (!visited_.insert(node.xml()).second) return;
    if (depth > deepest_nesting) node.fail_here("grids are nested over {} deep", deepest_nesting);
    const std::string type = node.attribute("GridType"), name = node.attribute("Name");
    std::vector<Node> members = node.children({"Xdmf", "Domain", "Grid"});
    if (node.is("Grid") && members.empty() && !same_name(type, "Collection") && !same_name(type, "Tree")) {
      if (!type.empty() && !same_name(type, "Uniform")) node.fail_here("the GridType '{}' is not supported", type);
      if (grids.size() == most_grids) node.fail_here("the file has over {} grids", most_grids);
      grids.emplace_back(node, series.value_or(name), series.has_value());
    } else if (same_name(node.attribute("CollectionType"), "Temporal")) {
      if (!members.empty()) visit(members.front(), name, depth + 1);
    } else {
      for (const Node& member : members) visit(member, series, depth + 1);
    }
  }

  std::vector<Grid> grids;

 private:
  std::set<pugi::xml_node> visited_;
};

void make_names_unique(std::vector<Grid>& grids) {
  std::map<std::string, int> uses, seen;
  for (const Grid& grid : grids) ++uses[grid.name];
  for (Grid& grid : grids) {
    if (uses[grid.name] > 1 || grid.name.empty()) grid.name += fmt::format("#{}", ++seen[grid.name]);
  }
}

std::string listed(const std::vector<const Grid*>& grids) {
  std::string names;
  for (const Grid* grid : grids) names += fmt::format("{}\"{}\"", names.empty() ? "" : ", ", grid->name);
  return names;
}

/// Tags repeat cells of the mesh, while another part on the same points has cells of its own. Two cells are
/// tried, so that a damaged one is reported as that.
bool overlaps(const Topology& part, const Topology& whole) {
  return std::ranges::all_of(part.blocks, [&](const Block& own) {
    const int width = own.type->nodes;
    for (const Block& other : whole.blocks) {
      for (auto row = other.nodes.begin(); other.type->nodes == width && row != other.nodes.end(); row += width) {
        if (std::is_permutation(row, row + width, own.nodes.begin()) ||
            std::is_permutation(row, row + width, own.nodes.end() - width))
          return true;
      }
    }
    return own.type->dimension < whole.dimension();
  });
}

/// Whether a grid holds tags or results for a mesh, and is no mesh of its own.
bool supplements(const Grid& grid, const Grid& mesh) {
  const bool has_data = !grid.cell_attributes.empty();
  if (grid.topology().dimension() < mesh.topology().dimension()) return has_data || grid.shares_points(mesh);
  return grid.shares_points(mesh) &&
         (grid.topology_node == mesh.topology_node || (has_data && overlaps(grid.topology(), mesh.topology())));
}

/// Facets do not count, or a grid of tags could pass for larger than its mesh.
std::pair<int, std::size_t> dimension_and_cells(const Grid& grid) {
  const int dim = grid.topology().dimension();
  std::size_t cells = 0;
  for (const Block& block : grid.topology().blocks_of(dim)) cells += block.numbers.size();
  return {dim, cells};
}

}  // namespace

Grid::Grid(const Node& grid, std::string label, bool is_step)
    : node(grid),
      name(std::move(label)),
      is_time_step(is_step),
      topology_node(grid.child("Topology")),
      geometry_node(grid.child("Geometry")) {
  if (grid.children({"Topology"}).size() > 1) grid.fail_here("the Grid has more than one Topology");
  std::ranges::copy_if(grid.children({"Attribute"}), std::back_inserter(cell_attributes), is_cell_scalar);
}

const Topology& Grid::topology() const {
  if (!topology_) topology_ = read_topology(topology_node);
  return *topology_;
}

bool Grid::shares_points(const Grid& other) const {
  return geometry_node.children({"DataItem"}) == other.geometry_node.children({"DataItem"});
}

std::map<int, std::string> Grid::group_names(int dim) const {
  std::map<int, std::string> names;
  for (const Node& information : node.children({"Information"})) {
    pugi::xml_document table;
    if (!table.load_string(information.xml().text().get())) continue;  // free text is as valid here
    for (const pugi::xml_node entry : table.child("main").children("map")) {
      if (entry.attribute("dim").as_int(-1) == dim)
        names.emplace(entry.text().as_int(), entry.attribute("key").value());
    }
  }
  return names;
}

std::vector<Grid> find_grids(const Document& document) {
  const Node root(document, document.xml.document_element());
  if (!root.is("Xdmf")) root.fail_here("expected <Xdmf>, but found <{:.40}>", root.xml().name());
  GridFinder finder;
  finder.visit(root, std::nullopt, 0);
  if (finder.grids.empty()) root.fail_here("the file has no Grid");
  make_names_unique(finder.grids);
  std::ranges::stable_partition(finder.grids, [](const Grid& grid) { return !grid.is_time_step; });
  return std::move(finder.grids);
}

const Grid& choose_mesh(const std::vector<Grid>& grids, const std::string& name) {
  std::vector<const Grid*> candidates;
  if (!name.empty()) {
    for (const Grid& grid : grids) {
      if (grid.name == name) return grid;
      candidates.push_back(&grid);
    }
    fail("it has no grid \"{}\"; its grids are {}", name, listed(candidates));
  }
  const Grid& first = *std::ranges::max_element(grids, {}, dimension_and_cells);
  for (const Grid& grid : grids) {
    if (&grid == &first || !supplements(grid, first)) candidates.push_back(&grid);
  }
  if (candidates.size() > 1) {
    fail("it holds several meshes, {}; choose one with read_mesh(file, {{.grid = \"{}\"}})", listed(candidates),
         first.name);
  }
  return first;
}

}  // namespace weft::xdmf

#include <weft/io/xdmf/topology.hpp>

#include <weft/io/xdmf/data_item.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace weft::xdmf {
namespace {

// The types up to this code have any number of nodes, which the file states. Each number has a row of its own.
constexpr int last_poly_code = 3;

constexpr auto element_types = std::to_array<ElementType>({
    {6, "Tetrahedron", "Tet", "tetrahedron", 3, 4, CellType::tetrahedron},
    {4, "Triangle", "Tri", "triangle", 2, 3, CellType::triangle},
    {2, "Polyline", "Polyline", "line", 1, 2, CellType::interval},
    {1, "Polyvertex", "Polyvertex", "point", 0, 1},
    {3, "Polygon", "Polygon", "triangle", 2, 3, CellType::triangle},
    {3, "Polygon", "Polygon", "quadrilateral", 2, 4},
    {5, "Quadrilateral", "Quad", "quadrilateral", 2, 4},
    {7, "Pyramid", "Pyramid", "pyramid", 3, 5},
    {8, "Wedge", "Wedge", "prism", 3, 6},
    {9, "Hexahedron", "Hex", "hexahedron", 3, 8},
    {34, "Edge_3", "Edge_3", "line", 1, 3},
    {35, "Quadrilateral_9", "Quad_9", "quadrilateral", 2, 9},
    {36, "Triangle_6", "Tri_6", "triangle", 2, 6},
    {37, "Quadrilateral_8", "Quad_8", "quadrilateral", 2, 8},
    {38, "Tetrahedron_10", "Tet_10", "tetrahedron", 3, 10},
    {39, "Pyramid_13", "Pyramid_13", "pyramid", 3, 13},
    {40, "Wedge_15", "Wedge_15", "prism", 3, 15},
    {41, "Wedge_18", "Wedge_18", "prism", 3, 18},
    {48, "Hexahedron_20", "Hex_20", "hexahedron", 3, 20},
    {49, "Hexahedron_24", "Hex_24", "hexahedron", 3, 24},
    {50, "Hexahedron_27", "Hex_27", "hexahedron", 3, 27},
});

const ElementType& type_by_keyword(const Node& node, const std::string& keyword) {
  const std::optional<std::int64_t> nodes = read_count(node, "NodesPerElement");
  for (const ElementType& type : element_types) {
    const bool is_named = is_keyword(keyword, type.keyword) || is_keyword(keyword, type.short_keyword);
    if (is_named && nodes.value_or(type.nodes) == type.nodes) return type;
  }
  node.fail_here("the TopologyType '{}'{} is not supported", keyword,
                 nodes ? fmt::format(" with {} nodes per element", *nodes) : "");
}

/// Takes elements from the front of a list of numbers.
class ElementReader {
 public:
  ElementReader(const Node& node, std::vector<double> values)
      : topology_{node},
        values_(std::move(values)),
        rest_(values_),
        base_(read_count(node, "BaseOffset").value_or(0)) {}

  /// Each element of a Mixed topology, for which `type` is null, starts with its own.
  Topology read(const ElementType* type) && {
    while (!rest_.empty()) add(type != nullptr ? *type : next_type());
    return std::move(topology_);
  }

 private:
  std::int64_t next() {
    if (rest_.empty()) topology_.node.fail_here("the topology ends within element {}", topology_.size);
    const double value = rest_.front();
    if (!(value >= 0 && value <= 0x1p53) || value != static_cast<double>(static_cast<std::int64_t>(value))) {
      topology_.node.fail_here("element {} holds {}, which is no index", topology_.size, value);
    }
    rest_ = rest_.subspan(1);
    return static_cast<std::int64_t>(value);
  }

  const ElementType& next_type() {
    const std::int64_t code = next();
    const bool is_poly = code >= 1 && code <= last_poly_code;
    const std::int64_t nodes = is_poly ? next() : 0;
    for (const ElementType& type : element_types) {
      if (type.code == code && (!is_poly || type.nodes == nodes)) return type;
    }
    topology_.node.fail_here("element {} has the XDMF type {}{}, which is not supported", topology_.size, code,
                             is_poly ? fmt::format(" with {} nodes", nodes) : "");
  }

  /// A polygon of three nodes joins the triangles.
  void add(const ElementType& type) {
    auto block = std::ranges::find_if(topology_.blocks, [&](const Block& other) {
      return other.type->dimension == type.dimension && other.type->nodes == type.nodes;
    });
    if (block == topology_.blocks.end()) block = topology_.blocks.insert(block, {&type});
    for (int i = 0; i < type.nodes; ++i) block->nodes.push_back(next() - base_);
    block->positions.push_back(topology_.size++);
  }

  Topology topology_;
  std::vector<double> values_;
  std::span<const double> rest_;
  std::int64_t base_;
};

}  // namespace

std::string ElementType::name() const { return fmt::format("{}-node {} (XDMF type {})", nodes, shape, keyword); }

int Topology::dimension() const {
  int highest = -1;
  for (const Block& block : blocks) highest = std::max(highest, block.type->dimension);
  return highest;
}

const Block* Topology::simplices(int dim) const {
  const Block* found = nullptr;
  for (const Block& block : blocks) {
    if (block.type->dimension != dim) continue;
    if (dim > 0 && !block.type->cell) {
      node.fail_here("the {} is not supported; cells must be straight lines, triangles or tetrahedra",
                     block.type->name());
    }
    found = &block;
  }
  return found;
}

Topology read_topology(const Node& node) {
  const std::string keyword = node.attribute("TopologyType", "Type");
  if (keyword.empty()) node.fail_here("the Topology has no TopologyType");
  const ElementType* type = is_keyword(keyword, "Mixed") ? nullptr : &type_by_keyword(node, keyword);
  const Node item = node.child("DataItem");
  Topology topology =
      ElementReader(node, type != nullptr ? read_rows(item, type->nodes, type->shape) : read_values(item)).read(type);
  const std::int64_t announced = read_count(node, "NumberOfElements", "Dimensions").value_or(topology.size);
  if (announced != topology.size)
    node.fail_here("{} elements are announced, but the topology holds {}", announced, topology.size);
  return topology;
}

}  // namespace weft::xdmf

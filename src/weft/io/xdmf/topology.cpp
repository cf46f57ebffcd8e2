#include <weft/io/xdmf/topology.hpp>

#include <weft/io/xdmf/data_item.hpp>

#include <algorithm>
#include <span>

namespace weft::xdmf {
namespace {

// The types up to this code have any number of nodes, which the file states. Each number has a row of its own.
constexpr int last_poly_code = 3;

// DOLFINx has keywords for cubic cells, which XDMF lacks.
constexpr int no_code = -1;

struct KnownType {
  KnownType(int mixed_code, const char* name, const char* short_name, std::optional<CellType> shape, int degree,
            int nodes, std::string_view places = {})
      : code(mixed_code),
        keyword(name),
        short_keyword(short_name),
        type{shape, degree, nodes, fmt::format("XDMF type {}", name), places} {}

  int code;  ///< in a Mixed topology
  const char *keyword, *short_keyword;
  ElementType type;
};

const std::vector<KnownType>& known_types() {
  using enum CellType;
  constexpr std::string_view on_quadrilateral = "10 21 12 01 11",
                             on_prism = "100 110 010 102 112 012 001 201 021 101 111 011",
                             on_hexahedron =
                                 "100 210 120 010 102 212 122 012 001 201 221 021 011 211 101 121 110 112 111";
  static const std::vector<KnownType> types{
      {6, "Tetrahedron", "Tet", tetrahedron, 1, 4},
      {4, "Triangle", "Tri", triangle, 1, 3},
      {2, "Polyline", "Polyline", interval, 1, 2},
      {1, "Polyvertex", "Polyvertex", point, 1, 1},
      {3, "Polygon", "Polygon", triangle, 1, 3},
      {3, "Polygon", "Polygon", quadrilateral, 1, 4},
      {5, "Quadrilateral", "Quad", quadrilateral, 1, 4},
      {7, "Pyramid", "Pyramid", std::nullopt, 1, 5},
      {8, "Wedge", "Wedge", prism, 1, 6},
      {9, "Hexahedron", "Hex", hexahedron, 1, 8},
      {34, "Edge_3", "Edge_3", interval, 2, 3, "1"},
      {35, "Quadrilateral_9", "Quad_9", quadrilateral, 2, 9, on_quadrilateral},
      {36, "Triangle_6", "Tri_6", triangle, 2, 6, "10 11 01"},
      {37, "Quadrilateral_8", "Quad_8", quadrilateral, 2, 8, on_quadrilateral},
      {38, "Tetrahedron_10", "Tet_10", tetrahedron, 2, 10, "100 110 010 001 101 011"},
      {39, "Pyramid_13", "Pyramid_13", std::nullopt, 2, 13},
      {40, "Wedge_15", "Wedge_15", prism, 2, 15, on_prism},
      {41, "Wedge_18", "Wedge_18", prism, 2, 18, on_prism},
      {48, "Hexahedron_20", "Hex_20", hexahedron, 2, 20, on_hexahedron},
      {50, "Hexahedron_27", "Hex_27", hexahedron, 2, 27, on_hexahedron},
      {no_code, "Triangle_10", "Tri_10", triangle, 3, 10, "10 20 21 12 02 01 11"},
      {no_code, "Quadrilateral_16", "Quad_16", quadrilateral, 3, 16, "10 20 31 32 13 23 01 02 11 21 12 22"},
      {no_code, "Tetrahedron_20", "Tet_20", tetrahedron, 3, 20,
       "100 200 210 120 020 010 001 002 201 102 021 012 101 111 011 110"},
  };
  return types;
}

const ElementType& type_by_keyword(const Node& node, const std::string& keyword) {
  const std::optional<std::int64_t> nodes = read_count(node, "NodesPerElement");
  for (const KnownType& known : known_types()) {
    const bool is_named = same_name(keyword, known.keyword) || same_name(keyword, known.short_keyword);
    if (is_named && nodes.value_or(known.type.nodes) == known.type.nodes) return known.type;
  }
  node.fail_here("the TopologyType '{}'{} is not supported", keyword,
                 nodes ? fmt::format(" with {} nodes per element", *nodes) : "");
}

int dimension_of(const Block& block) { return block.type->dimension; }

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
    std::ranges::stable_sort(topology_.blocks, {}, dimension_of);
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
    for (const KnownType& known : known_types()) {
      if (known.code == code && (!is_poly || known.type.nodes == nodes)) return known.type;
    }
    topology_.node.fail_here("element {} has the XDMF type {}{}, which is not supported", topology_.size, code,
                             is_poly ? fmt::format(" with {} nodes", nodes) : "");
  }

  /// A polygon of three nodes joins the triangles.
  void add(const ElementType& type) {
    auto block = std::ranges::find_if(topology_.blocks, [&](const Block& other) {
      return other.type->shape == type.shape && other.type->nodes == type.nodes;
    });
    if (block == topology_.blocks.end()) block = topology_.blocks.insert(block, {&type});
    for (int i = 0; i < type.nodes; ++i) block->nodes.push_back(next() - base_);
    block->numbers.push_back(topology_.size++);
  }

  Topology topology_;
  std::vector<double> values_;
  std::span<const double> rest_;
  std::int64_t base_;
};

}  // namespace

int Topology::dimension() const { return blocks.empty() ? -1 : dimension_of(blocks.back()); }

std::span<const Block> Topology::blocks_of(int dim) const {
  return std::ranges::equal_range(blocks, dim, {}, dimension_of);
}

Topology read_topology(const Node& node) {
  const std::string keyword = node.attribute("TopologyType", "Type");
  if (keyword.empty()) node.fail_here("the Topology has no TopologyType");
  const ElementType* type = same_name(keyword, "Mixed") ? nullptr : &type_by_keyword(node, keyword);
  const Node item = node.child("DataItem");
  Topology topology =
      ElementReader(node, type != nullptr ? read_rows(item, type->nodes, type->shape_name()) : read_values(item))
          .read(type);
  const std::int64_t announced = read_count(node, "NumberOfElements", "Dimensions").value_or(topology.size);
  if (announced != topology.size)
    node.fail_here("{} elements are announced, but the topology holds {}", announced, topology.size);
  return topology;
}

}  // namespace weft::xdmf

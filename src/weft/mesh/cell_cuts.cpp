#include <weft/mesh/cell_cuts.hpp>

namespace weft::meshing {
namespace {

using Children = std::vector<std::vector<int>>;

std::vector<Children> ways_to_cut(CellType type) {
  if (type == CellType::interval) return {{{0, 2}, {1, 2}}};
  if (type == CellType::triangle) return {{{0, 5, 4}, {1, 5, 3}, {2, 4, 3}, {5, 4, 3}}};
  if (type == CellType::tetrahedron) {
    std::vector<Children> ways{{{9, 8, 7, 5}, {9, 8, 6, 5}, {8, 7, 5, 4}, {8, 6, 5, 4}},
                               {{9, 8, 7, 6}, {9, 7, 6, 5}, {8, 7, 6, 4}, {7, 6, 5, 4}},
                               {{9, 8, 7, 4}, {9, 8, 6, 4}, {9, 7, 5, 4}, {9, 6, 5, 4}}};
    for (Children& way : ways) way.insert(way.begin(), {{0, 9, 8, 7}, {1, 9, 6, 5}, {2, 8, 6, 4}, {3, 7, 5, 4}});
    return ways;
  }
  // The others are a base times an interval, with their nodes in three levels.
  const bool is_quadrilateral = type == CellType::quadrilateral;
  const CellType base = type == CellType::prism ? CellType::triangle : CellType::quadrilateral;
  const Children bases = is_quadrilateral ? Children{{0, 1}, {1, 2}} : ways_to_cut(base)[0];
  const int level_size = GeometryElement::get(type, 2).node_count() / 3;
  Children children;
  for (const int level : {0, 1}) {
    for (const std::vector<int>& below : bases) {
      std::vector<int>& child = children.emplace_back();
      for (const int height : {level, level + 1}) {
        for (const int node : below) child.push_back(node + height * level_size);
      }
      if (is_quadrilateral) std::swap(child[2], child[3]);
    }
  }
  return {children};
}

CellCut make_cut(const GeometryElement& element, const Children& children) {
  const CellType type = element.type();
  const auto& facets = entity_vertices(type, dimension(type) - 1);
  CellCut cut{children, std::vector<std::vector<std::array<int, 2>>>(facets.size())};
  for (int child = 0; child < std::ssize(children); ++child) {
    std::vector<Point> corners;
    for (const int node : children[child]) corners.push_back(GeometryElement::get(type, 2).nodes()[node]);
    for (const Point& node : element.nodes())
      cut.child_nodes.push_back(element.evaluate(Embedding(type, corners)(node)));
    for (std::size_t whole = 0; whole < facets.size(); ++whole) {
      const auto on_whole = [&](int corner) { return facet_distances(type)[whole](corners[corner]) == 0; };
      for (int facet = 0; facet < std::ssize(facets); ++facet) {
        if (std::ranges::all_of(facets[facet], on_whole)) cut.facet_pieces[whole].push_back({child, facet});
      }
    }
  }
  return cut;
}

}  // namespace

std::vector<CellCut> cell_cuts(const GeometryElement& element) {
  std::vector<CellCut> cuts;
  for (const Children& children : ways_to_cut(element.type())) cuts.push_back(make_cut(element, children));
  return cuts;
}

}  // namespace weft::meshing

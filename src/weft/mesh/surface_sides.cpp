#include <weft/mesh/surface_sides.hpp>

#include <weft/base/fail.hpp>
#include <weft/mesh/cell_shape.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/routing.hpp>

#include <map>

namespace weft::meshing {
namespace {

/// Says that the signs of two cells are equal, or opposite.
struct SignLink {
  std::int64_t a, b;
  std::int64_t sign;
  auto operator<=>(const SignLink&) const = default;
};

/// Joins numbered cells into pieces. The lowest number of each stands for it, and has the sign 1.
class Pieces {
 public:
  explicit Pieces(std::vector<std::int64_t> numbers)
      : numbers_((sort_unique(numbers), std::move(numbers))), index_(numbers_) {
    for (std::int32_t k = 0; k < std::ssize(numbers_); ++k) parents_.push_back({k, 1});
  }

  /// The link from a cell to the first of its piece.
  SignLink to_first(std::int64_t number) {
    const std::int32_t k = index_.find(number);
    if (k == NumberIndex::absent) return {number, number, 1};
    const Parent top = root(k);
    return {number, numbers_[top.index], top.sign};
  }

  void join(const SignLink& link) {
    const Parent a = root(index_.find(link.a)), b = root(index_.find(link.b));
    const int sign = a.sign * b.sign * static_cast<int>(link.sign);
    if (a.index == b.index && sign < 0)
      fail("the surface through cell {} has only one side, as a Moebius strip has", link.a);
    parents_[std::max(a.index, b.index)] = {std::min(a.index, b.index), sign};
  }

 private:
  struct Parent {
    std::int32_t index;
    int sign;
  };

  Parent root(std::int32_t k) {
    int sign = 1;
    for (; parents_[k].index != k; k = parents_[k].index) {
      const Parent above = parents_[parents_[k].index];
      parents_[k] = {above.index, parents_[k].sign * above.sign};
      sign *= parents_[k].sign;
    }
    return {k, sign};
  }

  std::vector<std::int64_t> numbers_;
  NumberIndex index_;
  std::vector<Parent> parents_;
};

/// 1 if the reference cell lies to the left of an edge.
int side_of_edge(CellType cell, FacetView view) {
  return cross(Embedding(cell, 1, view.facet, view.symmetry).axis(0), facet_distances(cell)[view.facet].gradient)[2] > 0
             ? 1
             : -1;
}

/// Pieces are found on each rank, and then every rank joins the few that meet across ranks.
std::vector<SignLink> links_to_first_cells(const Mesh& mesh) {
  std::vector<std::int64_t> numbers;
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b)
    std::ranges::copy(mesh.cell_numbers(b), std::back_inserter(numbers));
  std::vector<SignLink> by_index, between_ranks;
  for (const InteriorFacetGroup& group : mesh.interior_facets({}, {})) {
    const InteriorFacets& pairing = mesh.interior_facets()[group.pairing];
    const auto side = [&](int k) { return side_of_edge(mesh.blocks()[pairing.blocks[k]].type, group.views[k]); };
    for (std::int32_t k = 0, sign = -side(0) * side(1); k < group.facets.size(); ++k)
      by_index.push_back({pairing.cells.row(group.facets[k])[0], pairing.cells.row(group.facets[k])[1], sign});
  }
  const auto is_local = [&](const SignLink& link) { return std::max(link.a, link.b) < std::ssize(numbers); };
  Pieces local(numbers);
  world().fail_together([&] {
    for (const SignLink& link : by_index) {
      if (is_local(link)) local.join({numbers[link.a], numbers[link.b], link.sign});
    }
  });
  std::vector<SignLink> links(numbers.size());
  std::ranges::transform(numbers, links.begin(), [&](std::int64_t number) { return local.to_first(number); });
  if (mesh.interior_facets().empty()) return links;

  const op2::Set& cells = mesh.interior_facets()[0].cells.to();
  links.resize(cells.size_with_ghosts());
  op2::update_ghosts(cells.halo(), std::span(links));
  for (const SignLink& link : by_index) {
    if (!is_local(link))
      between_ranks.push_back({links[link.a].b, links[link.b].b, link.sign * links[link.a].sign * links[link.b].sign});
  }
  sort_unique(between_ranks);
  between_ranks = join_lists(between_ranks);
  std::vector<std::int64_t> firsts;
  for (const SignLink& link : between_ranks) firsts.insert(firsts.end(), {link.a, link.b});
  Pieces global(std::move(firsts));
  for (const SignLink& link : between_ranks) global.join(link);
  links.resize(cells.size());
  for (SignLink& link : links) {
    const SignLink further = global.to_first(link.b);
    link = {link.a, further.b, link.sign * further.sign};
  }
  return links;
}

/// Integrals over a piece.
struct Moments {
  void add(const Moments& other) {
    area += other.area;
    flux += other.flux;
    position = position + other.position;
    normal = normal + other.normal;
  }
  double outer_sign() const {
    const double volume = flux - dot(position, normal) / area;
    if (std::abs(volume) > 1e-8 * area * std::sqrt(area)) return std::copysign(1.0, volume);
    return std::copysign(1.0, std::ranges::max(normal, {}, [](double entry) { return std::abs(entry); }));
  }

  std::int64_t piece = 0;
  double area = 0, flux = 0;  // of the position
  Point position{}, normal{};
};

}  // namespace

std::vector<std::array<double, 2>> surface_sides(const Mesh& mesh) {
  const std::vector<SignLink> links = links_to_first_cells(mesh);
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  const Point origin = global_box(bounding_box({3, coordinates})).low;
  std::map<std::int64_t, Moments> local, global;
  auto link = links.begin();
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const CellShapes shapes = shapes_of(mesh, b, coordinates);
    for (std::int32_t cell = 0; cell < shapes.size(); ++cell, ++link) {
      const Frame frame = CellShape(shapes, cell).central_frame();
      const double area = frame.determinant * (is_simplex(shapes.element().type()) ? 0.5 : 1);
      const Point centre = shapes.centroid(cell) - origin,
                  normal = area * static_cast<double>(link->sign) * frame.tangents[2];
      local.try_emplace(link->b, Moments{link->b})
          .first->second.add({0, area, dot(centre, normal), area * centre, normal});
    }
  }
  std::vector<Moments> shares;
  shares.reserve(local.size());
  for (const auto& [piece, moments] : local) shares.push_back(moments);
  for (const Moments& share : join_lists(shares)) global[share.piece].add(share);
  std::vector<std::array<double, 2>> signs;
  signs.reserve(links.size());
  for (const auto& [cell, piece, sign] : links)
    signs.push_back({static_cast<double>(sign), static_cast<double>(sign) * global[piece].outer_sign()});
  return signs;
}

}  // namespace weft::meshing

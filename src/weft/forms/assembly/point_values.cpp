#include <weft/forms/assembly/point_values.hpp>

#include <weft/base/communicator.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/spaces/surface_signs.hpp>
#include <weft/mesh/cell_shape.hpp>

#include <map>

namespace weft {
namespace {

constexpr std::size_t points_per_table = 256;

// The basis functions of a space at some places in one block.
class PointBasis {
 public:
  // `signs` are those of a surface.
  PointBasis(const FunctionSpace& space, std::span<const PointInCell> places, std::span<const double> coordinates,
             std::span<const double> signs)
      : space_(space), places_(places), block_(places[0].block), components_(space.element().components()) {
    const Mesh& mesh = space.mesh();
    std::vector<double> points;
    for (const PointInCell& place : places)
      std::copy_n(place.reference.begin(), mesh.dimension(), std::back_inserter(points));
    for (const ScalarElement component : components_) {
      if (component.axis >= mesh.dimension() || tables_.contains(component)) continue;
      tables_[component] = ReferenceElement::get(mesh.blocks()[block_].type, component).evaluate(points);
    }
    if (space.element().is_nodal()) return;
    const meshing::CellShapes shapes = meshing::shapes_of(mesh, block_, coordinates);
    for (const PointInCell& place : places) {
      frames_.push_back(meshing::CellShape(shapes, place.cell).frame(shapes.element().evaluate(place.reference)));
      flux_scales_.push_back(frames_.back().determinant * (signs.empty() ? 1 : signs[2 * place.cell]));
    }
  }

  // Calls `visit(place, component, unknown, weight)` for each term of each value.
  template <class Visitor>
  void for_each_term(const Visitor& visit) const {
    for (int c = 0; c < std::ssize(components_); ++c) {
      ScalarElement element = components_[c];
      const int axis = element.axis;
      for (element.axis = 0; element.axis < (element.is_nodal() ? 1 : space_.mesh().dimension()); ++element.axis) {
        const std::vector<double>& table = tables_.at(element);
        const int count = static_cast<int>(table.size() / places_.size());
        for (std::size_t p = 0; p < places_.size(); ++p) {
          const double piola = element.is_nodal()           ? 1
                               : element.is_contravariant() ? frames_[p].tangents[element.axis][axis] / flux_scales_[p]
                                                            : frames_[p].dual(element.axis)[axis];
          for (int k = 0; k < count; ++k)
            visit(p, c, space_.layout().unknown(block_, places_[p].cell, space_.first_component() + c, k),
                  piola * table[p * count + k]);
        }
      }
    }
  }

 private:
  const FunctionSpace& space_;
  std::span<const PointInCell> places_;
  int block_;
  std::vector<ScalarElement> components_;
  std::map<ScalarElement, std::vector<double>> tables_;
  std::vector<meshing::Frame> frames_;
  std::vector<double> flux_scales_;
};

// As PointBasis::for_each_term, for any places. Collective.
template <class Visitor>
void for_each_term(const FunctionSpace& space, std::span<const PointInCell> places, const Visitor& visit) {
  const Mesh& mesh = space.mesh();
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  const bool needs_signs = mesh.dimension() < mesh.geometric_dimension() &&
                           std::ranges::any_of(space.element().components(), &ScalarElement::is_contravariant);
  const std::span<const double> signs = needs_signs ? surface_signs(mesh).local() : std::span<const double>();
  std::vector<std::size_t> order;
  std::vector<PointInCell> batch;
  world().fail_together([&] {
    for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
      for (std::size_t next = 0; next < places.size(); order.clear(), batch.clear()) {
        for (; next < places.size() && batch.size() < points_per_table; ++next) {
          if (places[next].block != block) continue;
          order.push_back(next);
          batch.push_back(places[next]);
        }
        if (batch.empty()) break;
        PointBasis(space, batch, coordinates, signs)
            .for_each_term([&](std::size_t p, int component, std::int32_t unknown, double weight) {
              visit(order[p], component, unknown, weight);
            });
      }
    }
  });
}

}  // namespace

std::vector<double> values_at(const FunctionSpace& space, const op2::Dat<double>& unknowns,
                              std::span<const PointInCell> places) {
  const auto known = unknowns.read_with_ghosts();
  const std::size_t components = space.component_count();
  std::vector<double> values(places.size() * components);
  for_each_term(space, places, [&](std::size_t place, int component, std::int32_t unknown, double weight) {
    values[place * components + component] += weight * known[unknown];
  });
  return values;
}

void add_at(const FunctionSpace& space, const op2::Dat<double>& unknowns, std::span<const PointInCell> places,
            std::span<const double> strengths) {
  struct Share {
    std::int64_t unknown;
    double value;
  };
  const Layout& layout = space.layout();
  const std::size_t components = space.component_count();
  std::vector<std::pair<int, Share>> shares;
  for_each_term(space, places, [&](std::size_t place, int component, std::int32_t unknown, double weight) {
    const std::int32_t node = unknown / layout.block_size, ghost = node - layout.nodes.size();
    const op2::Owner owner = ghost < 0 ? op2::Owner{world().rank(), node} : layout.nodes.ghosts()[ghost];
    shares.emplace_back(owner.rank, Share{unknown + (owner.index - node) * layout.block_size,
                                          weight * strengths[place * components + component]});
  });
  const AdjacencyList<Share> arrived = world().exchange(bucket<Share>(world().size(), [&](auto add) {
    for (const auto& [rank, share] : shares) add(rank, share);
  }));
  const auto values = unknowns.write();
  for (const auto& [unknown, value] : arrived.values) values[unknown] += value;
}

}  // namespace weft

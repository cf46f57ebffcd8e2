#include <weft/forms/spaces/extruded_layout.hpp>

#include <weft/base/buffer.hpp>
#include <weft/base/communicator.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/mesh/stacks.hpp>

#include <numeric>

namespace weft {
namespace {

using meshing::StackEntry;

meshing::ColumnPattern column_of(const Mesh& mesh, ScalarElement element) {
  const ScalarElement vertical = element.vertical();
  return {ReferenceElement::get(CellType::interval, vertical).node_count(), vertical.family == Family::lagrange,
          element.family == Family::real ? 1 : mesh.layers()};
}

const Layout& layout_below(const Mesh& mesh, ScalarElement element) {
  return layout_of(*mesh.base(), {{{element.horizontal()}}});
}

std::vector<int> horizontal_nodes(const Mesh& mesh, int block, ScalarElement element) {
  const CellType cell = mesh.blocks()[block].type, base = mesh.base()->blocks()[block].type;
  return meshing::nodes_below(
      base, meshing::as_points(ReferenceElement::get(cell, element).nodes(), mesh.dimension()),
      meshing::as_points(ReferenceElement::get(base, element.horizontal()).nodes(), mesh.dimension() - 1));
}

// One stack for each field, in which its components are interleaved.
class FieldStacks {
 public:
  // `cell_nodes(layout)` gives the maps of a layout on the base whose set the columns stand on.
  template <class CellNodes>
  FieldStacks(const Mesh& mesh, const Element& element, const CellNodes& cell_nodes) : mesh_(mesh), element_(element) {
    std::vector<meshing::Stack> stacks;
    stacks.reserve(element.fields.size());
    for (const Field& field : element.fields) {
      below_.push_back(&cell_nodes(layout_below(mesh, field.scalar)));
      stacks.push_back({below_.back()->front().to(), std::int64_t{column_height(mesh, field.scalar)} * field.copies()});
    }
    stacks_.emplace(std::move(stacks), to_string(element));
  }

  op2::Set make_set() const { return stacks_->make_set("nodes"); }

  std::vector<op2::Map> cell_nodes(const op2::Set& nodes) const {
    std::vector<op2::Map> maps;
    maps.reserve(mesh_.blocks().size());
    for (int block = 0; block < std::ssize(mesh_.blocks()); ++block)
      maps.push_back(stacks_->map(mesh_.blocks()[block].cells, nodes, cell_entries(block), "cell nodes"));
    return maps;
  }

  op2::Map facet_nodes(std::size_t pairing, const op2::Set& nodes) const {
    const InteriorFacets& facets = mesh_.interior_facets()[pairing];
    std::vector<StackEntry> entries;
    for (const int side : {0, 1}) {
      for (StackEntry entry : cell_entries(facets.blocks[side])) {
        if (facets.kind == FacetKind::vertical) {
          const Layout& layout = layout_below(mesh_, element_.fields[entry.stack].scalar);
          entry.below = &facet_layout_of(*mesh_.base(), layout).facet_nodes[pairing];
          entry.entry += side * layout.cell_nodes[facets.blocks[0]].arity();
        } else {
          entry.position += side * entry.offset;
        }
        entries.push_back(entry);
      }
    }
    return stacks_->map(facets.cells.from(), nodes, entries, "facet nodes");
  }

 private:
  std::vector<StackEntry> cell_entries(int block) const {
    std::vector<StackEntry> entries;
    for (int stack = 0; const Field& field : element_.fields) {
      const op2::Map& map = (*below_[stack])[block];
      const meshing::ColumnPattern column = column_of(mesh_, field.scalar);
      const std::vector<int> below = horizontal_nodes(mesh_, block, field.scalar);
      const int copies = field.copies(), offset = field.scalar.family == Family::real ? 0 : copies;
      for (int c = 0; c < copies; ++c) {
        for (int node = 0; node < std::ssize(below); ++node)
          entries.push_back({stack, &map, below[node], column.first(node / map.arity()) * copies + c, offset});
      }
      ++stack;
    }
    return entries;
  }

  const Mesh& mesh_;
  Element element_;
  std::vector<const std::vector<op2::Map>*> below_;  // for each field
  std::optional<meshing::Stacks> stacks_;
};

}  // namespace

int column_height(const Mesh& mesh, ScalarElement element) { return column_of(mesh, element).height(); }

std::vector<op2::Map> extruded_cell_nodes(const Mesh& mesh, const Element& element) {
  const FieldStacks stacks(mesh, element, [](const Layout& below) -> const auto& { return below.cell_nodes; });
  return stacks.cell_nodes(stacks.make_set());
}

FacetLayout extruded_facet_layout(const Mesh& mesh, const Layout& layout) {
  const Element unblocked = layout.block_size > 1 ? Element{{{layout.element.fields[0].scalar}}} : layout.element;
  const FieldStacks stacks(mesh, unblocked, [&](const Layout& below) -> const auto& {
    return facet_layout_of(*mesh.base(), below).cell_nodes;
  });
  FacetLayout result{.cell_nodes = layout.cell_nodes};
  if (world().size() > 1 && !mesh.base()->interior_facets().empty()) {
    result.cell_nodes = stacks.cell_nodes(stacks.make_set());
    result.bridge = bridge_between(layout.nodes, result.cell_nodes[0].to());
  }
  for (std::size_t pairing = 0; pairing < mesh.interior_facets().size(); ++pairing)
    result.facet_nodes.push_back(stacks.facet_nodes(pairing, result.cell_nodes[0].to()));
  return result;
}

FieldColumns::FieldColumns(const FunctionSpace& field)
    : below(*field.mesh().base(), {{{field.element().fields[0].scalar.horizontal()}}}),
      height(column_height(field.mesh(), field.element().fields[0].scalar)) {
  const Mesh& mesh = field.mesh();
  const ScalarElement element = field.element().fields[0].scalar;
  const meshing::ColumnPattern column = column_of(mesh, element);
  const std::size_t components = field.component_count(), columns = below.layout().nodes.size();
  unknowns = large_vector<std::int32_t>(columns * height * components, -1);
  for (int block = 0; const op2::Map& map : below.layout().cell_nodes) {
    const std::vector<int> feet = horizontal_nodes(mesh, block, element);
    for (std::int32_t cell = 0; cell < map.from().size(); ++cell) {
      for (int node = 0; node < std::ssize(feet); ++node) {
        const std::size_t foot = map.row(cell)[feet[node]];
        const auto place = [&](int layer) {
          return &unknowns[(foot * height + layer * column.rise() + node / map.arity()) * components];
        };
        if (foot >= columns || *place(column.layers - 1) >= 0) continue;  // a ghost, or another cell has been here
        for (int layer = 0; layer < column.layers; ++layer) {
          std::int32_t* own = place(layer);
          for (int c = 0; c < static_cast<int>(components); ++c)
            own[c] = field.layout().unknown(block, cell * mesh.layers() + layer, field.first_component() + c, node);
        }
      }
    }
    ++block;
  }
}

}  // namespace weft

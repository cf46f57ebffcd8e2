#include <weft/forms/assembly/function.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/interpolation.hpp>
#include <weft/forms/assembly/random_field.hpp>
#include <weft/forms/compiler/pullback.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

#include <fmt/format.h>

namespace weft {
namespace {

std::shared_ptr<const Source> new_source(const FunctionSpace& space, const std::string& name) {
  auto source = std::make_shared<Source>(Source::Kind::function);
  source->space = space;
  source->dat.emplace(space.layout().nodes, space.layout().block_size, name);
  return source;
}

// The source of an expression that is just one whole function of `space`.
const Source* whole_function(const Expr& value, const FunctionSpace& space) {
  const auto first = Terminal::of(value.entries()[0]);
  if (!first || first->source->space != space) return nullptr;
  return terminal_expr(first->source, space, {}).entries() == value.entries() ? first->source.get() : nullptr;
}

// Turns the vectors among some values on the reference cell into those on the cell with these corners.
void map_to_cell(const Element& element, std::span<const std::int32_t> corners, std::span<const double> coordinates,
                 std::span<double> values) {
  if (element.is_nodal()) return;
  const int dim = static_cast<int>(corners.size()) - 1;
  std::vector<kernels::Node> edges;
  edges.reserve(dim * dim);
  for (int k = 0; k < dim * dim; ++k) {
    edges.push_back(
        kernels::literal(coordinates[corners[k % dim + 1] * dim + k / dim] - coordinates[corners[0] * dim + k / dim]));
  }
  for (const Field& field : element.fields) {
    if (!field.scalar.is_nodal()) {
      const Expr mapped = piola_map(field.scalar.family, {{dim, dim}, edges, {}}) *
                          as_vector(std::vector<Expr>(values.begin(), values.begin() + dim));
      std::ranges::transform(mapped.entries(), values.begin(), [](const kernels::Node& entry) { return entry->value; });
    }
    values = values.subspan(entry_count(field.shape));
  }
}

}  // namespace

Function::Function(const FunctionSpace& space, const std::string& name)
    : Function(new_source(space.collapse(), name), space.collapse(), name) {}

Function::Function(const std::shared_ptr<const Source>& source, const FunctionSpace& space, std::string name)
    : Expr(terminal_expr(source, space, {space.mesh()})), source_(source), space_(space), name_(std::move(name)) {}

const op2::Dat<double>& Function::dat() const { return *source_->dat; }

Function Function::sub(int index) const { return {source_, space_.sub(index), fmt::format("{}_{}", name_, index)}; }

Function Function::named(std::string name) const { return {source_, space_, std::move(name)}; }

Function Function::copy() const { return Function(space_, name_).interpolate(*this); }

Function Function::interpolate(const Expr& value) const {
  if (const Source* original = whole_function(value, space_); original == nullptr) {
    weft::interpolate(checked_value("interpolate", space_, value), space_, dat());
  } else if (original != source_.get()) {
    op2::copy(original->dat->storage(), dat().storage());
  }
  return *this;
}

Function Function::interpolate(const PointFunction& value) const {
  return interpolate(sampled(value, space_, [](const FunctionSpace& scalar) { return scalar.layout().nodes; }));
}

Function Function::assign(const Expr& value) const {
  const Expr checked = checked_value("assign", space_, value);
  const std::vector<ScalarElement> components = space_.element().components();
  for (std::size_t c = 0; c < components.size(); ++c) {
    for (const kernels::Node& node : kernels::post_order({&checked.entries()[c], 1})) {
      const auto terminal = Terminal::of(node);
      if (!terminal || !terminal->source->space) continue;
      if (terminal->order() > 0 || element_of(*terminal, {}) != components[c]) {
        fail("assign to {} takes values unknown by unknown, so it cannot use {}a function of {}; use interpolate",
             to_string(space_.element()), terminal->order() > 0 ? "a derivative of " : "",
             to_string(terminal->source->space->element()));
      }
    }
  }
  return interpolate(checked);
}

Function Function::randomise(std::uint64_t seed, double low, double high) const {
  fill_random(space_, dat(), seed, low, high);
  return *this;
}

std::vector<double> Function::at(const std::vector<double>& point) const {
  const Mesh& mesh = space_.mesh();
  if (std::ssize(point) != mesh.geometric_dimension()) {
    fail("a point of this mesh has {} coordinates, not {}", mesh.geometric_dimension(), point.size());
  }
  const auto values = dat().read_with_ghosts();
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  const std::optional<PointInCell> found = mesh.locate(point);
  const int finder = world().max(found ? world().rank() : -1);
  if (finder < 0) fail("'{}' has no value at ({}), which is outside the mesh", name_, fmt::join(point, ", "));

  std::vector<double> result;
  for (const ScalarElement element : found ? space_.element().components() : std::vector<ScalarElement>()) {
    const int component = space_.first_component() + static_cast<int>(result.size());
    const std::vector<double> basis = ReferenceElement::get(mesh.blocks()[found->block].type, element)
                                          .evaluate(std::span(found->reference).first(mesh.dimension()));
    double& value = result.emplace_back(0);
    for (int k = 0; k < std::ssize(basis); ++k) {
      value += basis[k] * values[space_.layout().unknown(found->block, found->cell, component, k)];
    }
  }
  if (found) map_to_cell(space_.element(), mesh.blocks()[found->block].vertices.row(found->cell), coordinates, result);
  world().broadcast(result, finder);
  return result;
}

}  // namespace weft

#include <weft/forms/assembly/function.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/interpolation.hpp>
#include <weft/forms/assembly/point_values.hpp>
#include <weft/forms/assembly/random_field.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/kernels/traversal.hpp>

#include <fmt/format.h>

#include <cmath>

namespace weft {
namespace {

std::shared_ptr<const Source> new_source(const FunctionSpace& space, const std::string& name) {
  auto source = std::make_shared<Source>(Source::Kind::function);
  source->space = space;
  source->dat.emplace(space.layout().nodes, space.layout().block_size, name);
  return source;
}

op2::Subset all_nodes(const FunctionSpace& scalar) { return scalar.layout().nodes; }

// The source of an expression that is just one whole function of `space`.
const Source* whole_function(const Expr& value, const FunctionSpace& space) {
  const auto first = Terminal::of(value.entries()[0]);
  if (!first || first->source->space != space) return nullptr;
  return terminal_expr(first->source, space, {}).entries() == value.entries() ? first->source.get() : nullptr;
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

Function Function::interpolate(const Function& value, std::optional<double> outside) const {
  if (value.space().mesh() == space_.mesh()) return interpolate(static_cast<const Expr&>(value));
  if (value.shape() != shape() || value.space().mesh().geometric_dimension() != space_.mesh().geometric_dimension()) {
    fail("interpolate needs a function of shape {} in {} dimensions, but '{}' has the shape {} in {}",
         to_string(shape()), space_.mesh().geometric_dimension(), value.name(), to_string(value.shape()),
         value.space().mesh().geometric_dimension());
  }
  // A callable is asked at the same points in the same order each time, so one round lists them and the next answers.
  const std::size_t components = space_.component_count();
  const std::vector<double> zeros(components);
  const auto listing = [&](std::vector<Point>& points) -> PointFunction {
    return [&](const Point& x) {
      points.push_back(x);
      return std::span(zeros);
    };
  };
  const auto answering = [&](const std::vector<double>& values) -> PointFunction {
    return [&, next = std::size_t{0}](const Point&) mutable {
      return std::span(values).subspan(components * next++, components);
    };
  };
  const bool may_jump = outside || std::ranges::any_of(value.space().element().fields, [](const Field& field) {
                          return field.scalar.family != Family::lagrange;
                        });
  std::vector<Point> nodes, inner_points;
  const PointFunction list_inner = listing(inner_points);
  sampled(listing(nodes), space_, all_nodes, may_jump ? &list_inner : nullptr);
  // A cell may leave a curved source between its nodes, and then keeps the values at those.
  const std::vector<double> at_nodes = value.at_points(nodes, outside),
                            inner = value.at_points(inner_points, outside.value_or(std::nan("")));
  const PointFunction answer_inner = answering(inner);
  return interpolate(sampled(answering(at_nodes), space_, all_nodes, may_jump ? &answer_inner : nullptr));
}

Function Function::interpolate(const PointFunction& value) const {
  return interpolate(sampled(value, space_, all_nodes, &value));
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
  const std::optional<PointInCell> found = mesh.locate(point);
  const int finder = world().max(found ? world().rank() : -1);
  if (finder < 0) fail("'{}' has no value at ({}), which is outside the mesh", name_, fmt::join(point, ", "));

  std::vector<double> result = values_at(space_, dat(), found ? std::span(&*found, 1) : std::span<const PointInCell>());
  world().broadcast(result, finder);
  return result;
}

std::vector<double> Function::at_points(const std::vector<Point>& points, std::optional<double> outside) const {
  const auto route = space_.mesh().locate_all(points);
  const auto& [places, halo] = *route;
  world().fail_together([&, &found = halo.ghosts.elements.values] {
    if (outside || found.size() == points.size()) return;
    std::vector<bool> is_found(points.size());
    for (const std::int32_t index : found) is_found[index] = true;
    const Point& first = points[std::find(is_found.begin(), is_found.end(), false) - is_found.begin()];
    fail("'{}' has no value at ({}), which is outside the mesh; give a value for such points as the last argument",
         name_, fmt::join(std::span(first).first(space_.mesh().geometric_dimension()), ", "));
  });
  const std::size_t components = space_.component_count();
  const std::vector<double> held = values_at(space_, dat(), places);
  std::vector<double> values(points.size() * components, outside.value_or(0));
  op2::Transfer(halo.mirrors, halo.ghosts, reinterpret_cast<const std::byte*>(held.data()), components * sizeof(double))
      .finish_into(reinterpret_cast<std::byte*>(values.data()));
  return values;
}

}  // namespace weft

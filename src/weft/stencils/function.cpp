#include <weft/stencils/function.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/op2/chains/queue.hpp>
#include <weft/op2/loop.hpp>
#include <weft/op2/offload/current_device.hpp>
#include <weft/stencils/data/field.hpp>
#include <weft/stencils/language/symbol.hpp>
#include <weft/stencils/operator.hpp>
#include <weft/stencils/running/device_level.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace weft::stencils {
namespace {

using op2::Access;

constexpr int max_time_order = 64;

std::shared_ptr<Field> make_field(const Grid& grid, const std::string& name, const TimeFunctionOptions& options) {
  if (options.space_order < 0 || options.space_order > kernels::max_stencil_reach) {
    fail("the space order of '{}' is from 0 to {}, not {}", name, kernels::max_stencil_reach, options.space_order);
  }
  Shift staggering{};
  for (const int axis : options.staggered) staggering[grid.state().inner_axis(axis)] = 1;
  std::optional<Codes> codes;
  if (options.packing) codes.emplace(*options.packing, name);
  return std::make_shared<Field>(grid, name, options.space_order, options.time_order, staggering, codes);
}

TimeFunctionOptions with_time_levels(TimeFunctionOptions options, const std::string& name) {
  if (options.time_order < 1 || options.time_order > max_time_order) {
    fail("the time order of '{}' is from 1 to {}, not {}", name, max_time_order, options.time_order);
  }
  return options;
}

Node field_symbol(const std::shared_ptr<Field>& field) {
  const auto symbol = std::make_shared<Symbol>(Symbol::Kind::field);
  symbol->field = field;
  return kernels::symbol(symbol, 0);
}

Box point_of(const Field& field, const std::vector<int>& indices) {
  const GridState& grid = field.grid.state();
  const Box point = Box::at(grid.inner(indices, 0));
  if ((point & grid.box).empty()) {
    fail("'{}' has the shape ({}), and so no point ({})", field.name, fmt::join(grid.options.shape, ", "),
         fmt::join(indices, ", "));
  }
  return point;
}

// A plane at a time, so that no copy of the whole function is needed.
template <class Action>
void for_each_plane(const GridState& grid, const Action& action) {
  const Box owned = grid.owned();
  if (owned.empty()) return;
  std::vector<double> values(owned.volume() / owned.extents()[0]);
  for (int x = owned.lo[0]; x < owned.hi[0]; ++x) action(owned.slice(0, x, x + 1), values);
}

void change(Field& field, int age, Access access, const std::function<bool(const Level&)>& write) {
  const Level& level = field.open(age, access, "a change of values");
  level.storage()->mark_lost("an earlier change of its values failed");
  world().fail_together([&] {
    if (!write(level)) field.codes->refuse(field.name);
  });
  field.direction = 0;
  level.storage()->mark_overwritten();
  level.storage()->close_written();
}

/// Copies between a level and a Dat.
struct Transfer : op2::Job {
  Transfer(std::shared_ptr<Field> field, Level level, op2::Dat<double> dat, bool is_to_dat)
      : field(std::move(field)), level(std::move(level)), dat(std::move(dat)), is_to_dat(is_to_dat) {}

  void run() override {
    const Access to_level = is_to_dat ? Access::read : Access::rw, to_dat = is_to_dat ? Access::rw : Access::read;
    op2::Storage& plain = *dat.storage();
    if (gpu::Device* device = op2::current_device()) {
      level.storage()->to_device(*device, to_level);
      return copy(DeviceLevel(*device, level, field->grid.state().real), plain.to_device(*device, to_dat, is_to_dat));
    }
    level.storage()->to_host(to_level);
    plain.to_host(to_dat, is_to_dat);
    copy(level, std::span(plain.data<double>(), plain.owned_values()));
  }

  void copy(const auto& held, const auto& values) const {
    const Box owned = field->grid.state().owned();
    if (is_to_dat) return held.read(owned, values);
    if (const bool fits = held.write(owned, values); !field->codes || !world().any(!fits)) return;
    level.storage()->mark_lost("a value was out of its packed range");
    field->codes->refuse(field->name);
  }

  std::shared_ptr<Field> field;
  Level level;
  op2::Dat<double> dat;
  bool is_to_dat;
};

void transfer(const std::shared_ptr<Field>& field, int age, const op2::Dat<double>& dat, bool is_to_dat) {
  if (dat.set() != field->grid.points() || dat.dim() != 1) {
    fail("'{}' needs one value on each of the points() of the grid of '{}'", dat.name(), field->name);
  }
  const Level level = field->ring(false)[age];
  op2::launch({"copy",
               dat.set(),
               {{is_to_dat ? Access::read : Access::rw, level.storage()},
                {is_to_dat ? Access::rw : Access::read, dat.storage()}},
               std::make_shared<Transfer>(field, level, dat, is_to_dat)});
  if (is_to_dat) return;
  field->direction = 0;
  if (field->codes) op2::complete_for(*level.storage(), Access::read);  // so that its error comes from here
}

}  // namespace

Function::Function(const std::shared_ptr<Field>& field, const Node& node, int age)
    : Expr(node, field->grid), field_(field), age_(age) {}

Function::Function(const std::shared_ptr<Field>& field) : Function(field, field_symbol(field), 0) {}

Function::Function(const Grid& grid, const std::string& name, const FunctionOptions& options)
    : Function(make_field(grid, name, {0, options.space_order, options.staggered, options.packing})) {}

TimeFunction::TimeFunction(const Grid& grid, const std::string& name, const TimeFunctionOptions& options)
    : Function(make_field(grid, name, with_time_levels(options, name))) {}

Function TimeFunction::past(int steps) const {
  if (steps < 0 || steps >= field_->time_order) {
    fail("'{}' has time order {}, and so no level from {} steps ago", name(), field_->time_order, steps);
  }
  return {field_, kernels::symbol(node()->referent, -steps), steps};
}

TimeFunction TimeFunction::zero() const {
  for (int age = 0; age < field_->time_order; ++age) past(age).zero();
  return *this;
}

const std::string& Function::name() const { return field_->name; }

Function Function::interpolate(const Expr& value) const {
  if (value.node()->op == kernels::Op::literal)
    return fill([number = value.node()->value](const Point&) { return number; });
  Eq equation(*this, value);
  equation.takes_step = false;
  Operator({equation}, {.name = "interpolate"}).apply();
  return *this;
}

Function Function::fill(const std::function<double(const Point&)>& value) const {
  const GridState& grid = field_->grid.state();
  change(*field_, age_, Access::write, [&](const Level& level) {
    bool fits = true;
    for_each_plane(grid, [&](const Box& plane, std::vector<double>& values) {
      auto next = values.begin();
      for (Shift point = plane.lo; point[1] < plane.hi[1]; ++point[1]) {
        for (point[2] = plane.lo[2]; point[2] < plane.hi[2]; ++point[2])
          *next++ = value(grid.position(point, field_->staggering));
      }
      fits = fits && level.write(plane, values);
    });
    return fits;
  });
  return *this;
}

std::vector<double> Function::local_values() const {
  const Box owned = field_->grid.state().owned();
  std::vector<double> values(owned.volume());
  field_->open(age_, Access::read, "a read").read(owned, values);
  return values;
}

std::vector<double> Function::values() const {
  std::vector<double> own = local_values(), all;
  if (world().size() == 1) return own;
  for (int rank = 0; rank < world().size(); ++rank) {
    std::vector<double> part = rank == world().rank() ? own : std::vector<double>();
    world().broadcast(part, rank);
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

Function Function::assign_local(std::span<const double> values) const {
  const Box owned = field_->grid.state().owned();
  world().fail_together([&] {
    if (std::ssize(values) != owned.volume())
      fail("'{}' needs {} values on this rank, but got {}", name(), owned.volume(), values.size());
  });
  change(*field_, age_, Access::write, [&](const Level& level) { return level.write(owned, values); });
  return *this;
}

Function Function::assign(std::span<const double> values) const {
  const Grid& grid = field_->grid;
  world().fail_together([&] {
    if (std::ssize(values) != grid.size()) fail("'{}' needs {} values, but got {}", name(), grid.size(), values.size());
  });
  const auto [begin, end] = grid.local_range();
  const std::int64_t per_index = grid.size() / grid.shape()[0];
  return assign_local(values.subspan(begin * per_index, (end - begin) * per_index));
}

double Function::at(const std::vector<int>& indices) const {
  const Box point = point_of(*field_, indices) & field_->grid.state().owned();
  double value = 0;
  field_->open(age_, Access::read, "at()").read(point, {&value, 1});
  return world().sum(value);
}

Function Function::set(const std::vector<int>& indices, double value) const {
  const Box point = point_of(*field_, indices) & field_->grid.state().owned();
  change(*field_, age_, Access::rw, [&](const Level& level) { return level.write(point, {&value, 1}); });
  return *this;
}

std::vector<double> Function::at_points(const std::vector<Point>& positions) const {
  const GridState& grid = field_->grid.state();
  world().fail_together([&] {
    for (const Point& position : positions) {
      if (!is_inside(grid, position))
        fail("({}) is outside the grid of '{}'", fmt::join(std::span(position).first(grid.dimension()), ", "), name());
    }
  });
  struct Request {
    Shift corner;
    std::size_t position;
    double weight;
  };
  std::vector<std::vector<Request>> by_owner(world().size());
  for (std::size_t k = 0; k < positions.size(); ++k) {
    for (const auto& [corner, weight] : corners_of(grid, positions[k], field_->staggering)) {
      const auto owner = std::ranges::upper_bound(grid.starts, corner[grid.split_axis()]) - grid.starts.begin() - 1;
      by_owner[owner].push_back({corner, k, weight});
    }
  }
  AdjacencyList<Request> requests;
  for (const std::vector<Request>& row : by_owner) {
    requests.values.insert(requests.values.end(), row.begin(), row.end());
    requests.offsets.push_back(std::ssize(requests.values));
  }
  const Level& level = field_->open(age_, Access::read, "at_points()");
  const AdjacencyList<Request> asked = world().exchange(requests);
  AdjacencyList<double> answers{.offsets = asked.offsets};
  answers.values.resize(asked.values.size());
  for (std::size_t k = 0; k < asked.values.size(); ++k)
    level.read(Box::at(asked.values[k].corner), {&answers.values[k], 1});
  answers = world().exchange(answers);

  std::vector<double> values(positions.size());
  for (std::size_t k = 0; k < requests.values.size(); ++k)
    values[requests.values[k].position] += requests.values[k].weight * answers.values[k];
  return values;
}

void Function::copy_to(const op2::Dat<double>& dat) const { transfer(field_, age_, dat, true); }

Function Function::assign(const op2::Dat<double>& dat) const {
  transfer(field_, age_, dat, false);
  return *this;
}

double Function::reduced(double (*combine)(double, double), double (*term)(double)) const {
  const Level& level = field_->open(age_, Access::read, "a read");
  double own = 0;
  for_each_plane(field_->grid.state(), [&](const Box& plane, std::vector<double>& values) {
    level.read(plane, values);
    own = combine(own, std::transform_reduce(values.begin(), values.end(), 0.0, combine, term));
  });
  const std::vector<double> all = world().all_gather(own);
  return std::accumulate(all.begin(), all.end(), 0.0, combine);
}

double norm(const Function& function) {
  return std::sqrt(
      function.reduced([](double a, double b) { return a + b; }, [](double value) { return value * value; }));
}

double sum(const Function& function) {
  return function.reduced([](double a, double b) { return a + b; }, [](double value) { return value; });
}

double max_abs(const Function& function) {
  return function.reduced([](double a, double b) { return a > b || std::isnan(a) ? a : b; },
                          [](double value) { return std::abs(value); });
}

}  // namespace weft::stencils

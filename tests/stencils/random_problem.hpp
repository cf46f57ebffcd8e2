#pragma once

#include <weft/stencils.hpp>
#include <weft/stencils/data/field.hpp>
#include <weft/stencils/data/series.hpp>
#include <weft/stencils/lowering/discretiser.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace weft::stencils {

/// Runs equations as they are written with the interpreter, on whole arrays and with a new array for every time level.
class Oracle {
 public:
  Oracle(const Grid& grid, const std::vector<Eq>& equations)
      : grid_(grid.state()), equations_(equations), discretiser_(grid) {
    for (const Eq& equation : equations) {
      const auto field =
          leading_field(equation.kind == Eq::Kind::interpolation ? equation.rhs.node() : equation.lhs.node());
      staggerings_.push_back(field->staggering);
      const int array = equation.kind == Eq::Kind::interpolation ? -1 : discretiser_.array_of(equation.lhs.node());
      stores_.push_back({array, discretiser_.at(equation.rhs.node(), field->staggering)});
    }
    Shift halo{};
    for (const auto& [array, shifts] : kernels::footprints(kernels::values_of(stores_)))
      halo = kernels::larger(halo, kernels::hull_of(shifts).reach());
    padded_ = grid_.box.grown(halo);
    const Shift extents = padded_.extents();
    whole_.layout.strides = {extents[1] * extents[2], extents[2], 1};
    whole_.origin = static_cast<int>(whole_.layout.offset(halo));
  }

  /// Takes the values of a function's levels, from the newest to the oldest.
  void start_from(const std::vector<Function>& levels) {
    for (const Function& level : levels) {
      std::vector<double>& padded = levels_[&level.field()].emplace_back(padded_.volume());
      const std::vector<double> values = level.values();
      for_each_point(grid_.box,
                     [&, next = values.begin()](const Shift& point) mutable { padded[place(point)] = *next++; });
    }
  }

  void step(int number, double dt, const std::vector<double>& sources) {
    std::map<const Field*, std::vector<double>> next;
    for (const auto& [field, levels] : levels_) next[field] = levels[0];
    const auto level_of = [&](const Node& symbol) -> std::vector<double>& {
      const Field* field = Symbol::of(symbol)->field.get();
      return symbol->number > 0 ? next[field] : levels_[field][-symbol->number];
    };
    for (std::size_t k = 0; k < equations_.size(); ++k) {
      const Eq& equation = equations_[k];
      if (!equation.series) {
        const std::vector<double> result = evaluated(k, number, dt, 0, level_of);
        for (const Box& box : equation.subdomain ? equation.subdomain->boxes() : grid_.box) {
          for_each_point(
              box, [&](const Shift& point) { level_of(equation.lhs.node())[place(point)] = result[place(point)]; });
        }
        continue;
      }
      const std::vector<Point>& positions = equation.series->coordinates;
      for (std::size_t point = 0; point < positions.size(); ++point) {
        const bool injects = equation.kind == Eq::Kind::injection;
        const std::vector<double> result =
            evaluated(k, number, dt, injects ? sources[number * positions.size() + point] : 0, level_of);
        if (!injects) record.push_back(0);
        for (const auto& [corner, weight] : corners_of(grid_, positions[point], staggerings_[k])) {
          (injects ? level_of(equation.lhs.node())[place(corner)] : record.back()) += weight * result[place(corner)];
        }
      }
    }
    for (auto& [field, levels] : levels_) {
      if (field->time_order == 0) continue;
      levels.insert(levels.begin(), next[field]);
      levels.pop_back();
    }
  }

  std::vector<double> values(const Function& function, int age) {
    std::vector<double> result;
    for_each_point(grid_.box,
                   [&](const Shift& point) { result.push_back(levels_[&function.field()][age][place(point)]); });
    return result;
  }

  std::vector<double> record;

 private:
  std::size_t place(const Shift& point) const { return whole_.origin + whole_.layout.offset(point); }

  static void for_each_point(const Box& box, const std::function<void(const Shift&)>& action) {
    for (Shift point = box.lo; point[0] < box.hi[0]; ++point[0]) {
      for (point[1] = box.lo[1]; point[1] < box.hi[1]; ++point[1]) {
        for (point[2] = box.lo[2]; point[2] < box.hi[2]; ++point[2]) action(point);
      }
    }
  }

  std::vector<double> evaluated(std::size_t equation, int step, double dt, double source,
                                const std::function<std::vector<double>&(const Node&)>& level_of) {
    std::vector<kernels::PlainArray> arrays;
    std::vector<std::vector<double>> values;
    for (const Node& node : discretiser_.symbols) {
      const auto symbol = Symbol::of(node);
      const bool is_whole = symbol->field || symbol->kind == Symbol::Kind::coordinate;
      arrays.push_back(is_whole ? whole_ : kernels::PlainArray{});
      if (symbol->field) {
        values.push_back(level_of(node));
      } else if (is_whole) {
        values.emplace_back(padded_.volume());
        for_each_point(padded_, [&](const Shift& point) {
          values.back()[place(point)] = grid_.position(point, {})[node->number];
        });
      } else {
        values.push_back({symbol->constant                   ? *symbol->constant
                          : symbol->series                   ? source
                          : symbol->kind == Symbol::Kind::dt ? dt
                                                             : step * dt});
      }
    }
    const kernels::Assignment store{static_cast<int>(arrays.size()), stores_[equation].value};
    arrays.push_back(whole_);
    values.emplace_back(padded_.volume());
    kernels::interpret({&store, 1}, grid_.box, arrays, values);
    return values.back();
  }

  const GridState& grid_;
  std::vector<Eq> equations_;
  Discretiser discretiser_;
  std::vector<kernels::Assignment> stores_;
  std::vector<Shift> staggerings_;
  Box padded_;
  kernels::PlainArray whole_{};
  std::map<const Field*, std::vector<std::vector<double>>> levels_;
};

/// Two time functions, a work array, a coefficient, sources and receivers, in random equations on a grid of odd size.
class RandomProblem {
 public:
  static constexpr int steps = 7;
  static constexpr double dt = 0.25;

  explicit RandomProblem(int seed)
      : random_(seed),
        dimension(1 + (seed + 2) % 3),
        grid(random_grid(seed)),
        u(grid, "u", {.time_order = pick(1, 2), .space_order = 2 * pick(1, 2)}),
        v(grid, "v",
          {.time_order = pick(1, 3), .space_order = 2, .staggered = std::vector(pick(0, 1), pick(0, dimension - 1))}),
        f(grid, "f"),
        work(grid, "work"),
        src(grid, "src", positions(2), steps),
        rec(grid, "rec", positions(3), steps) {
    start_.assign(levels().size(), std::vector<double>(grid.size()));
    for (std::vector<double>& values : start_) {
      for (double& value : values) value = static_cast<float>(real(0.5, 1.5));
    }
    src.assign([&](int, int) { return real(-1, 1); });

    readable_ = {u, v, u.past(u.field().time_order - 1)};
    if (pick(0, 2) == 0) {
      equations.emplace_back(work, term());
      readable_.push_back(work);
    }
    equations.emplace_back(u.forward(), 0.5 * readable_[2] + term() + term(), part());
    if (pick(0, 1) == 0) equations.push_back(src.inject(u.forward(), src * f * grid.dt()));
    if (pick(0, 2) == 0) {
      const int axis = pick(0, dimension - 1);
      std::vector<int> inwards(dimension);
      inwards[axis] = -1;
      equations.emplace_back(u.forward(), u.forward().shift(inwards), grid.right(axis));
    }
    readable_ = {u.forward(), pick(0, 1) == 0 ? u : u.forward(), v.past(pick(0, v.field().time_order - 1))};
    equations.emplace_back(v.forward(), 0.5 * v + term(), part());
    equations.push_back(rec.interpolate(pick(0, 1) == 0 ? u * f : v.forward().dx()));
  }

  std::vector<Function> levels() const {
    std::vector<Function> all{f, work};
    for (const TimeFunction& function : {u, v}) {
      for (int age = 0; age < function.field().time_order; ++age) all.push_back(function.past(age));
    }
    return all;
  }

  void reset() const {
    for (std::size_t k = 0; const Function& level : levels()) level.assign(start_[k++]);
  }

  int pick(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  std::vector<int> picks(int least, int most) {
    std::vector<int> numbers(dimension);
    for (int& number : numbers) number = pick(least, most);
    return numbers;
  }

  Expr dense(const Expr& operand) {
    Expr total;
    const int count = dimension == 1 ? 11 : 12, axis = pick(0, std::max(dimension - 2, 0));
    for (int k = 0; k < count; ++k) {
      std::vector<int> shift(dimension);
      shift[axis] = k % 3 - 1;
      shift.back() = dimension == 1 ? k - 5 : k / 3 - 2;
      total += real(-0.1, 0.1) * operand.shift(shift);
    }
    return total;
  }

 private:
  double real(double low, double high) { return low + (high - low) * static_cast<double>(random_()) / 0x1p32; }

  Grid random_grid(int seed) {
    std::vector<int> shape = picks(1, dimension == 3 ? 6 : 14);
    shape.back() = dimension == 1 ? pick(20, 200) : pick(2, 24);
    for (int& count : shape) count = 2 * count + 1;
    std::vector<double> spacing(dimension);
    for (double& length : spacing) length = real(1, 2);
    return Grid({.shape = shape,
                 .spacing = spacing,
                 .origin = std::vector(dimension, -1.0),
                 .dtype = seed % 4 == 3 ? Precision::float32 : Precision::float64});
  }

  std::vector<Point> positions(int count) {
    std::vector<Point> points(count);
    for (Point& point : points) {
      for (int axis = 0; axis < dimension; ++axis)
        point[axis] = -1 + real(0, grid.spacing()[axis] * (grid.shape()[axis] - 1));
    }
    return points;
  }

  std::optional<SubDomain> part() {
    const int choice = pick(0, 4);
    if (choice > 1) return std::nullopt;
    return choice == 0 ? grid.interior() : grid.boundary(2) | grid.left(0, 4);
  }

  Expr coefficient() {
    const Expr x = grid.coordinate(pick(0, dimension - 1));
    const std::array<Expr, 6> choices{f,
                                      cos(f) / (2 + f),
                                      Constant(real(0.5, 1)),
                                      cos(0.1 * x) * pow(f + 1, -1.5),
                                      sin(grid.time() + 1),
                                      conditional(f > 1 && x < 5.3, tanh(x), 0.5)};
    return choices[pick(0, 5)];
  }

  Expr difference(const Expr& operand) {
    const int axis = pick(0, dimension - 1), order = pick(1, 2);
    return operand.diff(axis, order,
                        {.fd_order = pick(1, 4),
                         .side = static_cast<Side>(pick(0, 5) % 5 % 3),
                         .x0 = pick(0, 3) == 0 ? 0.5 : 0}) /
           8;
  }

  Expr term() {
    const Expr operand = readable_[pick(0, static_cast<int>(readable_.size()) - 1)], factor = coefficient();
    switch (pick(0, 5)) {
      case 0:
        return factor * difference(operand);
      case 1:
        return difference(factor * difference(operand));
      case 2:
        return difference(sin(difference(factor * operand * operand)));
      case 3:
        return dense(operand);
      case 4:
        return (factor * operand.laplace({.fd_order = 2})).laplace({.fd_order = 2}) / 40;
      default:
        return 0.3 * factor * min(abs(operand), operand.shift(picks(-3, 3)));
    }
  }

  std::mt19937 random_;
  std::vector<Expr> readable_;
  std::vector<std::vector<double>> start_;

 public:
  int dimension;
  Grid grid;
  TimeFunction u, v;
  Function f, work;
  SparseTimeFunction src, rec;
  std::vector<Eq> equations;
};

inline void expect_close(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance,
                         const char* name) {
  ASSERT_EQ(actual.size(), expected.size());
  double largest = 1, error = 0;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    largest = std::max(largest, std::abs(expected[k]));
    if (!(std::abs(actual[k] - expected[k]) <= error))
      error = std::isnan(error) ? error : std::abs(actual[k] - expected[k]);
  }
  EXPECT_LE(error, tolerance * largest) << name;
}

inline Oracle run_oracle(const RandomProblem& problem) {
  problem.reset();
  Oracle oracle(problem.grid, problem.equations);
  oracle.start_from(problem.levels());
  for (int step = 0; step < RandomProblem::steps; ++step) oracle.step(step, RandomProblem::dt, problem.src.values());
  return oracle;
}

inline void expect_same(const RandomProblem& problem, Oracle& oracle) {
  const double tolerance = problem.grid.dtype() == Precision::float32 ? 2e-4 : 1e-11;
  expect_close(problem.rec.values(), oracle.record, tolerance, "rec");
  expect_close(problem.work.values(), oracle.values(problem.work, 0), tolerance, "work");
  for (const TimeFunction& function : {problem.u, problem.v}) {
    for (int age = 0; age < function.field().time_order; ++age) {
      expect_close(function.past(age).values(), oracle.values(function, age), tolerance, function.name().c_str());
    }
  }
}

}  // namespace weft::stencils

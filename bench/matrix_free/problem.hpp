// What the peers' drivers share: the problem of weft.cpp, the command line, the clock and the answer.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>

namespace problem {

using Point = std::array<double, 3>;

struct Case {
  explicit Case(const nlohmann::json& spec)
      : is_mass(spec["form"] == "mass"),
        degree(spec["degree"]),
        divisions(spec["divisions"]),
        patience(spec["patience"]) {}

  double right(const Point& x) const { return std::pow(1 + x[0] + 2 * x[1] - x[2], degree); }
  double left(const Point& x) const { return std::pow(1 + 2 * x[0] + x[1] + x[2], degree); }

  bool is_mass;
  int degree, divisions;
  double patience;
};

/// Where a vertex of the unit cube's lattice goes.
inline Point deformed(const Point& x) {
  const double shift = 0.05 * std::sin(3 * x[0] + 1) * std::sin(4 * x[1] + 1) * std::sin(5 * x[2] + 1);
  return {x[0] + shift, x[1] + shift, x[2] + shift};
}

/// Calls `work` with the degree, from 1 to 6, as a constant.
template <int candidate = 6, class Work>
void with_constant_degree(int degree, const Work& work) {
  if (degree == candidate) return work(std::integral_constant<int, candidate>());
  if constexpr (candidate > 1) with_constant_degree<candidate - 1>(degree, work);
}

/// Prints the median time of `apply` after one untimed call, and then `value()`.
template <class Apply, class Value>
void report(const Case& spec, const std::string& name, long unknowns, const Apply& apply, const Value& value) {
  using Clock = std::chrono::steady_clock;
  apply();
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || total < spec.patience; total += times.back()) {
    const Clock::time_point start = Clock::now();
    apply();
    times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  const double seconds = times[times.size() / 2];
  std::cout << nlohmann::json{{"name", name}, {"unknowns", unknowns}, {"seconds", seconds}, {"value", value()}} << '\n';
}

}  // namespace problem

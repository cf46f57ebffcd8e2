#pragma once

#include <weft/op2.hpp>

#include <algorithm>
#include <random>
#include <vector>

// Problems that every rank knows whole, and that a Partition spreads from rank 0.
namespace weft::test {

template <class T>
std::vector<T> on_rank_zero(const std::vector<T>& values) {
  return world().rank() == 0 ? values : std::vector<T>();
}

inline op2::Set whole_set(int size, const std::string& name) { return op2::Set(world().rank() == 0 ? size : 0, name); }

template <class T>
op2::Dat<T> spread_dat(const op2::Partition& placed, const op2::Set& original, int dim, const std::vector<T>& values,
                       const std::string& name = "dat") {
  return placed(op2::Dat<T>(original, dim, on_rank_zero(values), name));
}

template <class T>
std::vector<T> values_of(const op2::Data<T>& data) {
  const auto view = data.read();
  return {view.begin(), view.end()};
}

/// In the original order, on every rank.
template <class T>
std::vector<T> whole_values(const op2::Partition& placed, const op2::Dat<T>& dat) {
  std::vector<T> values = values_of(placed.restore(dat));
  world().broadcast(values);
  return values;
}

/// The rows of a map, each with distinct targets that lie within `scatter` places of where the row does.
inline std::vector<std::int32_t> random_rows(std::mt19937& random, int from, int to, int arity, int scatter) {
  std::vector<std::int32_t> values;
  for (int element = 0; element < from; ++element) {
    for (int found = 0; found < arity;) {
      const auto target = static_cast<std::int32_t>((std::int64_t{element} * to / from + random() % scatter) % to);
      if (std::count(values.end() - found, values.end(), target) > 0) continue;
      values.push_back(target);
      ++found;
    }
  }
  return values;
}

}  // namespace weft::test

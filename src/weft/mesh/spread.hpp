#pragma once

#include <weft/op2/dat.hpp>
#include <weft/op2/map.hpp>

#include <span>

namespace weft::meshing {

/// The least and the greatest of the values that cells give to each element of a set. Collective.
struct Spread {
  Spread(const op2::Set& set, int dim);

  /// `values` has shape (cells, arity, dim). A NaN stands for no value.
  void include(const op2::Map& map, std::span<const double> values) const;

  op2::Dat<double> low, high;
};

}  // namespace weft::meshing

#include <weft/mesh/spread.hpp>

#include <weft/mesh/points.hpp>
#include <weft/op2/par_loop.hpp>

namespace weft::meshing {

Spread::Spread(const op2::Set& set, int dim) : low(set, dim, "coordinates"), high(set, dim) {
  std::ranges::fill(low.write(), Box::far);
  std::ranges::fill(high.write(), -Box::far);
}

void Spread::include(const op2::Map& map, std::span<const double> values) const {
  const auto widen = [arity = map.arity(), dim = low.dim()](const double* given, double* const* least,
                                                            double* const* most) {
    for (int k = 0; k < arity * dim; ++k) {
      least[k / dim][k % dim] = std::min(least[k / dim][k % dim], given[k]);
      most[k / dim][k % dim] = std::max(most[k / dim][k % dim], given[k]);
    }
  };
  const op2::Dat<double> given(map.from(), map.arity() * low.dim(), values);
  op2::par_loop(widen, map.from(), op2::read(given), op2::min(low, map), op2::max(high, map));
}

}  // namespace weft::meshing

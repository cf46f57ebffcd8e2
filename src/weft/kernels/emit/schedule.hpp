#pragma once

#include <weft/kernels/kernel.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace weft::kernels {

/// A step of a kernel's code. Leaves of the DAG need none: they are written where they are used.
struct Statement {
  enum class Kind : std::uint8_t {
    evaluate,       ///< a variable for `node`, from its operands
    start_sum,      ///< a variable for the sum `node`, at zero
    accumulate,     ///< adds the current term to the sum `node`
    declare_array,  ///< room for `node` at all values of `indices`
    fill_array,     ///< keeps the current value of `node` there
    contract,       ///< fills one line of the array of the sum or transform `node`
    start_product,  ///< room for the matrix product `node`, at zero
    fill_panel,     ///< keeps its operands' current values
    flush_panel,    ///< multiplies them, if there are enough
    finish_product,
    store,      ///< carries out `store`
    loop,       ///< `body` for each value of `indices[0]`
    team_loop,  ///< `body` for all values of `indices`, which the threads of a team share out
  };
  Kind kind;
  std::optional<Node> node;
  const Store* store = nullptr;
  std::vector<Index> indices;
  std::vector<Statement> body;
  std::optional<Node> reused;         ///< whose array a new one may overwrite
  std::optional<std::int64_t> place;  ///< where a new array starts in its team's memory
};

/// Orders a kernel's DAG into loops. Each node is computed outside every loop that it does not vary in, into an array
/// if need be, and independent loops over one index are fused. The result points into `kernel`.
std::vector<Statement> schedule(const Kernel& kernel);

}  // namespace weft::kernels

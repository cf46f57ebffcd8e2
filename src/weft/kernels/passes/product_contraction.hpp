#pragma once

#include <weft/kernels/node.hpp>

#include <vector>

namespace weft::kernels {

/// A value times some tables that are Kronecker products.
struct ProductTerm {
  struct Use {
    const Table* table;
    bool sums_rows;  ///< or else its columns
  };
  std::vector<Use> tables;
  Node value;
};

/// The sum of some terms over the `inputs`, of which there is one for each factor. `outputs` has the same for the other
/// axis of each table. If it may be `collocated`, a lone table's derivatives are taken between values at its rows.
Node contract_products(const std::vector<ProductTerm>& terms, const std::vector<std::vector<Index>>& outputs,
                       const std::vector<Index>& inputs, bool collocated);

}  // namespace weft::kernels

#pragma once

#include <weft/op2/arg.hpp>
#include <weft/op2/dat.hpp>

namespace weft {

/// Room for some values of each element of a loop, for a parameter that is interleaved. Collective.
class ElementStore {
 public:
  ElementStore(const op2::Subset& elements, int values);

  op2::Arg arg(op2::Access access) const { return {access, values_.storage(), slots_}; }

 private:
  op2::Map slots_;  // so that a subset needs no room for other elements
  op2::Dat<double> values_;
};

}  // namespace weft

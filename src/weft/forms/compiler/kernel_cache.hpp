#pragma once

#include <weft/op2/kernel.hpp>

#include <functional>
#include <string>

namespace weft {

/// The kernel under `key`, from `make()` if it is not among the most recently used. This is what makes it cheap to
/// write a form anew in each time step. `make` must not communicate, since ranks need not agree on a hit.
op2::Kernel cached_kernel(const std::string& key, const std::function<op2::Kernel()>& make);

}  // namespace weft

#pragma once

#include <weft/kernels/optimise.hpp>

#include <functional>
#include <string>

namespace weft::kernels {

/// The optimised kernel that `make` gives, from the user's cache if an earlier run has left it there. `key` must tell
/// apart all that it depends on besides Weft's own code. Not collective.
Optimised remembered(const std::string& key, const std::function<Optimised()>& make);

}  // namespace weft::kernels

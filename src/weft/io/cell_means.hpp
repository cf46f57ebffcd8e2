#pragma once

#include <weft/forms/assembly/function.hpp>

namespace weft::io {

/// The mean over each cell of a function of Quadrature, by its own rule, as a function of DG(0). Collective.
Function cell_means(const Function& function);

}  // namespace weft::io

#pragma once

#include <span>

namespace weft::kernels {

/// Removes rounding noise from computed tables: values within a few units in the last place of the largest one from
/// a whole number, or from each other in magnitude, become exactly so. The passes see zeros and symmetries only then.
void denoise(std::span<double> values);

}  // namespace weft::kernels

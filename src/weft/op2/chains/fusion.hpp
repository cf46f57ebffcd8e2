#pragma once

#include <weft/op2/chains/call.hpp>

#include <optional>

namespace weft::op2 {

/// One call that does for each element what `first` and then `second` do, if that has the same result and is likely to
/// be faster. Values that the first stores for the second stay in registers.
std::optional<Call> fused(const Call& first, const Call& second);

}  // namespace weft::op2

#pragma once

#include <optional>
#include <string>

namespace weft::solvers {

/// The option of which a key in lower case looks like a misspelling. None if it is known itself, or is far from all.
std::optional<std::string> intended_key(const std::string& key);

}  // namespace weft::solvers

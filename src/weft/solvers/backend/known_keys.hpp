#pragma once

#include <string>
#include <vector>

namespace weft::solvers {

/// The commoner of PETSc's solver options, in lower case and with # for a number. PETSc has no list to ask.
/// They serve only to spot misspellings: any other option works as well.
const std::vector<std::string>& known_keys();

}  // namespace weft::solvers

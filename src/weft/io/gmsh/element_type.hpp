#pragma once

#include <weft/io/gmsh/scanner.hpp>
#include <weft/io/reading/elements.hpp>

namespace weft::gmsh {

using reading::ElementType;

/// Reads the code of a type. Throws if the length of its records is unknown.
const ElementType& read_element_type(Scanner& in);

}  // namespace weft::gmsh

#pragma once

#include <weft/io/gmsh/scanner.hpp>

#include <string>

namespace weft::gmsh {

struct ElementType {
  /// Whether it is a point or a straight simplex.
  bool is_supported() const { return nodes == dimension + 1; }
  std::string name() const;

  int code;
  const char* shape;
  int dimension;
  int nodes;
};

/// Reads the code of a type. Throws if the length of its records is unknown.
const ElementType& read_element_type(Scanner& in);

}  // namespace weft::gmsh

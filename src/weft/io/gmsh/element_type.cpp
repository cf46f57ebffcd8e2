#include <weft/io/gmsh/element_type.hpp>

namespace weft::gmsh {
namespace {

// The most common come first.
constexpr auto types = std::to_array<ElementType>({
    {4, "tetrahedron", 3, 4},    {2, "triangle", 2, 3},        {1, "line", 1, 2},
    {15, "point", 0, 1},         {3, "quadrilateral", 2, 4},   {5, "hexahedron", 3, 8},
    {6, "prism", 3, 6},          {7, "pyramid", 3, 5},         {8, "line", 1, 3},
    {9, "triangle", 2, 6},       {10, "quadrilateral", 2, 9},  {11, "tetrahedron", 3, 10},
    {12, "hexahedron", 3, 27},   {13, "prism", 3, 18},         {14, "pyramid", 3, 14},
    {16, "quadrilateral", 2, 8}, {17, "hexahedron", 3, 20},    {18, "prism", 3, 15},
    {19, "pyramid", 3, 13},      {20, "triangle", 2, 9},       {21, "triangle", 2, 10},
    {22, "triangle", 2, 12},     {23, "triangle", 2, 15},      {24, "triangle", 2, 15},
    {25, "triangle", 2, 21},     {26, "line", 1, 4},           {27, "line", 1, 5},
    {28, "line", 1, 6},          {29, "tetrahedron", 3, 20},   {30, "tetrahedron", 3, 35},
    {31, "tetrahedron", 3, 56},  {36, "quadrilateral", 2, 16}, {37, "quadrilateral", 2, 25},
    {90, "prism", 3, 40},        {92, "hexahedron", 3, 64},    {93, "hexahedron", 3, 125},
});

}  // namespace

std::string ElementType::name() const { return fmt::format("{}-node {} (Gmsh type {})", nodes, shape, code); }

const ElementType& read_element_type(Scanner& in) {
  const int code = in.integer("an element type");
  const auto* type = std::ranges::find(types, code, &ElementType::code);
  if (type == types.end()) in.fail_here(fmt::format("elements of Gmsh type {} are not supported", code));
  return *type;
}

}  // namespace weft::gmsh

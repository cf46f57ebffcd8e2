#include <weft/io/gmsh/element_type.hpp>

namespace weft::gmsh {
namespace {

/// The elements of one shape. Incomplete ones have only the first nodes of complete ones, those on edges.
struct Series {
  std::optional<CellType> shape;
  std::vector<int> complete, incomplete;  ///< codes, from order 1 and from order 2 on
  int (*complete_nodes)(int per_edge);
  std::array<std::string_view, 2> places;  ///< at orders 2 and 3
};

std::vector<Series> all_series() {
  using enum CellType;
  return {
      {point, {15}, {}, [](int) { return 1; }},
      {interval, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}, {}, [](int n) { return n; }, {"1", "1 2"}},
      {triangle,
       {2, 9, 21, 23, 25, 42, 43, 44, 45, 46},
       {9, 20, 22, 24, 52, 53, 54, 55, 56},
       [](int n) { return n * (n + 1) / 2; },
       {"10 11 01", "10 20 21 12 02 01 11"}},
      {quadrilateral,
       {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
       {16, 39, 40, 41, 57, 58, 59, 60, 61},
       [](int n) { return n * n; },
       {"10 21 12 01 11", "10 20 31 32 23 13 02 01 11 21 22 12"}},
      {tetrahedron,
       {4, 11, 29, 30, 31, 71, 72, 73, 74, 75},
       {11, 137, 32, 33, 79, 80, 81, 82, 83},
       [](int n) { return n * (n + 1) * (n + 2) / 6; },
       {"100 110 010 001 011 101", "100 200 210 120 020 010 002 001 012 021 102 201 110 101 011 111"}},
      {hexahedron,
       {5, 12, 92, 93, 94, 95, 96, 97, 98},
       {17, 99, 100, 101, 102, 103, 104, 105},
       [](int n) { return n * n * n; },
       {"100 010 001 210 201 120 221 021 102 012 212 122 110 101 011 211 121 112 111",
        "100 200 010 020 001 002 310 320 301 302 230 130 331 332 031 032 103 203 013 023 313 323 233 133 "
        "110 120 220 210 101 201 202 102 011 012 022 021 311 321 322 312 231 131 132 232 113 213 223 123 "
        "111 211 221 121 112 212 222 122"}},
      {prism,
       {6, 13, 90, 91, 106, 107, 108, 109, 110},
       {18, 111, 112, 113, 114, 115, 116, 117},
       [](int n) { return n * n * (n + 1) / 2; },
       {"100 010 001 110 201 021 102 012 112 101 011 111",
        "100 200 010 020 001 002 210 120 301 302 031 032 103 203 013 023 213 123 "
        "110 113 101 201 202 102 011 012 022 021 211 121 122 212 111 112"}},
      {std::nullopt,
       {7, 14, 118, 119, 120, 121, 122, 123, 124},
       {19, 125, 126, 127, 128, 129, 130, 131},
       [](int n) { return n * (n + 1) * (2 * n + 1) / 6; }},
  };
}

std::vector<std::optional<ElementType>> types_by_code() {
  std::vector<std::optional<ElementType>> types;
  for (const Series& series : all_series()) {
    const auto add = [&](int code, int order, int nodes) {
      if (code >= std::ssize(types)) types.resize(code + 1);
      types[code] = ElementType{series.shape, order, nodes, fmt::format("Gmsh type {}", code),
                                order == 2 || order == 3 ? series.places[order - 2] : ""};
    };
    for (int order = 1; order <= std::ssize(series.complete); ++order)
      add(series.complete[order - 1], order, series.complete_nodes(order + 1));
    for (int order = 2; order - 2 < std::ssize(series.incomplete); ++order) {
      const int edges = series.shape ? static_cast<int>(entity_vertices(*series.shape, 1).size()) : 8;
      add(series.incomplete[order - 2], order, series.complete_nodes(2) + edges * (order - 1));
    }
  }
  return types;
}

}  // namespace

const ElementType& read_element_type(Scanner& in) {
  static const std::vector<std::optional<ElementType>> types = types_by_code();
  const int code = in.integer("an element type");
  if (code < 0 || code >= std::ssize(types) || !types[code])
    in.fail_here(fmt::format("elements of Gmsh type {} are not supported", code));
  return *types[code];
}

}  // namespace weft::gmsh

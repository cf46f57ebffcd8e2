#include "airfoil_mesh.hpp"

#include <weft/base/fail.hpp>
#include <weft/base/read_file.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

namespace demos {
namespace {

// Numbers between white space. A # starts a comment.
class Numbers {
 public:
  explicit Numbers(const std::filesystem::path& file) : name_(file), text_(weft::read_file(file)) {
    if (text_.starts_with("\xef\xbb\xbf")) at_ = 3;
  }

  std::int32_t integer(const char* meaning, std::int32_t least, std::int32_t most) {
    const auto value = next<std::int32_t>(meaning);
    if (value < least || value > most)
      refuse(fmt::format("{} is {}, but must be from {} to {}", meaning, value, least, most));
    return value;
  }

  double coordinate() {
    const auto value = next<double>("a coordinate");
    if (!std::isfinite(value)) refuse("a coordinate is not finite");
    return value;
  }

  void require_end() {
    if (skip_space()) refuse("there is more than the header announces");
  }

 private:
  bool skip_space() {
    while ((at_ = text_.find_first_not_of(" \t\r\n", at_)) < text_.size() && text_[at_] == '#') {
      at_ = text_.find_first_of("\r\n", at_);
    }
    return at_ < text_.size();
  }

  template <class T>
  T next(const char* meaning) {
    if (!skip_space()) refuse(fmt::format("the file ends where {} should be", meaning));
    const std::size_t end = std::min(text_.find_first_of(" \t\r\n#", at_), text_.size());
    T value{};
    const auto [stop, error] = std::from_chars(&text_[text_[at_] == '+' ? at_ + 1 : at_], &text_[end], value);
    if (error != std::errc() || stop != &text_[end]) refuse(fmt::format("expected {}", meaning));
    at_ = end;
    return value;
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    const auto before = std::string_view(text_).substr(0, at_);
    weft::fail("cannot read '{}', line {}: {}", name_, 1 + std::ranges::count(before, '\n'), fault);
  }

  std::string name_, text_;
  std::size_t at_ = 0;
};

}  // namespace

AirfoilMesh read_airfoil_mesh(const std::filesystem::path& file) {
  Numbers in(file);
  const auto count = [&](const char* meaning, int least) {
    return in.integer(meaning, least, std::numeric_limits<std::int32_t>::max());
  };
  const int nodes = count("the number of nodes", 1), cells = count("the number of cells", 1),
            edges = count("the number of interior edges", 0), sides = count("the number of boundary edges", 0);
  const auto read_nodes = [&](std::vector<std::int32_t>& list, int how_many) {
    for (int k = 0; k < how_many; ++k) list.push_back(in.integer("a node", 0, nodes - 1));
  };
  const auto read_cells = [&](std::vector<std::int32_t>& list, int how_many) {
    for (int k = 0; k < how_many; ++k) list.push_back(in.integer("a cell", 0, cells - 1));
  };
  AirfoilMesh mesh;
  for (int node = 0; node < nodes; ++node)
    mesh.positions.insert(mesh.positions.end(), {in.coordinate(), in.coordinate()});
  for (int cell = 0; cell < cells; ++cell) read_nodes(mesh.cell_nodes, 4);
  for (int edge = 0; edge < edges; ++edge) {
    read_nodes(mesh.edge_nodes, 2);
    read_cells(mesh.edge_cells, 2);
  }
  for (int side = 0; side < sides; ++side) {
    read_nodes(mesh.side_nodes, 2);
    read_cells(mesh.side_cells, 1);
    mesh.side_kinds.push_back(in.integer("a kind of boundary", AirfoilMesh::wall, AirfoilMesh::far_field));
  }
  in.require_end();
  return mesh;
}

AirfoilMesh joukowski_mesh(int rings) {
  constexpr int max_rings = 10'000;
  if (rings < 2 || rings > max_rings) weft::fail("an airfoil's mesh has 2 to {} rings, not {}", max_rings, rings);
  const int round = 2 * rings;
  // Cell (i, j) has node (i, j) at its inner, clockwise corner.
  const auto at = [&](int i, int j) { return j * round + (i + round) % round; };
  AirfoilMesh mesh;
  for (int j = 0; j <= rings; ++j) {
    for (int i = 0; i < round; ++i) {
      // z + 1 / z turns a circle that passes close by 1 into an airfoil, and keeps the cells square.
      const std::complex<double> centre(-0.1, 0.06);
      const auto z = centre + std::polar(1.13 * std::exp(std::numbers::pi * j / rings), std::numbers::pi * i / rings);
      mesh.positions.insert(mesh.positions.end(), {(z + 1.0 / z).real() / 4, (z + 1.0 / z).imag() / 4});
    }
  }
  const auto add_side = [&](std::array<std::int32_t, 2> nodes, std::int32_t cell, std::int32_t kind) {
    mesh.side_nodes.insert(mesh.side_nodes.end(), nodes.begin(), nodes.end());
    mesh.side_cells.push_back(cell);
    mesh.side_kinds.push_back(kind);
  };
  for (int j = 0; j < rings; ++j) {
    for (int i = 0; i < round; ++i) {
      mesh.cell_nodes.insert(mesh.cell_nodes.end(), {at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)});
      mesh.edge_nodes.insert(mesh.edge_nodes.end(), {at(i, j + 1), at(i, j)});
      mesh.edge_cells.insert(mesh.edge_cells.end(), {at(i, j), at(i - 1, j)});
      if (j == 0) add_side({at(i, 0), at(i + 1, 0)}, at(i, 0), AirfoilMesh::wall);
      if (j == rings - 1) {
        add_side({at(i + 1, rings), at(i, rings)}, at(i, j), AirfoilMesh::far_field);
        continue;
      }
      mesh.edge_nodes.insert(mesh.edge_nodes.end(), {at(i + 1, j + 1), at(i, j + 1)});
      mesh.edge_cells.insert(mesh.edge_cells.end(), {at(i, j), at(i, j + 1)});
    }
  }
  return mesh;
}

}  // namespace demos

#include <weft/solvers/methods/non_finite.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weft::solvers {
namespace {

bool is_bad(double value) { return !std::isfinite(value); }

struct Suspect {
  int bad_unknowns = 0;
  std::int64_t number = 0;
  Point centre{};

  // A faulty cell spoils all its own unknowns, but only some of each neighbour's.
  bool operator<(const Suspect& other) const {
    return bad_unknowns != other.bad_unknowns ? bad_unknowns < other.bad_unknowns : number > other.number;
  }
};

Suspect likeliest_cell(const FunctionSpace& space, const op2::Dat<double>& unknowns) {
  const Mesh& mesh = space.mesh();
  const int block_size = space.layout().block_size, dimension = mesh.geometric_dimension();
  const auto values = unknowns.read_with_ghosts();
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  Suspect likeliest;
  for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
    const op2::Map& vertices = mesh.blocks()[block].nodes;
    for (std::int32_t cell = 0; cell < vertices.from().size(); ++cell) {
      Suspect suspect{.number = mesh.cell_numbers(block)[cell]};
      for (const std::size_t node : space.layout().cell_nodes[block].row(cell)) {
        suspect.bad_unknowns += std::ranges::count_if(std::span(&values[node * block_size], block_size), is_bad);
      }
      for (const std::size_t vertex : vertices.row(cell)) {
        for (int k = 0; k < dimension; ++k) suspect.centre[k] += coordinates[vertex * dimension + k] / vertices.arity();
      }
      likeliest = std::max(likeliest, suspect);
    }
  }
  const std::vector<Suspect> suspects = world().all_gather(likeliest);
  return *std::max_element(suspects.begin(), suspects.end());
}

// No sum over a NaN or an infinity is finite.
Vector row_sums(const Matrix& matrix) {
  const Function ones(matrix.trial_space());
  std::ranges::fill(ones.dat().write(), 1.0);
  return matrix * ones;
}

}  // namespace

bool has_non_finite(const op2::Dat<double>& values) { return world().any(std::ranges::any_of(values.read(), is_bad)); }

void require_finite(const FunctionSpace& space, const op2::Dat<double>& values, std::string_view what) {
  if (!has_non_finite(values)) return;
  const Suspect cell = likeliest_cell(space, values);
  fail("{} is not finite (NaN or infinity) in or beside cell {}, at ({:.4g})", what, cell.number,
       fmt::join(std::span(cell.centre).first(space.mesh().geometric_dimension()), ", "));
}

void require_finite(const Matrix& matrix, std::string_view what) {
  require_finite(matrix.test_space(), row_sums(matrix).dat(), what);
}

void require_finite(const Matrix& matrix, const Form& bilinear, std::string_view what) {
  if (has_non_finite(row_sums(matrix).dat())) require_finite(assemble_matrix(bilinear), what);
}

}  // namespace weft::solvers

// Steady flow round a cylinder in a channel at a Reynolds number of 20: Schaefer and Turek's benchmark 2D-1.
//
//   navier_stokes
//   navier_stokes --size 48 -snes_monitor
//
// Find u and p with  grad(u) u - viscosity div(grad(u)) + grad(p) = 0  and  div(u) = 0,  a parabolic inflow, no slip on
// the walls and the cylinder, and a free outlet. The drag coefficient should be 5.57 to 5.59, and that of the lift
// 0.0104 to 0.0110.
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

using namespace weft;

namespace {

constexpr double channel_length = 2.2, height = 0.41, centre = 0.2, diameter = 0.1;
constexpr double viscosity = 1e-3, peak_speed = 0.3, mean_speed = 2 * peak_speed / 3;

// Rings that widen from the cylinder to the square at the inlet, and then columns from there to the outlet.
class ChannelGrid {
 public:
  explicit ChannelGrid(std::int64_t size) : size_(size) {
    arrays_.facet_groups = {{1, "inlet"}, {2, "walls"}, {3, "cylinder"}};
    add_rings();
    add_columns();
  }

  Mesh mesh() const { return Mesh(arrays_); }

 private:
  enum Boundary { inlet, walls, cylinder };

  // Spokes count anticlockwise from the square's lower right corner.
  std::int64_t on_ring(std::int64_t ring, std::int64_t spoke) const { return ring * 4 * size_ + spoke % (4 * size_); }

  // Column 0 is the square's right side.
  std::int64_t in_column(std::int64_t column, std::int64_t row) const {
    return column == 0 ? on_ring(size_, row) : on_ring(size_ + 1, 0) + (column - 1) * (size_ + 1) + row;
  }

  void add_rings() {
    constexpr double corners[5][2] = {{height, 0}, {height, height}, {0, height}, {0, 0}, {height, 0}};
    for (std::int64_t ring = 0; ring <= size_; ++ring) {
      const double outwards = std::expm1(2.0 * ring / size_) / std::expm1(2.0);
      for (std::int64_t spoke = 0; spoke < 4 * size_; ++spoke) {
        const std::int64_t side = spoke / size_;
        const double along = 1.0 * (spoke % size_) / size_, angle = pi / 2 * (side + along - 0.5);
        for (const int axis : {0, 1}) {
          const double start = centre + diameter / 2 * (axis == 0 ? std::cos(angle) : std::sin(angle));
          const double end = std::lerp(corners[side][axis], corners[side + 1][axis], along);
          arrays_.coordinates.push_back(std::lerp(start, end, outwards));
        }
        const std::int64_t here = on_ring(ring, spoke), next = on_ring(ring, spoke + 1);
        if (ring > 0) add_cells({on_ring(ring - 1, spoke), here, next, on_ring(ring - 1, spoke + 1)}, ring + spoke);
        if (ring == 0) add_facet(cylinder, here, next);
        if (ring == size_ && side > 0) add_facet(side == 2 ? inlet : walls, here, next);
      }
    }
  }

  void add_columns() {
    for (std::int64_t column = 1; column <= size_; ++column) {
      const double x = std::lerp(height, channel_length, std::expm1(2.0 * column / size_) / std::expm1(2.0));
      for (std::int64_t row = 0; row <= size_; ++row) {
        arrays_.coordinates.insert(arrays_.coordinates.end(), {x, height * row / size_});
        const std::int64_t left = in_column(column - 1, row), here = in_column(column, row);
        if (row > 0) add_cells({in_column(column - 1, row - 1), here - 1, here, left}, column + row);
        if (row == 0 || row == size_) add_facet(walls, left, here);
      }
    }
  }

  // The diagonals alternate, since a common slant would show in the lift.
  void add_cells(const std::array<std::int64_t, 4>& corners, std::int64_t parity) {
    for (const int corner : {0, 1, 2, 2, 3, 0}) arrays_.cells[0].vertices.push_back(corners[(corner + parity) % 4]);
  }

  void add_facet(Boundary boundary, std::int64_t from, std::int64_t to) {
    for (const std::int64_t vertex : {from, to}) arrays_.facet_groups[boundary].vertices.push_back(vertex);
  }

  std::int64_t size_;  // the count of rings, of columns, and of cells along a side of the square
  MeshArrays arrays_{.geometric_dimension = 2, .cells = {{CellType::triangle}}};
};

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int size = 32;
  std::string output = "navier_stokes_output";
  demos::CommandLine command_line("Finds the drag and lift of a cylinder in a channel.");
  command_line.add("--size", size, 2, "Cells across the channel, and along a quarter of the cylinder");
  command_line.add_text("--output", output, "The folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;

  const Mesh mesh = ChannelGrid(size).mesh();
  const FunctionSpace W(mesh, Lagrange(2, {2}) * Lagrange(1));
  const Function w(W);
  const auto [u, p] = split<2>(w);
  const auto [v, q] = split<2>(TestFunction(W));
  const Form F = (dot(grad(u) * u, v) + viscosity * inner(grad(u), grad(v)) - p * div(v) - q * div(u)) * dx;

  const Expr y = SpatialCoordinate(mesh)[1] / height;
  const DirichletBC inflow(W.sub(0), as_vector({4 * peak_speed * y * (1 - y), 0}), "inlet");
  const DirichletBC no_slip(W.sub(0), Constant({0, 0}), {"walls", "cylinder"});
  const SolveReport report = solve(F == 0, w, {.bcs = {inflow, no_slip}});

  // The residual at the cylinder's unknowns is the force that holds them, and is more accurate than a surface integral.
  const Vector reactions = assemble_vector(F);
  const auto coefficient = [&](const Constant& direction) {
    const Function shift(W);
    DirichletBC(W.sub(0), direction, "cylinder").apply(shift);
    return -2 * dot(reactions, shift) / (mean_speed * mean_speed * diameter);
  };
  const double drag = coefficient(Constant({1, 0})), lift = coefficient(Constant({0, 1}));

  const std::filesystem::path folder = output;
  VtkWriter(folder / "navier_stokes.pvd").write(0, {w.sub(0).named("velocity"), w.sub(1).named("pressure")});
  write_png(folder / "navier_stokes.png", w.sub(0).named("velocity"));
  if (runtime.rank() != 0) return 0;
  fmt::print("{} unknowns, {} Newton iterations, drag {:.5f}, lift {:.6f}\n", W.dim(), report.newton_iterations, drag,
             lift);
  fmt::print("Wrote navier_stokes.pvd and navier_stokes.png in {}\n", output);
}

// The electromagnetic modes of a rectangular cavity with conducting walls.
//
//   maxwell
//   maxwell --size 10 --degree 1
//
// Find the fields E without a tangential component on the walls, and the wave numbers k, for which
//
//   (curl(E), curl(v)) = k^2 (E, v).
//
// Nedelec elements give no spurious modes: every gradient has k = 0 exactly. In a box with the sides a, b and c,
// k^2 = pi^2 (l^2 / a^2 + m^2 / b^2 + n^2 / c^2), where at most one of l, m and n is zero.
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <filesystem>

using namespace weft;

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int size = 6, degree = 2;
  std::string output = "maxwell_output";
  demos::CommandLine command_line("Finds the lowest modes of a cavity, and compares them with the exact ones.");
  command_line.add("--size", size, 2, "Cells along each side");
  command_line.add("--degree", degree, 1, "The degree of the Nedelec elements");
  command_line.add_text("--output", output, "The folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;

  constexpr std::array sides{1.0, 0.9, 0.8};
  const FunctionSpace V(box(size, size, size, {0, 0, 0}, sides), N1curl(degree));
  const TrialFunction E(V);
  const TestFunction v(V);

  // The five lowest: the last pair has two polarisations. The target must be nearer to all of them than to zero.
  constexpr std::array<std::array<int, 3>, 5> orders{{{1, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}, {1, 1, 1}}};
  const std::vector<Eigenpair> modes =
      solve_eigenproblem(inner(curl(E), curl(v)) * dx, inner(E, v) * dx,
                         {.bcs = {DirichletBC(V, 0, "on_boundary")}, .count = orders.size(), .target = 30});

  std::vector<Function> fields;
  double worst = 0;
  for (const auto& [l, m, n] : orders) {
    const Eigenpair& mode = modes[fields.size()];
    const double exact = std::pow(pi * std::hypot(l / sides[0], m / sides[1], n / sides[2]), 2);
    worst = std::max(worst, std::abs(mode.value / exact - 1));
    fields.push_back(mode.function.named(fmt::format("E{}", fields.size())));
    if (runtime.rank() == 0) fmt::print("mode {}{}{}: k^2 = {:.5f}, exactly {:.5f}\n", l, m, n, mode.value, exact);
  }
  VtkWriter(std::filesystem::path(output) / "maxwell.pvd").write(0, fields);
  if (runtime.rank() == 0) fmt::print("Largest relative error {:.2e}. Wrote maxwell.pvd in {}\n", worst, output);
}

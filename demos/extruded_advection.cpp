// A cloud that a level wind carries over mountains, on layers that follow the terrain.
//
//   extruded_advection
//   extruded_advection --dimension 3 --size 32 --layers 12
//
// The air is still up to the peaks, so the cloud should keep its shape, although it crosses the bent layers all the
// way. With the wind b and the upwind value q* on each facet,  q_t + div(b q) = 0  becomes
//
//   (q_t, v) = (b q, grad(v)) - <b.n q*, v>   on each cell,
//
// which is stepped by the three-stage Runge-Kutta method of Shu and Osher.
#include "parts/command_line.hpp"
#include "parts/transport.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

using namespace weft;

namespace {

constexpr double length = 4, peak = 0.2, steepest_slope = 1.3, journey = 2;

// The layers thicken with height, to three times the lowest.
Mesh mountain_range(int dimension, int size, int layers) {
  const Mesh ground = dimension == 2 ? interval(size, 0, length) : rectangle(size, (size + 3) / 4, {0, 0}, {length, 1});
  const Expr along = SpatialCoordinate(ground)[0] - length / 2;
  std::vector<double> heights(layers);
  for (int layer = 0; layer < layers; ++layer) heights[layer] = 1 + 2.0 * layer / layers;
  return ExtrudedMesh(
      ground, layers,
      {.layer_height = heights, .bottom = peak * exp(-3 * along * along) * pow(cos(2 * pi * along), 2), .top = 1});
}

Expr cloud(const Mesh& mesh, double centre) {
  const SpatialCoordinate x(mesh);
  const Expr across = mesh.dimension() == 3 ? x[1] - 0.5 : 0, above = x[mesh.dimension() - 1] - 0.65;
  return exp(-20 * (pow(x[0] - centre, 2) + pow(across, 2)) - 100 * pow(above, 2));
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int size = 80, layers = 20, degree = 1, vertical_degree = 2;
  std::string dimension = "2", output = "extruded_advection_output";
  demos::CommandLine command_line("Carries a cloud over mountains, and measures the error.");
  command_line.add_choice("--dimension", dimension, {"2", "3"}, "A vertical slice, or prisms");
  command_line.add("--size", size, 1, "Columns along the wind");
  command_line.add("--layers", layers, 1, "Cells in each column");
  command_line.add("--degree", degree, 0, "The horizontal degree of the discontinuous elements");
  command_line.add("--vertical-degree", vertical_degree, 0, "Their degree along the columns");
  command_line.add_text("--output", output, "The folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;

  const Mesh mesh = mountain_range(std::stoi(dimension), size, layers);
  const Expr height = SpatialCoordinate(mesh)[mesh.dimension() - 1],
             speed = min_value(max_value(10 * (height - peak), 0), 1);
  const Expr b = mesh.dimension() == 2 ? as_vector({speed, 0}) : as_vector({speed, 0, 0});
  const Expr outflow = max_value(dot(b, FacetNormal(mesh)), 0);

  const FunctionSpace V(mesh, TensorProductElement(DG(degree), DG(vertical_degree)));
  const TestFunction v(V);
  const Function q = Function(V, "q").interpolate(cloud(mesh, 1));
  const int rule = 2 * std::max(degree, vertical_degree) + 1;
  const Form transport = q * dot(b, grad(v)) * dx.degree(rule) -
                         jump(outflow * q) * jump(v) * (dS_v.degree(rule) + dS_h.degree(rule)) -
                         outflow * q * v * ds_v.degree(rule);

  // The wind passes columns, and where they slope also layers.
  const double crossings =
      size / length * (2 * degree + 1) * (mesh.dimension() - 1) + steepest_slope * layers * (2 * vertical_degree + 1);
  const int steps_per_output = static_cast<int>(std::ceil(journey * crossings / demos::transport_outputs));
  const std::filesystem::path folder = output;
  demos::advect(q, transport, journey, steps_per_output, folder / "extruded_advection.pvd");

  if (mesh.dimension() == 2) write_png(folder / "extruded_advection.png", q);
  const Expr exact = cloud(mesh, 1 + journey);
  const double error = std::sqrt(assemble_scalar(pow(q - exact, 2) * dx) / assemble_scalar(pow(exact, 2) * dx));
  if (runtime.rank() == 0) fmt::print("Relative L2 error {:.4e}. Wrote the results to {}\n", error, output);
}

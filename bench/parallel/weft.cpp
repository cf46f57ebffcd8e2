// Counts what each rank holds and sends while it assembles a Cahn-Hilliard system. Nothing here is timed, so ranks may
// share cores.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <iostream>

#include "measure.hpp"

using namespace weft;
using nlohmann::json;

int main(int argc, char** argv) {
  const json spec = json::parse(argv[argc - 1]);
  const Runtime runtime(--argc, argv);
  const int n = spec["divisions"];
  const Mesh mesh = spec["dimension"] == 2 ? unit_square(n, n) : unit_cube(n, n, n);
  const FunctionSpace W(mesh, Lagrange(1) * Lagrange(1));
  const Function w = Function(W).randomise(0);
  const auto [c, mu] = split<2>(w);
  const auto [q, v] = split<2>(TestFunction(W));
  const Form F = (c * q + dot(grad(mu), grad(q)) + (mu - pow(c, 3)) * v - dot(grad(c), grad(v))) * dx;

  const std::int64_t sent_before = op2::halo_bytes_sent();
  assemble_vector(F).dat().read();
  assemble_matrix(derivative(F, w));

  const op2::Set& cells = mesh.blocks()[0].cells;
  const op2::Halo& halo = W.layout().nodes.halo();
  const json result{
      {"unknowns", W.dim()},
      {"imbalance", 1.0 * world().max(cells.size()) * runtime.size() / cells.global_size() - 1},
      {"megabytes", bench::peak_megabytes()},
      {"bytes_sent", world().max(op2::halo_bytes_sent() - sent_before)},
      {"neighbours", world().max<std::int64_t>(std::max(halo.ghosts.ranks.size(), halo.mirrors.ranks.size()))}};
  if (runtime.rank() == 0) std::cout << result << '\n';
}

#include "models.hpp"

#include "parts/airfoil_model.hpp"

namespace weft::bench {

using namespace op2;

Model airfoil(const demos::AirfoilMesh& mesh, bool traced) {
  using namespace demos::euler;
  const auto flow = demos::Airfoil::on(mesh, true);
  return {[=] { traced ? flow.iterate() : flow.iterate(save, step_rate, edge_flux, side_flux, update); },
          [=] { return flow.rms(); }};
}

Model diffusion(const Graph& graph, bool traced) {
  const Set vertices(graph.vertices, "vertices"), edges(graph.ends.size() / 2, "edges");
  std::vector<std::int32_t> targets = large_vector<std::int32_t>(graph.ends.size());
  std::ranges::copy(graph.ends, targets.begin());
  const Map ends(edges, vertices, 2, std::move(targets));
  const Dat<double> weight(edges, 1), level(vertices, 1), flow(vertices, 1);
  std::ranges::fill(weight.write(), 0.1);
  std::ranges::generate(level.write(), [vertex = 0]() mutable { return vertex++ % 101; });

  constexpr auto exchange = [](auto w, auto at, auto into) {
    const auto flux = w[0] * (at[1][0] - at[0][0]);
    into[0][0] += flux;
    into[1][0] -= flux;
  };
  constexpr auto settle = [](auto l, auto f) {
    l[0] += f[0];
    f[0] = 0;
  };
  const auto step = [=](const auto& on_edges, const auto& on_vertices) {
    par_loop(on_edges, edges, read(weight), read(level, ends), inc(flow, ends));
    par_loop(on_vertices, vertices, rw(level), rw(flow));
  };
  const Kernel exchange_kernel("exchange", exchange), settle_kernel("settle", settle);
  return {[=] { traced ? step(exchange_kernel, settle_kernel) : step(exchange, settle); },
          [=] { return level.read()[vertices.size() / 3]; }};
}

Model stream(std::int32_t size, bool traced) {
  const Set entries(size);
  const Dat<double> x(entries, 1), y(entries, 1);
  const Global<double> sum(1);
  std::ranges::fill(x.write(), 0.5);

  constexpr auto scale = [](auto a, auto b) { b[0] = 0.5 * b[0] + a[0]; };
  constexpr auto multiply = [](auto a, auto b, auto total) { total[0] += a[0] * b[0]; };
  const auto step = [=](const auto& first, const auto& second) {
    par_loop(first, entries, read(x), rw(y));
    par_loop(second, entries, read(x), read(y), inc(sum));
  };
  const Kernel scale_kernel("scale", scale), multiply_kernel("multiply", multiply);
  return {[=] { traced ? step(scale_kernel, multiply_kernel) : step(scale, multiply); }, [=] { return sum.read()[0]; }};
}

}  // namespace weft::bench

// One problem of the loops suite, given as JSON, in each of several ways. The ways take turns, and each turn starts
// from new sets and maps, so it makes its own plans.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <iostream>
#include <map>
#include <numeric>
#include <random>

#include "measure.hpp"
#include "models.hpp"
#include "parts/wave_model.hpp"

using namespace weft;
using nlohmann::json;

namespace {

using Maker = std::function<bench::Model(const std::string& way)>;

// The edges of a square grid of triangles, row by row.
bench::Graph grid_graph(int n, bool shuffled) {
  bench::Graph graph{n * n};
  std::vector<std::int32_t> numbers(graph.vertices);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (shuffled) std::shuffle(numbers.begin(), numbers.end(), std::mt19937(1));
  for (int vertex = 0; vertex < graph.vertices; ++vertex) {
    const bool right = vertex % n + 1 < n, up = vertex / n + 1 < n;
    for (const auto& [exists, step] : {std::pair(right, 1), std::pair(up, n), std::pair(right && up, n + 1)}) {
      if (exists) graph.ends.insert(graph.ends.end(), {numbers[vertex], numbers[vertex + step]});
    }
  }
  return graph;
}

Maker maker_of(const json& spec) {
  const int threads = threading().threads;
  if (spec["model"] == "airfoil") {
    const auto mesh = spec.contains("file") ? demos::read_airfoil_mesh(spec["file"]) : demos::joukowski_mesh(spec["n"]);
    return [=](const std::string& way) {
      return way == "plain" ? bench::plain_airfoil(mesh, threads) : bench::airfoil(mesh, way != "callable");
    };
  }
  if (spec["model"] == "diffusion") {
    return [=, graph = grid_graph(spec["n"], spec.value("shuffled", false))](const std::string& way) {
      return way == "plain" ? bench::plain_diffusion(graph, threads) : bench::diffusion(graph, way != "callable");
    };
  }
  if (spec["model"] == "stream") {
    return [=](const std::string& way) {
      return way == "plain" ? bench::plain_stream(spec["n"], threads) : bench::stream(spec["n"], way != "callable");
    };
  }
  return [=](const std::string&) {
    const int n = spec.value("n", 0);
    const Mesh mesh = spec.contains("file")    ? read_mesh(spec["file"].get<std::string>())
                      : spec["dimension"] == 2 ? unit_square(n, n)
                                               : unit_cube(n, n, n);
    const demos::Wave wave(mesh, cos(9 * SpatialCoordinate(mesh)[0]));
    return bench::Model{[=] { wave.step(); }, [=] { return dot(Vector(wave.displacement()), wave.displacement()); }};
  };
}

op2::Scheduling scheduling_of(const std::string& way) {
  return {.lazy = way != "eager", .tiling = way == "untiled" ? op2::Tiling::off : op2::Tiling::automatic};
}

}  // namespace

int main(int argc, char** argv) {
  const json spec = json::parse(argv[argc - 1]);
  const Runtime runtime(--argc, argv);
  const Maker make = maker_of(spec);
  const int steps = spec["steps"];

  std::map<std::string, std::vector<double>> times;
  json result;
  for (int turn = 0; turn < spec.value("turns", 3); ++turn) {
    for (const std::string way : spec["ways"]) {
      op2::set_scheduling(scheduling_of(way));
      const bench::Model model = make(way);
      const auto time_steps = [&](const std::string& name) {
        const bench::Stopwatch clock;
        for (int step = 0; step < steps; ++step) model.step();
        times[name].push_back(clock.seconds());
        result[name]["value"] = model.value();
      };
      model.step();  // touches the memory
      time_steps(way);
      if (spec.value("again", false)) time_steps(way + " again");
    }
  }
  for (const auto& [way, seconds] : times) result[way]["seconds"] = bench::median(seconds);
  if (runtime.rank() == 0) std::cout << result << '\n';
}

// The peers: loops as one writes them by hand, with sizes and strides known to the compiler.
#include <weft/base/buffer.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "models.hpp"

namespace weft::bench {
namespace {

// Arrays lie on huge pages, as Weft's do.
template <class T>
std::vector<T> large_copy(const std::vector<T>& values) {
  std::vector<T> copy = large_vector<T>(values.size());
  std::ranges::copy(values, copy.begin());
  return copy;
}

// Blocks of edges in colours, so that no two of one colour add to the same target.
class EdgeBlocks {
 public:
  EdgeBlocks(const std::vector<std::int32_t>& ends, std::int32_t targets, int threads)
      : edges_(std::ssize(ends) / 2), size_(threads == 1 ? edges_ : edges_ / (32 * threads) + 1), threads_(threads) {
    std::vector<std::uint64_t> used(targets);
    for (std::int64_t first = 0; first < edges_; first += size_) {
      const auto begin = ends.begin() + 2 * first, end = ends.begin() + 2 * std::min(edges_, first + size_);
      std::uint64_t taken = 0;
      std::for_each(begin, end, [&](std::int32_t target) { taken |= used[target]; });
      const int colour = std::countr_one(taken);
      std::for_each(begin, end, [&](std::int32_t target) { used[target] |= std::uint64_t{1} << colour; });
      firsts_.resize(std::max<std::size_t>(firsts_.size(), colour + 1));
      firsts_[colour].push_back(first);
    }
  }

  template <class Range>
  void run(const Range& range) const {
    for (const std::vector<std::int64_t>& colour : firsts_) {
#pragma omp parallel for num_threads(threads_)
      for (const std::int64_t first : colour) range(first, std::min(edges_, first + size_));
    }
  }

 private:
  std::int64_t edges_, size_;
  int threads_;
  std::vector<std::vector<std::int64_t>> firsts_;
};

constexpr double g = 1.4, cfl = 0.9, eps = 0.05;

inline double pressure(const double* q, double volume) {
  return (g - 1) * (q[3] - 0.5 * volume * (q[1] * q[1] + q[2] * q[2]));
}

inline void face_flux(const double* q1, const double* q2, double dx, double dy, double diffusion, double* f) {
  const double v1 = 1 / q1[0], p1 = pressure(q1, v1), w1 = v1 * (q1[1] * dy - q1[2] * dx);
  const double v2 = 1 / q2[0], p2 = pressure(q2, v2), w2 = v2 * (q2[1] * dy - q2[2] * dx);
  f[0] = 0.5 * (w1 * q1[0] + w2 * q2[0]) + diffusion * (q1[0] - q2[0]);
  f[1] = 0.5 * (w1 * q1[1] + p1 * dy + w2 * q2[1] + p2 * dy) + diffusion * (q1[1] - q2[1]);
  f[2] = 0.5 * (w1 * q1[2] - p1 * dx + w2 * q2[2] - p2 * dx) + diffusion * (q1[2] - q2[2]);
  f[3] = 0.5 * (w1 * (q1[3] + p1) + w2 * (q2[3] + p2)) + diffusion * (q1[3] - q2[3]);
}

struct PlainAirfoil {
  PlainAirfoil(const demos::AirfoilMesh& given, int threads)
      : mesh{large_copy(given.positions),
             large_copy(given.cell_nodes),
             large_copy(given.edge_nodes),
             large_copy(given.edge_cells),
             given.side_nodes,
             given.side_cells,
             given.side_kinds},
        threads(threads) {
    for (std::size_t k = 0; k < state.size(); ++k) state[k] = outside[k % 4];
  }

  void find_rates() {
#pragma omp parallel for num_threads(threads)
    for (std::int64_t cell = 0; cell < cells; ++cell) {
      const double* q = &state[4 * cell];
      const double volume = 1 / q[0], u = volume * q[1], v = volume * q[2],
                   c = std::sqrt(g * pressure(q, volume) * volume);
      double sum = 0;
      for (int side = 0; side < 4; ++side) {
        const double* from = &mesh.positions[2L * mesh.cell_nodes[4 * cell + side]];
        const double* to = &mesh.positions[2L * mesh.cell_nodes[4 * cell + (side + 1) % 4]];
        const double dx = to[0] - from[0], dy = to[1] - from[1];
        sum += std::abs(u * dy - v * dx) + c * std::sqrt(dx * dx + dy * dy);
      }
      rate[cell] = sum * (1 / cfl);
    }
  }

  void add_fluxes() {
    blocks.run([&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t edge = begin; edge < end; ++edge) {
        const double *x1 = &mesh.positions[2L * mesh.edge_nodes[2 * edge]],
                     *x2 = &mesh.positions[2L * mesh.edge_nodes[2 * edge + 1]];
        const std::int64_t c1 = mesh.edge_cells[2 * edge], c2 = mesh.edge_cells[2 * edge + 1];
        double f[4];
        face_flux(&state[4 * c1], &state[4 * c2], x1[0] - x2[0], x1[1] - x2[1], 0.5 * eps * (rate[c1] + rate[c2]), f);
        for (int n = 0; n < 4; ++n) residual[4 * c1 + n] += f[n];
        for (int n = 0; n < 4; ++n) residual[4 * c2 + n] -= f[n];
      }
    });
    for (std::size_t side = 0; side < mesh.side_cells.size(); ++side) {
      const double *x1 = &mesh.positions[2L * mesh.side_nodes[2 * side]],
                   *x2 = &mesh.positions[2L * mesh.side_nodes[2 * side + 1]];
      const std::int64_t cell = mesh.side_cells[side];
      const double *q = &state[4 * cell], dx = x1[0] - x2[0], dy = x1[1] - x2[1], p = pressure(q, 1 / q[0]);
      double f[4] = {0, p * dy, -p * dx, 0};
      if (mesh.side_kinds[side] != demos::AirfoilMesh::wall) face_flux(q, outside, dx, dy, eps * rate[cell], f);
      for (int n = 0; n < 4; ++n) residual[4 * cell + n] += f[n];
    }
  }

  void update() {
    double sum = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : sum)
    for (std::int64_t cell = 0; cell < cells; ++cell) {
      const double step = 1 / rate[cell];
      double own = 0;
      for (std::int64_t k = 4 * cell; k < 4 * cell + 4; ++k) {
        const double change = step * residual[k];
        state[k] = old[k] - change;
        residual[k] = 0;
        own += change * change;
      }
      sum += own;
    }
    squares = sum;
  }

  void iterate() {
#pragma omp parallel for num_threads(threads)
    for (std::int64_t k = 0; k < 4 * cells; ++k) old[k] = state[k];
    for (int pass = 0; pass < 2; ++pass) {
      find_rates();
      add_fluxes();
      update();
    }
  }

  demos::AirfoilMesh mesh;
  int threads;
  std::int64_t cells = std::ssize(mesh.cell_nodes) / 4;
  EdgeBlocks blocks{mesh.edge_cells, static_cast<std::int32_t>(cells), threads};
  std::vector<double> state = large_vector<double>(4 * cells), old = large_vector<double>(4 * cells),
                      residual = large_vector<double>(4 * cells), rate = large_vector<double>(cells);
  double speed = 0.4 * std::sqrt(g), outside[4] = {1, speed, 0, 1 / (g - 1) + speed* speed / 2}, squares = 0;
};

}  // namespace

Model plain_airfoil(const demos::AirfoilMesh& mesh, int threads) {
  const auto flow = std::make_shared<PlainAirfoil>(mesh, threads);
  return {[=] { flow->iterate(); }, [=] { return std::sqrt(flow->squares / flow->cells); }};
}

Model plain_diffusion(const Graph& graph, int threads) {
  struct State {
    std::vector<std::int32_t> ends;
    std::vector<double> weight, level, flow;
    EdgeBlocks blocks;
  };
  const auto state = std::make_shared<State>(
      State{large_copy(graph.ends), large_vector(graph.ends.size() / 2, 0.1), large_vector<double>(graph.vertices),
            large_vector<double>(graph.vertices), EdgeBlocks(graph.ends, graph.vertices, threads)});
  for (std::int32_t vertex = 0; vertex < graph.vertices; ++vertex) state->level[vertex] = vertex % 101;
  const auto step = [=] {
    const std::int32_t* ends = state->ends.data();
    const double* weight = state->weight.data();
    double *level = state->level.data(), *flow = state->flow.data();
    state->blocks.run([=](std::int64_t begin, std::int64_t end) {
      for (std::int64_t edge = begin; edge < end; ++edge) {
        const std::int32_t a = ends[2 * edge], b = ends[2 * edge + 1];
        const double flux = weight[edge] * (level[b] - level[a]);
        flow[a] += flux;
        flow[b] -= flux;
      }
    });
    const std::int64_t vertices = std::ssize(state->level);
#pragma omp parallel for num_threads(threads)
    for (std::int64_t vertex = 0; vertex < vertices; ++vertex) {
      level[vertex] += flow[vertex];
      flow[vertex] = 0;
    }
  };
  return {step, [=] { return state->level[state->level.size() / 3]; }};
}

Model plain_stream(std::int32_t size, int threads) {
  struct State {
    std::vector<double> x, y;
    double sum = 0;
  };
  const auto state = std::make_shared<State>(State{large_vector(size, 0.5), large_vector(size, 0.0)});
  const auto step = [=] {
    double *x = state->x.data(), *y = state->y.data(), sum = 0;
#pragma omp parallel for num_threads(threads)
    for (std::int64_t k = 0; k < size; ++k) y[k] = 0.5 * y[k] + x[k];
#pragma omp parallel for num_threads(threads) reduction(+ : sum)
    for (std::int64_t k = 0; k < size; ++k) sum += x[k] * y[k];
    state->sum += sum;
  };
  return {step, [=] { return state->sum; }};
}

}  // namespace weft::bench

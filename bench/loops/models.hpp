#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "parts/airfoil_mesh.hpp"

namespace weft::bench {

/// One way to run a problem.
struct Model {
  std::function<void()> step;
  std::function<double()> value;  ///< that all ways must agree on
};

/// Edges between vertices.
struct Graph {
  std::int32_t vertices;
  std::vector<std::int32_t> ends;  ///< (edges, 2)
};

// Scalar loops over arrays, with OpenMP on more than one thread.
Model plain_airfoil(const demos::AirfoilMesh& mesh, int threads);
Model plain_diffusion(const Graph& graph, int threads);
Model plain_stream(std::int32_t size, int threads);

// The same as parallel loops, over traced kernels or plain callables.
Model airfoil(const demos::AirfoilMesh& mesh, bool traced);
Model diffusion(const Graph& graph, bool traced);
Model stream(std::int32_t size, bool traced);

}  // namespace weft::bench

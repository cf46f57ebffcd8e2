// One case of the matrix-free suite, given as JSON: the time to apply an operator once.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <iostream>

#include "measure.hpp"
#include "meshes.hpp"

using namespace weft;
using nlohmann::json;

int main(int argc, char** argv) {
  const json spec = json::parse(argv[argc - 1]);
  const Runtime runtime(--argc, argv);
  const Mesh mesh = bench::make_mesh(spec);
  const int degree = spec["degree"];
  const FunctionSpace space(mesh, Lagrange(degree));
  const TrialFunction u(space);
  const TestFunction v(space);
  const Measure cells = spec.contains("hexahedra") ? dx.degree(2 * degree + 3) : dx;
  const Form a = (spec["form"] == "mass" ? u * v : inner(grad(u), grad(v))) * cells;

  // These lie in the space, so products with them do not depend on the basis or the numbering.
  const SpatialCoordinate x(mesh);
  const Function right = Function(space).interpolate(pow(1 + x[0] + 2 * x[1] - x[2], degree)),
                 left = Function(space).interpolate(pow(1 + 2 * x[0] + x[1] + x[2], degree));

  const std::string way = spec.value("evaluation", "");
  const FormOperator product_with(a, way == "stored"       ? Evaluation::stored_at_points
                                     : way == "recomputed" ? Evaluation::recomputed
                                                           : Evaluation::matrix_free);
  const Vector product(space);
  product_with.multiply(right, product);
  const double patience = spec.value("patience", 1.0);
  json result{{"unknowns", space.dim()}};
  result["seconds"] = bench::median_seconds([&] { product_with.multiply(right, product); }, patience);
  result["value"] = dot(product, left);
  if (spec.contains("assembled")) {
    const Matrix matrix = assemble_matrix(a);
    const Vector assembled_product = matrix * right;
    result["assembled_seconds"] = bench::median_seconds([&] { multiply(matrix, right, assembled_product); }, patience);
    result["assembled_value"] = dot(assembled_product, left);
  }
  if (runtime.rank() == 0) std::cout << result << '\n';
}

// BP1 or BP3 in libCEED, with stored geometry factors, on the back end that the case names.
#include <ceed.h>

#include <numeric>

#include "problem.hpp"

namespace {

using problem::Point;

// The functions at the points are compiled here, for this CPU. Each array holds one component after another.
int scale(void*, CeedInt count, const double* const* in, double* const* out) {
  const double *u = in[0], *factor = in[1];
  double* v = out[0];
#pragma omp simd
  for (CeedInt q = 0; q < count; ++q) v[q] = factor[q] * u[q];
  return 0;
}

// The factors are a symmetric tensor in Voigt's order.
int diffuse(void*, CeedInt count, const double* const* in, double* const* out) {
  const double *gradient = in[0], *factors = in[1];
  double* flux = out[0];
#pragma omp simd
  for (CeedInt q = 0; q < count; ++q) {
    const auto factor = [&](int k) { return factors[k * count + q]; };
    const double x = gradient[q], y = gradient[count + q], z = gradient[2 * count + q];
    flux[q] = factor(0) * x + factor(5) * y + factor(4) * z;
    flux[count + q] = factor(5) * x + factor(1) * y + factor(3) * z;
    flux[2 * count + q] = factor(4) * x + factor(3) * y + factor(2) * z;
  }
  return 0;
}

/// Calls `visit(i, j, k)` for a cube of indices, with `i` running fastest.
template <class Visit>
void for_cube(int side, const Visit& visit) {
  for (int n = 0; n < side * side * side; ++n) visit(n % side, n / side % side, n / side / side);
}

/// The continuous functions of one degree on the lattice, numbered row by row.
struct Space {
  Space(Ceed ceed, int divisions, int degree, int components, int points) : side(divisions * degree + 1) {
    std::vector<CeedInt> nodes;
    for_cube(divisions, [&](int x, int y, int z) {
      for_cube(degree + 1, [&](int i, int j, int k) {
        nodes.push_back(x * degree + i + side * (y * degree + j + side * (z * degree + k)));
      });
    });
    CeedElemRestrictionCreate(ceed, divisions * divisions * divisions, (degree + 1) * (degree + 1) * (degree + 1),
                              components, size(), components * size(), CEED_MEM_HOST, CEED_COPY_VALUES, nodes.data(),
                              &restriction);
    CeedBasisCreateTensorH1Lagrange(ceed, 3, components, degree + 1, points, CEED_GAUSS, &basis);
  }
  int size() const { return side * side * side; }

  int side;
  CeedElemRestriction restriction = nullptr;
  CeedBasis basis = nullptr;
};

/// The coordinates of the nodes of a degree, one axis after another. Cells are trilinear.
std::vector<double> node_coordinates(int divisions, int degree) {
  std::vector<Point> vertices;
  const double h = 1.0 / divisions;
  for_cube(divisions + 1, [&](int i, int j, int k) { vertices.push_back(problem::deformed({i * h, j * h, k * h})); });
  std::vector<double> lobatto(degree + 1);
  CeedLobattoQuadrature(degree + 1, lobatto.data(), nullptr);

  const int side = divisions * degree + 1, count = side * side * side;
  std::vector<double> coordinates(3 * count);
  for_cube(side, [&](int i, int j, int k) {
    for (int corner = 0; corner < 8; ++corner) {
      double weight = 1;
      int vertex = 0;
      for (int axis = 2; axis >= 0; --axis) {
        const int node = std::array{i, j, k}[axis], cell = std::min(node / degree, divisions - 1);
        const int far = corner >> axis & 1;
        weight *= (1 + (2 * far - 1) * lobatto[node - cell * degree]) / 2;
        vertex = vertex * (divisions + 1) + cell + far;
      }
      for (int axis = 0; axis < 3; ++axis) {
        coordinates[axis * count + i + side * (j + side * k)] += weight * vertices[vertex][axis];
      }
    }
  });
  return coordinates;
}

CeedVector view_of(Ceed ceed, std::vector<double>& values) {
  CeedVector vector = nullptr;
  CeedVectorCreate(ceed, values.size(), &vector);
  CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_USE_POINTER, values.data());
  return vector;
}

CeedVector geometry_factors(Ceed ceed, const problem::Case& spec, CeedElemRestriction at_points) {
  const Space geometry(ceed, spec.divisions, 1, 3, spec.degree + 2);
  std::vector<double> vertices = node_coordinates(spec.divisions, 1);
  CeedQFunction function = nullptr;
  CeedQFunctionCreateInteriorByName(ceed, spec.is_mass ? "Mass3DBuild" : "Poisson3DBuild", &function);
  CeedOperator build = nullptr;
  CeedOperatorCreate(ceed, function, nullptr, nullptr, &build);
  CeedOperatorSetField(build, "dx", geometry.restriction, geometry.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(build, "weights", CEED_ELEMRESTRICTION_NONE, geometry.basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(build, "qdata", at_points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedVector factors = nullptr;
  CeedElemRestrictionCreateVector(at_points, &factors, nullptr);
  CeedOperatorApply(build, view_of(ceed, vertices), factors, CEED_REQUEST_IMMEDIATE);
  return factors;
}

CeedOperator make_operator(Ceed ceed, const problem::Case& spec, const Space& space) {
  const int cells = std::pow(spec.divisions, 3), points = std::pow(spec.degree + 2, 3);
  const int factors = spec.is_mass ? 1 : 6, components = spec.is_mass ? 1 : 3;
  CeedElemRestriction at_points = nullptr;
  CeedElemRestrictionCreateStrided(ceed, cells, points, factors, CeedSize{cells} * points * factors,
                                   CEED_STRIDES_BACKEND, &at_points);

  const CeedEvalMode mode = spec.is_mass ? CEED_EVAL_INTERP : CEED_EVAL_GRAD;
  CeedQFunction function = nullptr;
  CeedQFunctionCreateInterior(ceed, 1, spec.is_mass ? scale : diffuse, "", &function);
  CeedQFunctionAddInput(function, "u", components, mode);
  CeedQFunctionAddInput(function, "factors", factors, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(function, "v", components, mode);

  CeedOperator result = nullptr;
  CeedOperatorCreate(ceed, function, nullptr, nullptr, &result);
  CeedOperatorSetField(result, "u", space.restriction, space.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(result, "factors", at_points, CEED_BASIS_NONE, geometry_factors(ceed, spec, at_points));
  CeedOperatorSetField(result, "v", space.restriction, space.basis, CEED_VECTOR_ACTIVE);
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  const nlohmann::json text = nlohmann::json::parse(argv[argc - 1]);
  const problem::Case spec(text);
  Ceed ceed = nullptr;
  CeedInit(text["back_end"].get<std::string>().c_str(), &ceed);
  const Space space(ceed, spec.divisions, spec.degree, 1, spec.degree + 2);
  const CeedOperator action = make_operator(ceed, spec, space);

  const int size = space.size();
  const std::vector<double> coordinates = node_coordinates(spec.divisions, spec.degree);
  std::vector<double> right(size), left(size), product(size);
  for (int node = 0; node < size; ++node) {
    const Point x{coordinates[node], coordinates[size + node], coordinates[2 * size + node]};
    right[node] = spec.right(x);
    left[node] = spec.left(x);
  }

  const CeedVector input = view_of(ceed, right), output = view_of(ceed, product);
  const char* back_end = nullptr;
  CeedGetResource(ceed, &back_end);
  problem::report(
      spec, back_end, size, [&] { CeedOperatorApply(action, input, output, CEED_REQUEST_IMMEDIATE); },
      [&] { return std::inner_product(left.begin(), left.end(), product.begin(), 0.0); });
}

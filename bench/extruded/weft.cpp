// One case of the extruded suite, given as JSON: a vector on an extruded mesh, and on the same cells stored
// unstructured.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <iostream>

#include "measure.hpp"

using namespace weft;
using nlohmann::json;

namespace {

// The layers follow a wavy bottom, so no cell is affine.
Mesh make_extruded(const json& spec) {
  const int n = spec.value("divisions", 0);
  const Mesh base =
      spec.contains("file")
          ? read_mesh(spec["file"].get<std::string>())
          : unit_square(n, n, {spec.contains("quadrilaterals") ? CellType::quadrilateral : CellType::triangle});
  const SpatialCoordinate x(base);
  const Mesh mesh = ExtrudedMesh(base, spec["layers"], {.bottom = 0.1 * sin(5 * x[0]) * cos(3 * x[1]), .top = 1});
  if (spec.contains("leaning")) displace(mesh, 0.1 * SpatialCoordinate(mesh)[2] * Constant({1, 1, 0}));
  return mesh;
}

Form make_form(const std::string& name, const Function& f) {
  const TestFunction v(f.space());
  if (name == "mass") return inner(f, v) * dx;
  if (name == "helmholtz") return (inner(grad(f), grad(v)) + f * v) * dx;
  if (name == "elasticity") return (inner(sym(grad(f)), grad(v)) + div(f) * div(v)) * dx;
  const Constant wind({1, 0.5, 0.25});
  const Expr outflow = max_value(dot(wind, FacetNormal(f.space().mesh())), 0);
  return f * dot(wind, grad(v)) * dx - jump(outflow * f) * jump(v) * dS - outflow * f * v * ds;
}

struct Side {
  Side(const Mesh& mesh, const json& spec)
      : f(FunctionSpace(mesh,
                        (spec.contains("dg") ? DG : Lagrange)(
                            spec["degree"], spec["form"] == "elasticity" ? Shape{3} : Shape{}, NodeSpacing::lobatto))),
        form(make_form(spec["form"], f)),
        vector(f.space()) {
    const SpatialCoordinate x(mesh);
    const Expr wave = sin(3 * x[0] + 2 * x[1]) + x[2];
    f.interpolate(f.shape().empty() ? wave : wave * x);
    assemble_vector(form, vector);
  }

  double seconds(double patience) const {
    return bench::median_seconds([&] { assemble_vector(form, vector); }, patience);
  }

  std::int64_t map_bytes() const {
    const op2::Map &own = f.space().layout().cell_nodes[0], &geometry = f.space().mesh().blocks()[0].nodes;
    return world().sum<std::int64_t>(own.stored().size_bytes() +
                                     (own == geometry ? 0 : geometry.stored().size_bytes()));
  }

  Function f;
  Form form;
  Vector vector;
};

}  // namespace

int main(int argc, char** argv) {
  const json spec = json::parse(argv[argc - 1]);
  const Runtime runtime(--argc, argv);
  const Mesh mesh = make_extruded(spec);
  const std::map<std::string, Side> sides{{"extruded", {mesh, spec}},
                                          {"unstructured", {Mesh::from_slices(mesh.slice()), spec}}};
  json result{{"cells", mesh.blocks()[0].cells.global_size()}};
  for (const auto& [name, side] : sides) {
    result[name] = {{"seconds", side.seconds(spec.value("patience", 0.3))},
                    {"value", dot(side.vector, side.f)},
                    {"map_bytes", side.map_bytes()},
                    {"flops", flop_count(side.form)}};
  }
  if (runtime.rank() == 0) std::cout << result << '\n';
}

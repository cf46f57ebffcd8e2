// Every common operation once on one mesh, and those of a time loop again. Prints their times and results as JSON.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <malloc.h>

#include <filesystem>
#include <iostream>

#include "measure.hpp"

namespace {

using namespace weft;
using nlohmann::json;

class Timings {
 public:
  template <class Work>
  auto once(const std::string& name, const Work& work) {
    const bench::Stopwatch clock;
    auto result = work();
    rows["seconds"][name] = clock.seconds();
    return result;
  }

  /// The first call, with all that it has to set up, and then the median of later ones.
  template <class Work>
  auto repeated(const std::string& name, const Work& work) {
    auto result = once(name, work);
    rows["seconds"][name + "_again"] = bench::median_seconds(work, 0.02);
    return result;
  }

  void check(const std::string& name, double value) { rows["values"][name] = value; }

  nlohmann::ordered_json rows;
};

std::int64_t cell_count(const Mesh& mesh) { return mesh.blocks()[0].cells.global_size(); }

double quadratic(const Point& x) { return 1 + x[0] * x[1] + x[1] * x[1]; }

struct Problem {
  void make_spaces() {
    const auto make = [&](const std::string& name, const Element& element) {
      timings.check(name, timings.once(name, [&] { return FunctionSpace(mesh, element).dim(); }));
    };
    make("space_p1", Lagrange(1));
    make("space_p2", Lagrange(2));
    make("space_vector_p2", Lagrange(2, {dimension}));
    make("space_dg1", DG(1));
    make("space_nedelec", N1curl(1));
    make("space_taylor_hood", Lagrange(2, {dimension}) * Lagrange(1));
  }

  Function interpolate(const std::string& file) {
    const SpatialCoordinate x(mesh);
    const Function f(FunctionSpace(mesh, Lagrange(2)), "f"), g = f.copy(), low(FunctionSpace(mesh, Lagrange(1))),
                                                             edges(FunctionSpace(mesh, N1curl(1))),
                                                             elsewhere(FunctionSpace(read_mesh(file), Lagrange(1)));
    const auto set = [&](const std::string& name, const auto& work) {
      const Function result = timings.repeated(name, work);
      timings.check(name, assemble_scalar(inner(result, result) * dx));
    };
    set("interpolate_expression", [&] { return f.interpolate(1 + x[0] * x[1] + x[1] * x[1]); });
    set("interpolate_callable", [&] { return f.interpolate(quadratic); });
    set("interpolate_function", [&] { return low.interpolate(f); });
    set("interpolate_nedelec", [&] { return edges.interpolate(grad(f)); });
    set("assign", [&] { return g.assign(2 * f); });

    timings.check("point", timings.repeated("point", [&] { return f.at(std::vector(dimension, 0.1))[0]; }));
    std::vector<Point> points(10'000);
    for (std::size_t k = 0; k < points.size(); ++k) {
      for (int axis = 0; axis < dimension; ++axis) points[k][axis] = std::fmod(k * std::sqrt(2.0 + 3 * axis), 0.3);
    }
    timings.check("points", timings.repeated("points", [&] { return f.at_points(points).back(); }));
    set("interpolate_other_mesh", [&] { return elsewhere.interpolate(f); });
    return f;
  }

  void integrate(const std::string& name, const Element& element, const Function& f, const auto& integral) {
    const FunctionSpace space(mesh, element);
    const TrialFunction u(space);
    const TestFunction v(space);
    const Form functional = integral(f, f), linear = integral(f, v), bilinear = integral(u, v);
    const Function probe = Function(space).interpolate(f);
    timings.check("scalar_" + name, timings.repeated("scalar_" + name, [&] { return assemble_scalar(functional); }));
    const Vector b = timings.once("vector_" + name, [&] { return assemble_vector(linear); });
    again("vector_" + name, [&] { assemble_vector(linear, b); });
    timings.check("vector_" + name, dot(b, probe));
    assemble_twice("matrix_" + name, bilinear, probe);
  }

  void assemble_twice(const std::string& name, const Form& bilinear, const Function& probe) {
    const Matrix matrix = timings.once(name, [&] { return assemble_matrix(bilinear); });
    again(name, [&] { assemble_matrix(bilinear, matrix); });
    timings.check(name, dot(matrix * probe, probe));
  }

  void again(const std::string& name, const std::function<void()>& work) {
    timings.rows["seconds"][name + "_again"] = bench::median_seconds(work, 0.02);
  }

  void assemble(const Function& f) {
    for (const auto& [name, measure] : {std::pair("dx", dx), {"dx_tag", dx(2)}, {"ds", ds}, {"ds_tag", ds(11)}})
      integrate(name, Lagrange(2), f,
                [&, &measure = measure](const Expr& u, const Expr& v) { return u * v * measure; });
    integrate("interior", DG(1), f, [](const Expr& u, const Expr& v) { return avg(u) * avg(v) * dS; });

    const FunctionSpace mixed(mesh, Lagrange(2, {dimension}) * Lagrange(1));
    const auto [u, p] = split<2>(TrialFunction(mixed));
    const auto [v, q] = split<2>(TestFunction(mixed));
    const Function probe(mixed);
    probe.sub(0).interpolate(grad(f));
    probe.sub(1).interpolate(f);
    assemble_twice("matrix_taylor_hood", (inner(grad(u), grad(v)) + div(u) * q + p * div(v)) * dx, probe);
  }

  Function solve_problems(const Function& f) {
    const FunctionSpace space(mesh, Lagrange(1));
    const TrialFunction u(space);
    const TestFunction v(space);
    const Function solution(space, "u");
    timings.once("condition_p2", [&] { return DirichletBC(f.space(), 1, 11); });
    timings.once("solve_poisson", [&] {
      return solve(inner(grad(u), grad(v)) * dx == f * v * dx, solution,
                   {.bcs = {DirichletBC(space, 1, 11)}, .options = "-ksp_type cg -pc_type hypre -ksp_rtol 1e-10"});
    });
    timings.check("solve_poisson", assemble_scalar(solution * dx));
    timings.check("project", assemble_scalar(pow(timings.once("project", [&] { return project(f, space); }), 2) * dx));
    timings.check("norm", timings.repeated("norm", [&] { return norm(f, Norm::H1); }));
    return solution;
  }

  void write(const Function& high, const Function& low, const std::filesystem::path& folder) {
    VtkWriter writer(folder / "f.pvd");
    timings.repeated("output", [&] { return writer.write({high}), 0; });
    timings.once("checkpoint_write", [&] { return write_checkpoint(folder / "u.h5", {.functions = {low}}), 0; });
    timings.once("checkpoint_read_mesh", [&] { return Checkpoint(folder / "u.h5").mesh(); });
    timings.once("checkpoint_read_function", [&] { return Checkpoint(folder / "u.h5").load("u", low), 0; });
    if (dimension == 2) timings.once("picture", [&] { return write_png(folder / "f.png", high), 0; });
  }

  Timings& timings;
  Mesh mesh;
  int dimension = mesh.geometric_dimension();
};

// The growth of the heap in use over the last nine tenths of a time loop that makes its forms and solvers anew.
double leaked_bytes(int steps, const std::filesystem::path& folder) {
  const Mesh mesh = unit_square(6, 6);
  const FunctionSpace space(mesh, Lagrange(2));
  const Function u(space, "u"), old(space);
  const TestFunction v(space);
  const SpatialCoordinate x(mesh);
  VtkWriter writer(folder / "u.pvd");
  double early = 0;
  for (int step = 0; step < steps; ++step) {
    const Constant time(1e-3 * step);
    old.assign(u);
    solve(((u - old) * v + (1 + u * u) * inner(grad(u), grad(v))) * dx - sin(time) * v * ds("right") == 0, u,
          {.bcs = {DirichletBC(space, time * x[1], "left")}});
    old.interpolate(project(u.dx(0), space) + Constant(norm(u)) + Constant(u.at({0.5, 1.0 * step / steps})[0]));
    if (step % 500 == 0) writer.write(step, {u});
    if (step % 500 == 0) write_checkpoint(folder / "u.h5", {.functions = {u}});
    if (step == steps / 10) early = mallinfo2().uordblks + mallinfo2().hblkhd;
  }
  return mallinfo2().uordblks + mallinfo2().hblkhd - early;
}

}  // namespace

int main(int argc, char** argv) {
  const json spec = json::parse(argv[argc - 1]);
  const Runtime runtime(--argc, argv);
  Timings timings;
  if (spec.contains("file")) {
    const std::string file = spec["file"];
    Problem problem{timings, timings.once("read", [&] { return read_mesh(file); })};
    timings.check("read", cell_count(problem.mesh));
    problem.make_spaces();
    const Function f = problem.interpolate(file);
    problem.assemble(f);
    problem.write(f, problem.solve_problems(f), spec["folder"].get<std::string>());
    timings.check("refine", cell_count(timings.once("refine", [&] { return refine(problem.mesh); })));
  }
  if (spec.contains("steps"))
    timings.check("leaked_bytes", leaked_bytes(spec["steps"], spec["folder"].get<std::string>()));
  std::cout << timings.rows << '\n';
}

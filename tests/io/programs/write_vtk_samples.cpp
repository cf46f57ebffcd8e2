// Writes the files that vtk_reader_test.py opens with VTK, into the current folder.
//   write_vtk_samples               polynomials of each dimension and degree, fields of each shape, raw sets and tiles
//   write_vtk_samples FIRST LAST    steps that continue a series in which u is the time
#include <weft/weft.hpp>

#include <cmath>
#include <string>

using namespace weft;

namespace {

void write_polynomials() {
  const char* const extension = world().size() > 1 ? ".pvtu" : ".vtu";
  for (const Mesh& mesh : {interval(3, 0, 2), rectangle(2, 1, {0, 0}, {2, 1}), box(1, 1, 1, {0, 0, 0}, {2, 1, 1})}) {
    for (int degree = 1; degree <= 8; ++degree) {
      const Function f(FunctionSpace(mesh, Lagrange(degree)), "f");
      f.interpolate([&](const Point& x) { return std::pow(0.3 * x[0] - 0.5 * x[1] + 0.7 * x[2] + 0.2, degree); });
      VtkWriter("p" + std::to_string(degree) + "_" + std::to_string(mesh.dimension()) + "d" + extension).write({f});
    }
  }
}

void write_shapes() {
  const Mesh mesh = unit_square(4, 4);
  const Function v(FunctionSpace(mesh, Lagrange(1, {2})), "<μ> & \"v\"");
  const Function T(FunctionSpace(mesh, Lagrange(2, {2, 2})), "T");
  v.interpolate(SpatialCoordinate(mesh));
  T.interpolate(outer(v, as_vector({1, 2})));
  for (const char* file : {"shapes.vtu", "shapes.pvtu"}) VtkWriter(file).write(0.25, {v, T, T});
}

void write_jumps() {
  const Mesh mesh = unit_square(3, 3);
  const SpatialCoordinate x(mesh);
  const Function centre = Function(FunctionSpace(mesh, DG(0)), "centre").interpolate(x[0]);
  VtkWriter("jumps.vtu").write({centre, Function(FunctionSpace(mesh, RT(1)), "x").interpolate(x)});
}

void write_raw_sets() {
  const Mesh mesh = unit_square(12, 12);
  const op2::Map& corners = mesh.blocks()[0].vertices;
  const op2::Dat<double> centre(corners.from(), 2, "centre"), uses(corners.to(), 1, "uses");
  {
    const op2::LoopChain chain("sample", {.tile_size = 16});
    const auto average = [](const double* const* x, double* c) {
      for (int axis = 0; axis < 2; ++axis) c[axis] = (x[0][axis] + x[1][axis] + x[2][axis]) / 3;
    };
    op2::par_loop("average", average, corners.from(), op2::read(mesh.coordinates(), corners), op2::write(centre));
    op2::par_loop("count", [](double* n) { *n += 1; }, corners.to(), op2::rw(uses));
  }
  write_tiles("tiles.vtu", mesh.coordinates(), corners);
  write_vtu("raw.vtu", mesh.coordinates(), corners, {centre, uses, uses});
}

void write_steps(int first, int last) {
  const Function u(FunctionSpace(unit_square(40, 40), Lagrange(1)), "u");
  VtkWriter writer("u.pvd", {.append = true});
  for (int time = first; time <= last; ++time) writer.write(time, {u.interpolate([&](const Point&) { return time; })});
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);
  if (argc == 3) {
    write_steps(std::stoi(argv[1]), std::stoi(argv[2]));
  } else {
    write_polynomials();
    write_shapes();
    write_jumps();
    write_raw_sets();
  }
}

// Writes the files that vtk_reader_test.py opens with VTK, into the current folder.
//   write_vtk_samples               polynomials of each dimension and degree, fields of each shape, raw sets and tiles
//   write_vtk_samples cells         polynomials on all other cells, of more degrees than a quick test has time for
//   write_vtk_samples MESH          that mesh
//   write_vtk_samples FIRST LAST    steps that continue a series in which u is the time
#include <weft/weft.hpp>

#include <cmath>
#include <string>

#include "support/meshes.hpp"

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

/// On the unit square or cube, whose x is shifted by y^bend / 5 if that is above 1. A square is tilted into 3D if the
/// space has that dimension.
void write_bent(CellType type, int space, int bend, int degree) {
  const bool is_surface = space > dimension(type);
  const Mesh mesh = test::mapped(test::hybrid(type, 2), bend, space, [&](const Point& p) {
    return Point{p[0] + (bend > 1 ? std::pow(p[1], bend) / 5 : 0), p[1], is_surface ? 0.75 * p[1] : p[2]};
  });
  const SpatialCoordinate x(mesh);
  const Expr straight = x[0] - (bend > 1 ? 0.2 : 0) * pow(x[1], bend), z = dimension(type) == 3 ? x[2] : Expr(0);
  const Function f(FunctionSpace(mesh, Lagrange(degree)), "f");
  f.interpolate(pow(0.3 * straight - 0.5 * x[1] + 0.7 * z + 0.2, degree));
  const std::string stem = "bent_" + std::string(name(type)) + "_" + std::to_string(dimension(type)) + "_" +
                           std::to_string(space) + "_" + std::to_string(bend) + "_" + std::to_string(degree);
  for (const char* extension : {".vtu", ".pvtu"}) VtkWriter(stem + extension).write({f});
}

void write_all_bent() {
  for (int bend = 1; bend <= 3; ++bend) {
    for (int degree = 1; degree <= 5; ++degree) {
      for (const int space : {2, 3}) write_bent(CellType::quadrilateral, space, bend, degree);
      for (const CellType type : {CellType::hexahedron, CellType::prism}) write_bent(type, 3, bend, degree);
    }
  }
}

void write_raw_cells() {
  const op2::Set cell(world().rank() == 0 ? 1 : 0, "cell"), points(8 * cell.size(), "points");
  std::vector<double> cube{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 2, 1, 0, 2, 1, 1, 2, 0, 1, 2};
  cube.resize(cube.size() * cell.size());
  const auto write = [&](const char* file, std::vector<std::int32_t> corners, std::optional<CellType> shape = {}) {
    const int arity = static_cast<int>(corners.size());
    corners.resize(corners.size() * cell.size());
    write_vtu(file, op2::Dat<double>(points, 3, cube), op2::Map(cell, points, arity, corners), {}, shape);
  };
  write("raw_hexahedron.vtu", {0, 1, 2, 3, 4, 5, 6, 7});
  write("raw_prism.vtu", {0, 1, 2, 4, 5, 6});
  write("raw_tetrahedron.vtu", {0, 1, 3, 4});
  write("raw_quadrilateral.vtu", {0, 1, 5, 4}, CellType::quadrilateral);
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
  } else if (argc == 2 && argv[1] == std::string("cells")) {
    write_all_bent();
  } else if (argc == 2) {
    VtkWriter("mesh.vtu").write({Function(FunctionSpace(read_mesh(argv[1]), Lagrange(1)))});
  } else {
    write_polynomials();
    write_bent(CellType::quadrilateral, 2, 1, 1);
    write_bent(CellType::quadrilateral, 3, 3, 2);
    write_bent(CellType::hexahedron, 3, 1, 1);
    write_bent(CellType::hexahedron, 3, 2, 4);
    write_raw_cells();
    write_shapes();
    write_jumps();
    write_raw_sets();
  }
}

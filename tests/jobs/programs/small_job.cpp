// A small job that goes wrong in the way that its argument names, for jobs_test.sh.
#include <weft/weft.hpp>

#include <cstdio>
#include <string>

using namespace weft;

namespace {

void run(int argc, char** argv) {
  const Runtime runtime(argc, argv);
  const std::string mode = argv[1];
  const bool is_last = runtime.rank() == runtime.size() - 1;
  const Mesh mesh = unit_square(4, 4);
  const Function f(FunctionSpace(mesh, Lagrange(1)));
  if (mode == "threads") {
    const int threads = world().sum(threading().threads);
    if (is_last) std::printf("%d\n", threads);
    return;
  }
  if (is_last && (mode == "uncaught" || mode == "caught_outside")) f.sub(1);
  if (is_last && mode == "in_kernel") {
    op2::par_loop([](const double*) { throw std::domain_error("a negative density"); }, mesh.vertices(),
                  op2::read(f.dat()));
  }
  if (mode == "too_large") unit_cube(350, 350, 350);
  if (mode == "everywhere") assemble_scalar(f * ds(99));
  const double integral = assemble_scalar(SpatialCoordinate(mesh)[0] * dx);
  if (is_last) std::printf("%.6f\n", integral);
}

}  // namespace

int main(int argc, char** argv) {
  if (std::string(argv[1]) == "uncaught" || std::string(argv[1]) == "in_kernel") {
    run(argc, argv);
    return 0;
  }
  try {
    run(argc, argv);
  } catch (const Error& error) {
    std::printf("caught: %s\n", error.what());
  }
}

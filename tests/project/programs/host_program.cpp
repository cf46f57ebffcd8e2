// A program on three ranks that starts MPI, and PETSc too if its argument is "petsc", and lends Weft some of the ranks.
#include <weft/weft.hpp>

#include <petscvec.h>

#include <cmath>
#include <cstdio>
#include <string>

using namespace weft;

namespace {

void require(bool holds, const std::string& statement) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s\n", statement.c_str());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Each group of ranks has a problem of its own, so one that heard from the other would get a wrong answer.
void simulate(int argc, char** argv, MPI_Comm group, double source) {
  const Runtime runtime(argc, argv, group);
  const FunctionSpace V(unit_square(4, 4), Lagrange(2));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Function solution(V, "u");
  const Form a = dot(grad(u), grad(v)) * dx;
  const DirichletBC ends(V, 0, {"left", "right"});
  for (const char* options : {"-pc_type lu", "-pc_type hypre -ksp_type cg -ksp_rtol 1e-12"}) {
    solve(a == Constant(source) * v * dx, solution, {.bcs = {ends}, .options = options});
    require(std::abs(assemble_scalar(solution * dx) - source / 12) < 1e-10, std::string("a solve with ") + options);
  }
  const double lowest = solve_eigenproblem(a, u * v * dx, {.bcs = {ends}})[0].value;
  require(std::abs(lowest / (M_PI * M_PI) - 1) < 1e-3, "the lowest eigenvalue is pi squared");
  VtkWriter("u" + std::to_string(runtime.size()) + ".pvd").write(0, {solution});
}

bool is_refused(int argc, char** argv, MPI_Comm ranks, const char* cause) {
  try {
    const Runtime runtime(argc, argv, ranks);
  } catch (const Error& error) {
    return std::string(error.what()).find(cause) != std::string::npos;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0, rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const bool starts_petsc = std::string(argv[1]) == "petsc";
  Vec ones = nullptr;
  const auto start_petsc = [&] {
    PetscCallAbort(MPI_COMM_WORLD, PetscInitialize(&argc, &argv, nullptr, nullptr));
    PetscCallAbort(MPI_COMM_WORLD, VecCreateMPI(PETSC_COMM_WORLD, 1, PETSC_DECIDE, &ones));
    PetscCallAbort(MPI_COMM_WORLD, VecSet(ones, 1));
  };
  if (starts_petsc) start_petsc();

  // First rank 0 stays out, and waits in a collective call of the program's. Then both groups run at once.
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : 1, rank, &group);
  if (rank != 0) simulate(argc, argv, group, 2);
  MPI_Barrier(MPI_COMM_WORLD);
  simulate(argc, argv, group, rank == 0 ? 3 : 5);
  MPI_Comm_free(&group);

  require(is_refused(argc, argv, MPI_COMM_NULL, "MPI_COMM_NULL"), "a Runtime needs ranks");
  require(is_refused(argc, argv, MPI_COMM_WORLD, "the same ranks"), "ranks cannot be regrouped");

  if (!starts_petsc) start_petsc();
  double sum = 0;
  PetscCallAbort(MPI_COMM_WORLD, VecSum(ones, &sum));
  require(sum == 3, "the program's PETSc spans all ranks");
  PetscCallAbort(MPI_COMM_WORLD, VecDestroy(&ones));
  PetscCallAbort(MPI_COMM_WORLD, PetscFinalize());
  MPI_Finalize();
}

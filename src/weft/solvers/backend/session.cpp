// Starts and stops PETSc and SLEPc with the Runtime.
#include <weft/base/fail.hpp>
#include <weft/base/runtime.hpp>
#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/methods/degree_hierarchy.hpp>

#include <slepcsys.h>

#include <type_traits>

namespace weft::solvers {
namespace {

static_assert(std::is_same_v<PetscScalar, double>, "Weft needs a PETSc with real numbers in double precision");

bool owns_petsc = false, owns_slepc = false;

void start(int& argc, char**& argv) {
  owns_petsc = PetscInitializeCalled == PETSC_FALSE;
  if (owns_petsc) {
    PETSC_COMM_WORLD = world().handle();
    // Signals stay the program's: PETSc would answer even a closed pipe with a page of advice.
    if (PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr) != 0 ||
        PetscInitialize(&argc, &argv, nullptr, nullptr) != 0) {
      fail("PETSc could not start; its own message is above");
    }
  }
  owns_slepc = SlepcInitializeCalled == PETSC_FALSE;
  if (owns_slepc) PETSC_TRY(SlepcInitializeNoArguments());
  register_pmg();
  open_handles();
}

void stop() {
  const bool finalise = owns_petsc && petsc_is_running();
  close_handles();
  if (owns_slepc && PetscFinalizeCalled == PETSC_FALSE) (void)SlepcFinalize();
  if (!finalise) return;
  warn_of_unused_command_line_options();
  (void)PetscFinalize();
  PETSC_COMM_WORLD = MPI_COMM_NULL;  // ours is about to be freed, and the program may start PETSc again
}

[[maybe_unused]] const bool registered = Runtime::add_service({.start = start, .stop = stop});

}  // namespace
}  // namespace weft::solvers

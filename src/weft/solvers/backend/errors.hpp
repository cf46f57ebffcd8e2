#pragma once

#include <petscsys.h>

#include <functional>

namespace weft::solvers {

/// While it lives, PETSc's errors are recorded and not printed. The program's own calls keep their own handler.
class ErrorTrap {
 public:
  ErrorTrap();
  ErrorTrap(const ErrorTrap&) = delete;
  ErrorTrap& operator=(const ErrorTrap&) = delete;
  ~ErrorTrap();

  /// Unless `code` means success, throws what a callback threw, or else an Error with PETSc's message.
  void check(PetscErrorCode code) const;
};

/// Runs the body of a callback. An exception crosses PETSc's C frames as an error code, for check() to throw again.
PetscErrorCode run_callback(const std::function<void()>& body);

}  // namespace weft::solvers

#define PETSC_TRY(call) ::weft::solvers::ErrorTrap().check(call)

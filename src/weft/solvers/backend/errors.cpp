#include <weft/solvers/backend/errors.hpp>

#include <weft/base/fail.hpp>

#include <exception>
#include <string>
#include <utility>

namespace weft::solvers {
namespace {

std::string recorded_message;
std::exception_ptr callback_exception;

PetscErrorCode record(MPI_Comm, int, const char* function, const char*, PetscErrorCode code, PetscErrorType type,
                      const char* message, void*) {
  if (type != PETSC_ERROR_INITIAL) return code;
  const char* kind = nullptr;
  (void)PetscErrorMessage(code, &kind, nullptr);
  recorded_message = fmt::format("{} ({}, in {})", message ? message : "", kind ? kind : "error", function);
  return code;
}

}  // namespace

ErrorTrap::ErrorTrap() { (void)PetscPushErrorHandler(record, nullptr); }

ErrorTrap::~ErrorTrap() { (void)PetscPopErrorHandler(); }

void ErrorTrap::check(PetscErrorCode code) const {
  if (code == 0) return;
  if (callback_exception) std::rethrow_exception(std::exchange(callback_exception, nullptr));
  fail("PETSc: {}", std::exchange(recorded_message, "an error without a message"));
}

PetscErrorCode run_callback(const std::function<void()>& body) {
  try {
    body();
    return PetscErrorCode{};
  } catch (...) {
    callback_exception = std::current_exception();
    return PETSC_ERR_USER;
  }
}

}  // namespace weft::solvers

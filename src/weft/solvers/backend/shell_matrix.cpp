#include <weft/solvers/backend/shell_matrix.hpp>

#include <weft/base/communicator.hpp>
#include <weft/solvers/backend/vectors.hpp>

#include <memory>
#include <utility>

namespace weft::solvers {
namespace {

const ShellOperations* operations_of(Mat shell) {
  const ShellOperations* operations = nullptr;
  (void)MatShellGetContext(shell, static_cast<void*>(&operations));
  return operations;
}

template <auto Product>
PetscErrorCode shell_product(Mat shell, Vec x, Vec y) {
  return run_callback([&] { (operations_of(shell)->*Product)(VecView<const double>(x), VecView<double>(y)); });
}

PetscErrorCode shell_diagonal(Mat shell, Vec diagonal) {
  return run_callback([&] { operations_of(shell)->diagonal(VecView<double>(diagonal)); });
}

PetscErrorCode destroy_operations(Mat shell) {
  delete operations_of(shell);
  return PetscErrorCode{};
}

}  // namespace

Handle<Mat> shell_matrix(const Layout& rows, const Layout& columns, ShellOperations operations) {
  auto owned = std::make_unique<ShellOperations>(std::move(operations));
  Handle<Mat> shell([&](Mat* made) {
    return MatCreateShell(world().handle(), rows.nodes.size() * rows.block_size,
                          columns.nodes.size() * columns.block_size, PETSC_DETERMINE, PETSC_DETERMINE, owned.get(),
                          made);
  });
  const auto set = [&](MatOperation name, auto* function) {
    PETSC_TRY(MatShellSetOperation(shell, name, reinterpret_cast<void (*)()>(function)));
  };
  set(MATOP_DESTROY, destroy_operations);
  if (owned.release()->diagonal) set(MATOP_GET_DIAGONAL, shell_diagonal);
  set(MATOP_MULT, &shell_product<&ShellOperations::multiply>);
  set(MATOP_MULT_TRANSPOSE, &shell_product<&ShellOperations::multiply_transpose>);
  PETSC_TRY(MatSetBlockSizes(shell, rows.block_size, columns.block_size));
  return shell;
}

}  // namespace weft::solvers

#pragma once

#include <weft/solvers/solver_options.hpp>

#include <petscpc.h>

namespace weft::solvers {

/// Lets a PETSc shell preconditioner call a Preconditioner. It must outlast the shell's use.
class Shell {
 public:
  /// `part` is the system's space, or one of its fields.
  Shell(std::shared_ptr<Preconditioner> preconditioner, Matrix system, FunctionSpace part);
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;

  /// Does nothing but warn if options have given `pc` another type.
  void attach(PC pc);

 private:
  static Shell& of(PC pc);
  void set_up();
  void apply(Vec input, Vec output);

  std::shared_ptr<Preconditioner> preconditioner_;
  Matrix system_;
  FunctionSpace part_;
  Vector residual_;
  Function correction_;
  std::vector<std::int32_t> constrained_;  // counted within the part
  bool stale_ = true;
};

}  // namespace weft::solvers

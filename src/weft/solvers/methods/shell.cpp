#include <weft/solvers/methods/shell.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/log.hpp>
#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/backend/vectors.hpp>

#include <algorithm>
#include <utility>

namespace weft::solvers {

// A field's unknowns lie in the whole space in the order that they have in the collapsed one, so values are just
// copied.
Shell::Shell(std::shared_ptr<Preconditioner> preconditioner, Matrix system, FunctionSpace part)
    : preconditioner_(std::move(preconditioner)),
      system_(std::move(system)),
      part_(std::move(part)),
      residual_(part_.collapse()),
      correction_(part_.collapse(), "correction") {
  if (!preconditioner_) fail("a split's preconditioner is a null pointer");
}

Shell& Shell::of(PC pc) {
  Shell* shell = nullptr;
  PETSC_TRY(PCShellGetContext(pc, static_cast<void*>(&shell)));
  return *shell;
}

void Shell::attach(PC pc) {
  PCType type = nullptr;
  PETSC_TRY(PCGetType(pc, &type));
  if (type != std::string_view(PCSHELL)) {
    warn(fmt::format("the program's own preconditioner is not used, since the options choose '{}'", type));
    return;
  }
  PETSC_TRY(PCShellSetContext(pc, this));
  PETSC_TRY(PCShellSetName(pc, "weft::Preconditioner"));
  PETSC_TRY(PCShellSetSetUp(pc, [](PC shell) { return run_callback([&] { of(shell).stale_ = true; }); }));
  PETSC_TRY(PCShellSetApply(pc, [](PC shell, Vec x, Vec y) { return run_callback([&] { of(shell).apply(x, y); }); }));
}

void Shell::set_up() {
  const std::vector<std::int32_t> constrained = constrained_unknowns(system_.test_space(), system_.conditions());
  const std::vector<std::int32_t> unknowns = part_.owned_unknowns();
  constrained_.clear();
  for (const std::int32_t unknown : constrained) {
    const auto found = std::ranges::lower_bound(unknowns, unknown);
    if (found != unknowns.end() && *found == unknown) constrained_.push_back(found - unknowns.begin());
  }
  Options::run_outside([&] { preconditioner_->set_up(system_); });
  stale_ = false;
}

void Shell::apply(Vec input, Vec output) {
  if (stale_) set_up();
  // The system is the identity on constrained unknowns, so they bypass the program's code.
  const VecView<const double> given(input);
  {
    const auto residual = residual_.dat().write();
    std::ranges::copy(given, residual.begin());
    for (const std::int32_t i : constrained_) residual[i] = 0;
  }
  std::ranges::fill(correction_.dat().write(), 0.0);
  Options::run_outside([&] { preconditioner_->apply(residual_, correction_); });
  const VecView<double> result(output);
  std::ranges::copy(correction_.dat().read(), result.begin());
  for (const std::int32_t i : constrained_) result[i] = given[i];
}

}  // namespace weft::solvers

#include <weft/solvers/methods/constraints.hpp>

#include <weft/base/communicator.hpp>
#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/solvers/methods/non_finite.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace weft::solvers {

Constraints::Constraints(const FunctionSpace& space, std::vector<DirichletBC> conditions)
    : conditions_(std::move(conditions)), unknowns_(constrained_unknowns(space, conditions_)) {
  if (!conditions_.empty()) values_.emplace(space, "prescribed values");
}

void Constraints::evaluate() {
  if (!values_) return;
  for (const DirichletBC& condition : conditions_) condition.apply(*values_);
  require_finite(values_->space(), values_->dat(), "the value of a Dirichlet condition");
}

void Constraints::impose(std::span<double> unknowns) const {
  for (const std::int32_t i : unknowns_) unknowns[i] = values_->dat().local()[i];
}

void Constraints::clear(std::span<double> unknowns) const {
  for (const std::int32_t i : unknowns_) unknowns[i] = 0;
}

void Constraints::impose(const op2::Dat<double>& unknowns) const {
  const auto view = unknowns.write();
  impose(view);
}

void Constraints::clear(const op2::Dat<double>& unknowns) const {
  const auto view = unknowns.write();
  clear(view);
}

bool Constraints::lift(const Form& bilinear, const Vector& right_hand_side, std::span<const double> start) {
  const auto distance = [&](std::int32_t i) { return values_->dat().local()[i] - (start.empty() ? 0 : start[i]); };
  if (!world().any(std::ranges::any_of(unknowns_, [&](std::int32_t i) { return distance(i) != 0; }))) return false;
  if (!lifting_) lifting_ = action(bilinear, move_.emplace(values_->space()));
  {
    const auto move = move_->dat().write();
    for (const std::int32_t i : unknowns_) move[i] = distance(i);
  }
  const Vector lifted = assemble_vector(*lifting_);
  const auto values = right_hand_side.dat().write();
  std::ranges::transform(values, lifted.dat().read(), values.begin(), std::minus());
  return true;
}

}  // namespace weft::solvers

#include <weft/solvers/methods/constraints.hpp>

#include <weft/base/communicator.hpp>
#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/solvers/methods/non_finite.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace weft::solvers {

Constraints::Constraints(const FunctionSpace& space, std::vector<DirichletBC> conditions,
                         std::shared_ptr<const Reduction> reduction)
    : space_(space),
      conditions_(std::move(conditions)),
      reduction_(std::move(reduction)),
      unknowns_(reduction_ ? reduction_->constrained() : constrained_unknowns(space, conditions_)) {}

void Constraints::evaluate() {
  if (conditions_.empty() && !reduction_) return;
  const Function all(space_, "prescribed values");
  for (const DirichletBC& condition : conditions_) condition.apply(all);
  require_finite(space_, all.dat(), "the value of a Dirichlet condition");
  if (reduction_) {
    values_ = reduction_->offsets(all);
    return;
  }
  values_.clear();
  for (const std::int32_t i : unknowns_) values_.push_back(all.dat().local()[i]);
}

bool Constraints::are_homogeneous() const {
  return !world().any(std::ranges::any_of(values_, [](double value) { return value != 0; }));
}

void Constraints::impose(std::span<double> unknowns) const {
  if (reduction_) {
    reduction_->expand(unknowns);
    for (std::size_t k = 0; k < unknowns_.size(); ++k) unknowns[unknowns_[k]] += values_[k];
    return;
  }
  for (std::size_t k = 0; k < unknowns_.size(); ++k) unknowns[unknowns_[k]] = values_[k];
}

void Constraints::clear(std::span<double> unknowns) const {
  for (const std::int32_t i : unknowns_) unknowns[i] = 0;
}

void Constraints::impose(const op2::Dat<double>& unknowns) const {
  const auto view = unknowns.write();
  impose(view);
}

void Constraints::reduce(const op2::Dat<double>& residual) const {
  const auto view = residual.write();
  reduction_ ? reduction_->reduce(view) : clear(view);
}

bool Constraints::lift(const Form& bilinear, const Vector& right_hand_side,
                       std::optional<std::span<const double>> start) {
  std::vector<double> distances = values_;
  if (start) {
    std::vector<double> end(start->begin(), start->end());
    impose(end);
    for (std::size_t k = 0; k < distances.size(); ++k) distances[k] = end[unknowns_[k]] - (*start)[unknowns_[k]];
  }
  if (!world().any(std::ranges::any_of(distances, [](double distance) { return distance != 0; }))) return false;
  if (!lifting_) lifting_ = action(bilinear, move_.emplace(space_));
  {
    const auto move = move_->dat().write();
    for (std::size_t k = 0; k < distances.size(); ++k) move[unknowns_[k]] = distances[k];
  }
  const Vector lifted = assemble_vector(*lifting_);
  const auto values = right_hand_side.dat().write();
  std::ranges::transform(values, lifted.dat().read(), values.begin(), std::minus());
  return true;
}

}  // namespace weft::solvers

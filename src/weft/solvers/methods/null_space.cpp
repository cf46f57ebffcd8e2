#include <weft/solvers/methods/null_space.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/accuracy.hpp>
#include <weft/solvers/methods/non_finite.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::solvers {
namespace {

using Vecs = std::vector<Handle<Vec>>;

constexpr double independent = 1e-10;  // the least part of a mode that lies outside the span of the others

// Subtracts from x each direction times x's product with its dual, and returns those products. The second pass removes
// what rounding leaves of a large one.
std::vector<double> remove_components(Vec x, const Vecs& directions, const Vecs& duals) {
  std::vector<double> removed(directions.size());
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t k = 0; k < directions.size(); ++k) {
      const double component = dot_product(x, duals[k]);
      PETSC_TRY(VecAXPY(x, -component, directions[k]));
      removed[k] += component;
    }
  }
  return removed;
}

double product_of_magnitudes(Vec a, Vec b) {
  const VecView<const double> first(a), second(b);
  return world().sum(std::inner_product(first.begin(), first.end(), second.begin(), 0.0, std::plus(),
                                        [](double p, double q) { return std::abs(p * q); }));
}

// The values of some modes, unknown by unknown, for an elimination with pivoting.
class ModeRows {
 public:
  explicit ModeRows(const Vecs& modes) : width_(modes.size()) {
    for (std::size_t k = 0; k < width_; ++k) {
      const VecView<const double> mode(modes[k]);
      values_.resize(mode.size() * width_);
      for (std::size_t i = 0; i < mode.size(); ++i) row(i)[k] = mode[i];
    }
  }

  std::size_t size() const { return values_.size() / width_; }
  double length(std::size_t i) { return std::sqrt(product(row(i), row(i))); }

  // Makes all rows orthogonal to one of a certain rank's.
  void eliminate(int owner, std::size_t index) {
    std::vector<double> pivot;
    if (world().rank() == owner) pivot.assign(row(index).begin(), row(index).end());
    world().broadcast(pivot, owner);
    for (std::size_t i = 0; i < size(); ++i) {
      const double factor = product(row(i), pivot) / product(pivot, pivot);
      for (std::size_t k = 0; k < width_; ++k) row(i)[k] -= factor * pivot[k];
    }
  }

 private:
  std::span<double> row(std::size_t i) { return std::span(values_).subspan(i * width_, width_); }
  static double product(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

  std::size_t width_;
  std::vector<double> values_;
};

}  // namespace

std::optional<Handle<MatNullSpace>> span_on(const std::vector<Function>& modes,
                                            std::span<const std::int32_t> unknowns) {
  Vecs basis;
  for (const Function& mode : modes) {
    Handle<Vec> vec = vec_of(mode.dat(), unknowns);
    const double length = norm(vec);
    remove_components(vec, basis, basis);
    if (norm(vec) <= independent * length) continue;
    PETSC_TRY(VecNormalize(vec, nullptr));
    basis.push_back(std::move(vec));
  }
  if (basis.empty()) return std::nullopt;
  const std::vector<Vec> vecs(basis.begin(), basis.end());
  return Handle<MatNullSpace>([&](MatNullSpace* made) {
    return MatNullSpaceCreate(world().handle(), PETSC_FALSE, vecs.size(), vecs.data(), made);
  });
}

NullSpace::Basis::Basis(const FunctionSpace& space, const std::vector<Function>& modes, const char* option)
    : option(option), given(modes) {
  for (const Function& mode : given) forms.push_back(inner(mode, TestFunction(space)) * dx);
}

void NullSpace::Basis::read() {
  modes.clear();
  weights.clear();
  for (std::size_t k = 0; k < given.size(); ++k) {
    require_finite(given[k].space(), given[k].dat(), fmt::format("mode {} of {}", k, option));
    Handle<Vec> mode = vec_of(given[k].dat()), weight = vec_of(assemble_vector(forms[k]).dat());
    const double length = norm(mode);
    remove_components(mode, modes, weights);
    remove_components(weight, weights, modes);
    if (norm(mode) <= independent * length) fail("mode {} of {} is zero, or a combination of earlier ones", k, option);
    const double size = std::sqrt(dot_product(mode, weight));
    for (Vec vec : {Vec(mode), Vec(weight)}) PETSC_TRY(VecScale(vec, 1 / size));
    modes.push_back(std::move(mode));
    weights.push_back(std::move(weight));
  }
}

void NullSpace::Basis::reduce(const Reduction& reduction) {
  for (std::size_t k = 0; k < modes.size(); ++k) {
    const Handle<Vec> violation = vec_like(modes[k]);
    PETSC_TRY(VecCopy(modes[k], violation));
    reduction.expand(VecView<double>(violation));
    PETSC_TRY(VecAXPY(violation, -1, modes[k]));
    if (norm(violation) > tie_noise * norm(modes[k])) {
      fail("mode {} of {} does not meet the conditions with their values set to zero, so they fix it: leave it out", k,
           option);
    }
    reduction.reduce(VecView<double>(weights[k]));
    const VecView<double> mode(modes[k]);
    for (const std::int32_t unknown : reduction.constrained()) mode[unknown] = 0;
  }
}

NullSpace::NullSpace(const FunctionSpace& space, const SolverOptions& given, const std::vector<DirichletBC>& conditions,
                     std::shared_ptr<const Reduction> reduction)
    : right_(space, given.nullspace, ".nullspace"),
      left_(space, given.transpose_nullspace.empty() ? given.nullspace : given.transpose_nullspace,
            ".transpose_nullspace"),
      reduction_(std::move(reduction)),
      transpose_is_given_(!given.transpose_nullspace.empty()),
      removes_imbalance_(given.remove_imbalance),
      constrained_(constrained_unknowns(space, conditions)),
      norms_(space) {
  if (left_.given.size() != right_.given.size()) {
    fail(".nullspace has {} modes and .transpose_nullspace {}, but a square matrix has as many of each",
         right_.given.size(), left_.given.size());
  }
  if (removes_imbalance_ && empty()) fail(".remove_imbalance needs a .nullspace");
  if (reduction_) unreduced_.emplace(space, given.nullspace, right_.option);
}

bool NullSpace::update() {
  std::vector<std::uint64_t> versions;
  for (const Basis* basis : {&right_, &left_}) {
    for (const Form& form : basis->forms) versions.push_back(input_version(form));
  }
  if (versions == versions_) return false;
  right_.read();
  left_.read();
  if (unreduced_) {
    unreduced_->read();
    for (Basis* basis : {&right_, &left_}) basis->reduce(*reduction_);
  }
  for (Vec weight : left_.weights) {
    const VecView<double> values(weight);
    for (const std::int32_t unknown : constrained_) values[unknown] = 0;
  }
  versions_ = versions;
  return true;
}

void NullSpace::require_null(Mat matrix, std::string_view matrix_name) const {
  constexpr double rounding = 1e-11;
  for (std::size_t k = 0; k < right_.modes.size(); ++k) {
    if (const double left_over = uncancelled(matrix, MatMult, right_.modes[k], norms_); left_over > rounding) {
      fail(
          "mode {} of .nullspace is not in the null space of {}: their product is {:.3g} of its terms. Does a "
          "condition or a term of the form fix it?",
          k, matrix_name, left_over);
    }
  }
  for (std::size_t k = 0; k < left_.modes.size(); ++k) {
    if (const double left_over = uncancelled(matrix, MatMultTranspose, left_.modes[k], norms_); left_over > rounding) {
      fail("mode {} of {} is not in the null space of the transpose of {}: their product is {:.3g} of its terms{}", k,
           (transpose_is_given_ ? left_ : right_).option, matrix_name, left_over,
           transpose_is_given_ ? "" : ". Give that space as .transpose_nullspace");
    }
  }
}

std::vector<PetscInt> NullSpace::rows_to_pin() const {
  ModeRows right(right_.modes), left(left_.modes);
  PetscInt first_row = 0;
  PETSC_TRY(VecGetOwnershipRange(right_.modes.front(), &first_row, nullptr));
  std::vector<PetscInt> rows;
  for (std::size_t k = 0; k < right_.modes.size(); ++k) {
    std::pair<double, std::size_t> best{0, 0};
    for (std::size_t i = 0; i < right.size(); ++i) best = std::max(best, {right.length(i) * left.length(i), i});
    const std::vector<double> offers = world().all_gather(best.first);
    const int owner = static_cast<int>(std::ranges::max_element(offers) - offers.begin());
    if (offers[owner] == 0) {
      fail("a factorisation needs unknowns at which both .nullspace and .transpose_nullspace are not zero");
    }
    if (owner == world().rank()) rows.push_back(first_row + static_cast<PetscInt>(best.second));
    right.eliminate(owner, best.second);
    left.eliminate(owner, best.second);
  }
  return rows;
}

void NullSpace::normalise(Vec x) const { remove_components(x, right_.modes, right_.weights); }

void NullSpace::normalise_solution(Vec u) const {
  const Basis& basis = unreduced_ ? *unreduced_ : right_;
  remove_components(u, basis.modes, basis.weights);
}

std::vector<Function> NullSpace::modes_of_matrix() const {
  std::vector<Function> modes = right_.given;
  if (!reduction_) return modes;
  for (Function& mode : modes) {
    mode = mode.copy();
    const auto values = mode.dat().write();
    for (const std::int32_t unknown : reduction_->constrained()) values[unknown] = 0;
  }
  return modes;
}

std::vector<double> NullSpace::balance(Vec b) const { return remove_components(b, left_.weights, left_.modes); }

void NullSpace::require_small(const std::vector<double>& imbalance, Mat matrix, Vec x) const {
  constexpr double quadrature_error = 1e-6, rounding = 1e-13;
  if (empty() || removes_imbalance_) return;
  const Handle<Vec> load = vec_like(x), terms = vec_like(x);
  PETSC_TRY(MatMult(matrix, x, load));
  multiply_without_cancellation(matrix, x, terms);
  for (std::size_t k = 0; k < imbalance.size(); ++k) {
    const double net = std::abs(imbalance[k]), gross = product_of_magnitudes(left_.modes[k], load);
    if (net <= quadrature_error * gross + rounding * product_of_magnitudes(left_.modes[k], terms)) continue;
    fail(
        "the problem has no solution: its sources and boundary values are out of balance along mode {} of the null "
        "space, by {:.3g} of their size. If that is only the error of their discretisation, set .remove_imbalance",
        k, net / (net + gross));
  }
}

}  // namespace weft::solvers

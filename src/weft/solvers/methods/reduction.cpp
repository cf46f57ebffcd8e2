#include <weft/solvers/methods/reduction.hpp>

#include <weft/base/communicator.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/conditions/nodes.hpp>
#include <weft/solvers/methods/requirements.hpp>

#include <algorithm>
#include <numeric>

namespace weft::solvers {
namespace {

// The lists of all ranks in turn on rank 0, and nothing elsewhere.
template <class T>
std::vector<T> joined_on_first_rank(std::vector<T> own) {
  std::vector<std::int64_t> offsets(world().size() + 1, std::ssize(own));
  offsets[0] = 0;
  return world().exchange(AdjacencyList<T>{std::move(own), std::move(offsets)}).values;
}

std::vector<Tie> ties_on_first_rank(const std::vector<Tie>& own) {
  struct Head {
    TieKind kind;
    Point position;
    std::ptrdiff_t length;
  };
  std::vector<Head> heads;
  std::vector<TieTerm> terms;
  heads.reserve(own.size());
  for (const Tie& tie : own) {
    heads.push_back({tie.kind, tie.position, std::ssize(tie.terms)});
    terms.insert(terms.end(), tie.terms.begin(), tie.terms.end());
  }
  heads = joined_on_first_rank(std::move(heads));
  terms = joined_on_first_rank(std::move(terms));
  std::vector<Tie> ties;
  ties.reserve(heads.size());
  for (auto next = terms.begin(); const Head& head : heads) {
    ties.push_back({head.kind, head.position, {next, next + head.length}});
    next += head.length;
  }
  return ties;
}

// Dirichlet conditions come first, so that they keep their own unknowns, and no message has to say where they are.
std::vector<TieGroup> tie_groups_on_first_rank(const FunctionSpace& space, const Conditions& conditions) {
  std::vector<TieGroup> groups;
  for (const DirichletBC& condition : conditions.dirichlet()) {
    std::vector<Tie> ties;
    ties.reserve(condition.unknowns().size());
    for (const std::int32_t i : condition.unknowns()) {
      ties.push_back({TieKind::general, {}, {{global_unknown(space, i), 1}}});
    }
    groups.push_back({"DirichletBC", ties_on_first_rank(ties)});
  }
  for (const MultiPointConstraint& constraint : conditions.multi_point()) {
    const MultiPointConstraint::Definition& definition = constraint.definition();
    require_same_space(definition.space, "a " + definition.name, space, "the unknown");
    groups.push_back({definition.name, ties_on_first_rank(definition.ties)});
  }
  return groups;
}

// An entry of K less the identity, so that the constrained rows are those with an entry on the diagonal.
struct ReductionEntry {
  std::int64_t row;
  TieTerm term;
};

// Stored zeros give K^T A K the whole diagonal, and the full blocks that multigrid expects.
void fill_reduction(Mat k, const Layout& layout, const std::vector<ReductionEntry>& entries) {
  const PetscInt block = layout.block_size, size = layout.nodes.size() * block;
  const auto first = static_cast<PetscInt>(layout.nodes.first_global_index() * block);
  const auto global = static_cast<PetscInt>(layout.nodes.global_size() * block);
  std::vector<PetscInt> near(size, 1), far(size, 0);
  for (const auto& [row, term] : entries) {
    const bool is_near = term.unknown >= first && term.unknown < first + size;
    PetscInt& length = (is_near ? near : far)[row - first];
    length = std::min(length + block, is_near ? size : global - size);
  }
  PETSC_TRY(MatSetSizes(k, size, size, global, global));
  PETSC_TRY(MatSetBlockSizes(k, block, block));
  PETSC_TRY(MatSetType(k, MATAIJ));
  PETSC_TRY(MatSeqAIJSetPreallocation(k, 0, near.data()));
  PETSC_TRY(MatMPIAIJSetPreallocation(k, 0, near.data(), 0, far.data()));
  const ErrorTrap trap;
  for (PetscInt row = first; row < first + size; ++row) trap.check(MatSetValue(k, row, row, 1, ADD_VALUES));
  for (const auto& [row, term] : entries) {
    const auto master = static_cast<PetscInt>(term.unknown), start = master - master % block;
    for (PetscInt column = start; column < start + block; ++column) {
      trap.check(MatSetValue(k, row, column, column == master ? term.coefficient : 0, ADD_VALUES));
    }
  }
  trap.check(MatAssemblyBegin(k, MAT_FINAL_ASSEMBLY));
  trap.check(MatAssemblyEnd(k, MAT_FINAL_ASSEMBLY));
}

}  // namespace

Reduction::Reduction(const FunctionSpace& space, const Conditions& conditions)
    : conditions_(conditions),
      prescribed_(constrained_unknowns(space, conditions.dirichlet())),
      k_([](Mat* made) { return MatCreate(world().handle(), made); }),
      input_(vec_of(Function(space).dat())),
      output_(vec_like(input_)) {
  std::vector<TieGroup> groups = tie_groups_on_first_rank(space, conditions);
  world().fail_together([&] {
    if (world().rank() == 0) elimination_.emplace(std::move(groups), space.mesh().geometric_dimension());
  });
  distribute_rows(space);
}

std::shared_ptr<const Reduction> Reduction::of(const FunctionSpace& space, const Conditions& conditions) {
  return conditions.multi_point().empty() ? nullptr : std::make_shared<const Reduction>(space, conditions);
}

void Reduction::distribute_rows(const FunctionSpace& space) {
  const Layout& layout = space.layout();
  const std::int64_t first = layout.nodes.first_global_index() * layout.block_size;
  const std::vector<std::int64_t> starts = world().all_gather(first);
  std::span<const Elimination::Row> rows;
  if (elimination_) rows = elimination_->rows();
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return rows[k].dependent; });
  rows_by_rank_ = bucket<std::size_t>(starts.size(), [&](auto add) {
    for (const std::size_t k : order) add(std::ranges::upper_bound(starts, rows[k].dependent) - starts.begin() - 1, k);
  });

  AdjacencyList<ReductionEntry> outgoing;
  for (std::size_t rank = 0; rank < starts.size(); ++rank) {
    for (const std::size_t k : rows_by_rank_[rank]) {
      outgoing.values.push_back({rows[k].dependent, {rows[k].dependent, -1}});
      for (const TieTerm& master : rows[k].masters) outgoing.values.push_back({rows[k].dependent, master});
    }
    outgoing.end_row();
  }
  const std::vector<ReductionEntry> entries = world().exchange(outgoing).values;
  for (const auto& [row, term] : entries) {
    if (row == term.unknown) constrained_.push_back(static_cast<std::int32_t>(row - first));
  }
  fill_reduction(k_, layout, entries);
}

std::vector<double> Reduction::offsets(const Function& prescribed) const {
  std::vector<std::vector<double>> values;
  for (const DirichletBC& condition : conditions_.dirichlet()) {
    const auto known = prescribed.dat().read();
    std::vector<double> own(condition.unknowns().size());
    std::ranges::transform(condition.unknowns(), own.begin(), [&](std::int32_t i) { return known[i]; });
    values.push_back(joined_on_first_rank(std::move(own)));
  }
  for (const MultiPointConstraint& constraint : conditions_.multi_point()) {
    values.push_back(joined_on_first_rank(constraint.definition().values()));
  }
  AdjacencyList<double> outgoing{std::vector<double>(rows_by_rank_.values.size()), rows_by_rank_.offsets};
  world().fail_together([&] {
    if (!elimination_) return;
    const std::vector<double> by_row = elimination_->offsets(values);
    std::ranges::transform(rows_by_rank_.values, outgoing.values.begin(), [&](std::size_t k) { return by_row[k]; });
  });
  return world().exchange(outgoing).values;
}

// K's stored zeros must not meet values that do not count, which need not be finite.
void Reduction::expand(std::span<double> unknowns) const {
  for (const std::int32_t i : constrained_) unknowns[i] = 0;
  multiply_in_place(MatMult, unknowns);
}

void Reduction::reduce(std::span<double> residual) const {
  for (const std::int32_t i : prescribed_) residual[i] = 0;
  multiply_in_place(MatMultTranspose, residual);
}

void Reduction::multiply_in_place(PetscErrorCode (*multiply)(Mat, Vec, Vec), std::span<double> values) const {
  std::ranges::copy(values, VecView<double>(input_).begin());
  PETSC_TRY(multiply(k_, input_, output_));
  std::ranges::copy(VecView<const double>(output_), values.begin());
}

Handle<Mat> Reduction::reduced(Mat matrix) const {
  constexpr double fill = 1.1;
  return Handle<Mat>([&](Mat* made) { return MatPtAP(matrix, k_, MAT_INITIAL_MATRIX, fill, made); });
}

void Reduction::reduce_again(Mat matrix, Mat result) const {
  PETSC_TRY(MatPtAP(matrix, k_, MAT_REUSE_MATRIX, PETSC_DEFAULT, &result));
}

void Reduction::make_regular(const Handle<Mat>& reduced) const {
  {
    const VecView<double> ones(input_);
    std::ranges::fill(ones, 0.0);
    for (const std::int32_t i : constrained_) ones[i] = 1;
  }
  PETSC_TRY(MatDiagonalSet(reduced, input_, ADD_VALUES));
  mark_changed(reduced);
}

}  // namespace weft::solvers

#include <weft/solvers/methods/nested_matrix.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/field_split.hpp>
#include <weft/solvers/methods/fields.hpp>

#include <algorithm>

namespace weft::solvers {
namespace {

// A value of a field, as one of the whole space that is zero in the other fields.
Expr padded(const Expr& value, const FunctionSpace& field) {
  const Shape shape = field.whole().shape();
  std::vector<kernels::Node> entries(entry_count(shape), Expr(0).entries().front());
  std::ranges::copy(value.entries(), entries.begin() + field.first_component());
  return {shape, std::move(entries), value.scope()};
}

Form block_of(const Form& form, const FunctionSpace& row, const FunctionSpace& column) {
  const Form tested = replace(form, TestFunction(row.whole()), padded(TestFunction(row), row));
  return replace(tested, TrialFunction(column.whole()), padded(TrialFunction(column), column));
}

bool vanishes(const Form& form) {
  return std::ranges::all_of(form.integrals(), [](const Integral& part) { return part.integrand.arities() == 0; });
}

}  // namespace

NestedMatrix::NestedMatrix(const Form& form, const std::vector<DirichletBC>& conditions, const std::string& name)
    : space_(form.test_space()) {
  if (!space_.element().is_mixed()) fail("-mat_type nest needs a mixed space, not {}", to_string(space_.element()));
  const std::vector<FunctionSpace> fields = fields_of(space_);
  const Function free(space_);
  {
    const auto values = free.dat().write();
    std::ranges::fill(values, 1.0);
    for (const std::int32_t unknown : constrained_unknowns(space_, conditions)) values[unknown] = 0;
  }
  std::vector<Handle<IS>> sets;
  std::vector<Mat> mats(fields.size() * fields.size());
  for (std::size_t row = 0; row < fields.size(); ++row) {
    sets.push_back(index_set({fields[row]}, {space_}));
    free_.push_back(vec_of(free.dat(), fields[row].owned_unknowns()));
    for (std::size_t column = 0; column < fields.size(); ++column) {
      const Form part = block_of(form, fields[row], fields[column]);
      if (row != column && vanishes(part)) continue;
      blocks_.push_back({row, column, FormMatrix(part, {}, MatrixFormat::scalar_rows, name)});
      mats[row * fields.size() + column] = blocks_.back().values.matrix().storage().mat();
    }
  }
  const std::vector<IS> places(sets.begin(), sets.end());
  mat_.emplace([&](Mat* made) {
    return MatCreateNest(world().handle(), places.size(), places.data(), places.size(), places.data(), mats.data(),
                         made);
  });
}

void NestedMatrix::update() {
  for (Block& block : blocks_) {
    const int earlier = block.values.assemblies();
    block.values.update();
    if (block.values.assemblies() == earlier) continue;
    constrain(block);
    // Assembling the whole would mark every block as changed, and their preconditioners would be made again.
    mark_changed(*mat_);
  }
}

int NestedMatrix::assemblies() const {
  int count = 0;
  for (const Block& block : blocks_) count += block.values.assemblies();
  return count;
}

void NestedMatrix::constrain(const Block& block) const {
  Mat mat = block.values.matrix().storage().mat();
  PETSC_TRY(MatDiagonalScale(mat, free_[block.row], free_[block.column]));
  if (block.row != block.column) return;
  const Handle<Vec> constrained = vec_like(free_[block.row]);
  PETSC_TRY(VecSet(constrained, 1));
  PETSC_TRY(VecAXPY(constrained, -1, free_[block.row]));
  PETSC_TRY(MatDiagonalSet(mat, constrained, ADD_VALUES));
}

}  // namespace weft::solvers

#include <weft/solvers/methods/system_matrix.hpp>

#include <weft/base/fail.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/methods/defaults.hpp>

#include <utility>

namespace weft::solvers {
namespace {

// Other compositions ask for a whole row of blocks, which PETSc cannot form where fields are interleaved.
void choose_composition(Options& options, std::size_t fields) {
  if (fields > 2) options.set_default("pc_fieldsplit_type", "additive");
  const std::string type = options.value("pc_fieldsplit_type").value_or("multiplicative");
  if (type == "additive" || (fields <= 2 && (type == "multiplicative" || type == "schur"))) return;
  fail("with -mat_type nest, -pc_fieldsplit_type must be additive, or for two fields multiplicative or schur, not '{}'",
       type);
}

}  // namespace

const Handle<Mat>& SquareMatrix::mat() const {
  if (reduced_) return reduced_->mat();
  return whole_ ? whole_->storage().mat() : nested_->mat();
}

SystemMatrix::SystemMatrix(Form form, const std::vector<DirichletBC>& conditions,
                           const std::shared_ptr<const Reduction>& reduction, Options& options, const std::string& name)
    : form_(std::move(form)) {
  const bool nests = options.consume("mat_type") == "nest";
  if (reduction) {
    if (nests || matrix_format(options) != MatrixFormat::scalar_rows)
      fail("multi-point constraints need -mat_type aij");
    reduced_ =
        std::make_shared<ReducedMatrix>(FormMatrix(form_, conditions, MatrixFormat::scalar_rows, name), reduction);
  } else if (nests) {
    choose_composition(options, form_.test_space().element().fields.size());
    nested_ = std::make_shared<NestedMatrix>(form_, conditions, name);
  } else {
    whole_.emplace(form_, conditions, matrix_format(options), name);
  }
}

SquareMatrix SystemMatrix::matrix() const {
  if (reduced_) return SquareMatrix(reduced_);
  return nested_ ? SquareMatrix(nested_) : SquareMatrix(whole_->matrix());
}

void SystemMatrix::update() {
  if (reduced_) return reduced_->update();
  nested_ ? nested_->update() : whole_->update();
}

int SystemMatrix::assemblies() const {
  if (reduced_) return reduced_->assemblies();
  return nested_ ? nested_->assemblies() : whole_->assemblies();
}

}  // namespace weft::solvers

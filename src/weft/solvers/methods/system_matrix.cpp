#include <weft/solvers/methods/system_matrix.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/form_operators.hpp>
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
  if (unassembled_) return unassembled_->mat();
  if (reduced_) return reduced_->mat();
  return whole_ ? whole_->storage().mat() : nested_->mat();
}

std::optional<Evaluation> SquareMatrix::evaluation() const {
  return unassembled_ ? std::optional(unassembled_->evaluation()) : std::nullopt;
}

std::shared_ptr<const Reduction> SquareMatrix::reduction() const {
  if (unassembled_) return unassembled_->reduction();
  return reduced_ ? reduced_->reduction() : nullptr;
}

SystemMatrix::SystemMatrix(Form form, const std::vector<DirichletBC>& conditions,
                           const std::shared_ptr<const Reduction>& reduction, const std::string& type, Options& options,
                           const std::string& name, const std::optional<Function>& unknown)
    : form_(std::move(form)) {
  const bool nests = type == "nest";
  if (const auto evaluation = evaluation_for(type)) {
    if (unknown) {
      unknown_ = unknown;
      linearisation_point_.emplace(unknown->space(), unknown->name());
    }
    unassembled_ = std::make_shared<UnassembledMatrix>(
        unknown ? replace(form_, *unknown, *linearisation_point_) : form_, *evaluation,
        reduction ? reduction->constrained() : constrained_unknowns(form_.test_space(), conditions), reduction, name);
  } else if (reduction) {
    if (nests || matrix_format(type) != MatrixFormat::scalar_rows)
      fail("multi-point constraints need -mat_type aij, or one without entries such as matfree");
    reduced_ =
        std::make_shared<ReducedMatrix>(FormMatrix(form_, conditions, MatrixFormat::scalar_rows, name), reduction);
  } else if (nests) {
    choose_composition(options, form_.test_space().element().fields.size());
    nested_ = std::make_shared<NestedMatrix>(form_, conditions, name);
  } else {
    whole_.emplace(form_, conditions, matrix_format(type), name);
  }
}

SquareMatrix SystemMatrix::matrix() const {
  if (unassembled_) return SquareMatrix(unassembled_);
  if (reduced_) return SquareMatrix(reduced_);
  return nested_ ? SquareMatrix(nested_) : SquareMatrix(whole_->matrix(), form_);
}

void SystemMatrix::update() {
  if (unknown_ && unknown_version_ != unknown_->dat().version()) {
    linearisation_point_->assign(*unknown_);
    unknown_version_ = unknown_->dat().version();
  }
  if (unassembled_) return unassembled_->update();
  if (reduced_) return reduced_->update();
  nested_ ? nested_->update() : whole_->update();
}

int SystemMatrix::assemblies() const {
  if (unassembled_) return unassembled_->assemblies();
  if (reduced_) return reduced_->assemblies();
  return nested_ ? nested_->assemblies() : whole_->assemblies();
}

}  // namespace weft::solvers

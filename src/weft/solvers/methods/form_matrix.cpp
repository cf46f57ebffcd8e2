#include <weft/solvers/methods/form_matrix.hpp>

#include <weft/solvers/methods/non_finite.hpp>

#include <utility>

namespace weft::solvers {

FormMatrix::FormMatrix(Form form, std::vector<DirichletBC> conditions, MatrixFormat format, std::string name)
    : form_(std::move(form)), conditions_(std::move(conditions)), name_(std::move(name)), matrix_(form_, format) {}

void FormMatrix::update() {
  const std::uint64_t version = input_version(form_);
  if (version_ == version) return;
  assemble_matrix(form_, matrix_, conditions_);
  ++assemblies_;
  require_finite(matrix_, form_, name_);
  version_ = version;
}

}  // namespace weft::solvers

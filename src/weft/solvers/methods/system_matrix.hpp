#pragma once

#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/methods/form_matrix.hpp>
#include <weft/solvers/methods/nested_matrix.hpp>
#include <weft/solvers/methods/reduced_matrix.hpp>
#include <weft/solvers/methods/unassembled_matrix.hpp>

#include <memory>

namespace weft::solvers {

/// A square matrix as solvers see it: in one piece, nested, reduced by multi-point constraints, or unassembled. It is a
/// handle.
class SquareMatrix {
 public:
  SquareMatrix(const Matrix& whole, std::optional<Form> form = std::nullopt)
      : space_(whole.test_space()), form_(std::move(form)), whole_(whole) {}
  explicit SquareMatrix(const std::shared_ptr<const NestedMatrix>& nested) : space_(nested->space()), nested_(nested) {}
  explicit SquareMatrix(const std::shared_ptr<const ReducedMatrix>& reduced)
      : space_(reduced->space()), reduced_(reduced) {}
  explicit SquareMatrix(const std::shared_ptr<const UnassembledMatrix>& unassembled)
      : space_(unassembled->form().test_space()), form_(unassembled->form()), unassembled_(unassembled) {}

  const FunctionSpace& space() const { return space_; }
  const Handle<Mat>& mat() const;

  /// None if it is nested or reduced, or was assembled by the program.
  const std::optional<Form>& form() const { return form_; }

  /// None if it has entries.
  std::optional<Evaluation> evaluation() const;

  /// None if it is nested, reduced or unassembled.
  const std::optional<Matrix>& whole() const { return whole_; }

  /// None without multi-point constraints.
  std::shared_ptr<const Reduction> reduction() const;

 private:
  FunctionSpace space_;
  std::optional<Form> form_;
  std::optional<Matrix> whole_;
  std::shared_ptr<const NestedMatrix> nested_;
  std::shared_ptr<const ReducedMatrix> reduced_;
  std::shared_ptr<const UnassembledMatrix> unassembled_;
};

/// A solver's matrix of a form, stored as a value of -mat_type asks. It is used like a FormMatrix.
class SystemMatrix {
 public:
  /// The matrix stays as it is between updates, even if `unknown` moves meanwhile.
  SystemMatrix(Form form, const std::vector<DirichletBC>& conditions, const std::shared_ptr<const Reduction>& reduction,
               const std::string& type, Options& options, const std::string& name,
               const std::optional<Function>& unknown = std::nullopt);

  const Form& form() const { return form_; }
  SquareMatrix matrix() const;
  void update();
  int assemblies() const;

 private:
  Form form_;
  std::optional<FormMatrix> whole_;
  std::shared_ptr<NestedMatrix> nested_;
  std::shared_ptr<ReducedMatrix> reduced_;
  std::shared_ptr<UnassembledMatrix> unassembled_;
  std::optional<Function> unknown_, linearisation_point_;  // the second stands for the first in unassembled_
  std::optional<std::uint64_t> unknown_version_;
};

}  // namespace weft::solvers

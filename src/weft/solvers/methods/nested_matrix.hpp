#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/form_matrix.hpp>

#include <petscmat.h>

namespace weft::solvers {

/// The matrix of a form on a mixed space, as one matrix for each pair of fields that the form couples. It acts on
/// vectors of the whole space, and a field split uses its blocks with no copy. All calls are collective.
class NestedMatrix {
 public:
  /// Messages call it `name`.
  NestedMatrix(const Form& form, const std::vector<DirichletBC>& conditions, const std::string& name);

  const FunctionSpace& space() const { return space_; }
  const Handle<Mat>& mat() const { return *mat_; }

  /// Assembles those blocks in which something has changed.
  void update();

  /// How many blocks that has been so far.
  int assemblies() const;

 private:
  struct Block {
    std::size_t row, column;
    FormMatrix values;
  };

  void constrain(const Block& block) const;

  FunctionSpace space_;
  std::vector<Handle<Vec>> free_;  // for each field, ones at free unknowns and zeros at constrained ones
  std::vector<Block> blocks_;
  std::optional<Handle<Mat>> mat_;
};

}  // namespace weft::solvers

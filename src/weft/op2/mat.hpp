#pragma once

#include <weft/kernels/matrix_format.hpp>
#include <weft/op2/sparsity.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace weft::op2 {

using kernels::MatrixFormat;

/// The value arrays of a matrix that another library owns, laid out as Sparsity and MatrixFormat say.
class MatStorage {
 public:
  struct Values {
    std::span<double> diagonal, off_diagonal;
  };
  virtual ~MatStorage() = default;

  /// Bracket every write. Collective.
  virtual Values borrow() = 0;
  virtual void give_back() = 0;
};

/// Makes the storage of a Mat that is given none. The solvers set it when the program starts.
extern std::shared_ptr<MatStorage> (*make_mat_storage)(const Sparsity&, int row_dim, int column_dim);

/// A sparse matrix of dense blocks, into which loops add in place.
class Mat {
 public:
  /// Zeros, in a matrix of the solver library. Collective.
  explicit Mat(const Sparsity& sparsity, int row_dim = 1, int column_dim = 1, std::string name = "matrix");

  /// Over values that lie elsewhere.
  Mat(Sparsity sparsity, int row_dim, int column_dim, MatrixFormat format, std::shared_ptr<MatStorage> storage,
      std::string name = "matrix");

  const Sparsity& sparsity() const;
  int row_dim() const;
  int column_dim() const;
  MatrixFormat format() const;
  const std::string& name() const;
  MatStorage& storage() const;

  /// Collective.
  void zero() const;

  /// Runs loops that add to the matrix, borrowing its values and exchanging its ghost rows once for all. Collective.
  void add(const std::function<void()>& loops) const;

  /// The same, starting from zero.
  void refill(const std::function<void()>& loops) const;

  class State;
  State& state() const { return *state_; }

  bool operator==(const Mat&) const = default;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace weft::op2

#pragma once

#include <weft/gpu/device.hpp>
#include <weft/op2/mat.hpp>
#include <weft/op2/sparsity_state.hpp>

#include <vector>

namespace weft::op2 {

class Mat::State {
 public:
  State(Sparsity sparsity, int row_dim, int column_dim, MatrixFormat format, std::shared_ptr<MatStorage> storage,
        std::string name);

  /// Where loops add to each row of blocks, owned or ghost. The entries are valid during change().
  double** row_starts() {
    has_only_zeros_ = false;
    return row_starts_.data();
  }

  /// Where loops on a device add during change(): the diagonal part, and then the staged rows.
  const gpu::Memory& values_on(gpu::Device& device);

  MatStorage& storage() const { return *storage_; }

  /// Borrows the values round some loops, and then carries staged rows to their places. Calls may nest. Collective.
  void change(bool from_zero, const std::function<void()>& loops);

  const Sparsity sparsity;
  const int row_dim, column_dim;
  const MatrixFormat format;
  const std::string name;

 private:
  int block_size() const { return row_dim * column_dim; }
  void borrow();
  void add_device_values();
  void add_staged_rows();
  void add_row(const double* source, const Sparsity::State::Contribution& contribution, const std::int32_t* places);

  std::shared_ptr<MatStorage> storage_;
  MatStorage::Values values_;
  bool borrowed_ = false;
  std::vector<double*> row_starts_;
  std::vector<double> staged_;
  std::optional<gpu::Memory> device_values_;
  bool device_has_values_ = false, has_only_zeros_ = false;  // the second of the values on the host
};

}  // namespace weft::op2

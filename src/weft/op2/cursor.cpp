#include <weft/op2/cursor.hpp>

#include <weft/op2/sparsity_state.hpp>

#include <algorithm>

namespace weft::op2 {

MatrixCursor::MatrixCursor(const Arg& arg, void* row_starts)
    : arg_(arg),
      row_starts_(static_cast<double* const*>(row_starts)),
      offsets_(arg.matrix->sparsity().state().offsets({*arg.map, *arg.columns})),
      values_(arg.size()),
      rows_(arg.reach() * arg.matrix->row_dim()) {
  for (std::size_t row = 0; row < rows_.size(); ++row) rows_[row] = &values_[row * (values_.size() / rows_.size())];
}

double** MatrixCursor::enter(std::ptrdiff_t) {
  std::ranges::fill(values_, 0);
  return rows_.data();
}

void MatrixCursor::leave(std::ptrdiff_t element) const {
  const Mat& matrix = *arg_.matrix;
  const LocalPattern& pattern = matrix.sparsity().state().local;
  const int row_dim = matrix.row_dim(), column_dim = matrix.column_dim(), columns = arg_.columns->arity();
  const bool by_blocks = matrix.format() == MatrixFormat::blocks;
  const auto add = [&]<class Offset>(const Offset* offsets) {
    offsets += element * arg_.reach() * columns;
    const double* value = values_.data();
    for (const std::int32_t row : arg_.map->row(static_cast<std::int32_t>(element))) {
      for (std::ptrdiff_t a = 0; a < row_dim; ++a) {
        double* line = row_starts_[row] + (by_blocks ? a : a * column_dim * pattern.row_lengths[row]);
        for (const std::ptrdiff_t block : std::span(offsets, columns)) {
          for (int b = 0; b < column_dim; ++b) line[(block * column_dim + b) * (by_blocks ? row_dim : 1)] += *value++;
        }
      }
      offsets += columns;
    }
  };
  if (pattern.offset_bytes == 1) return add(offsets_.data<std::uint8_t>());
  pattern.offset_bytes == 2 ? add(offsets_.data<std::uint16_t>()) : add(offsets_.data<std::int32_t>());
}

}  // namespace weft::op2

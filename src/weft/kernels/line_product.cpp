#include <weft/kernels/line_product.hpp>

#include <cmath>

namespace weft::kernels {
namespace {

std::int64_t nonzeros(const std::vector<double>& values) {
  return std::ssize(values) - std::ranges::count(values, 0.0);
}

int parity_of(const std::vector<double>& values, int rows, int columns) {
  if (rows < 3 || columns < 3 || 2 * nonzeros(values) <= std::ssize(values)) return 0;
  const double tolerance = 1e-14 * std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
  for (const int sign : {1, -1}) {
    const auto mirrors = [&](double a, double b) { return std::abs(a - sign * b) <= tolerance; };
    if (std::equal(values.begin(), values.end(), values.rbegin(), mirrors)) return sign;
  }
  return 0;
}

}  // namespace

LineProduct::LineProduct(const Node& contraction)
    : input(contraction.summed_index()), others(contraction.free_indices()) {
  for (std::size_t k = 0; k + 1 < contraction->offset.terms.size(); ++k)
    outputs.push_back(contraction->offset.terms[k].index);
  rows = static_cast<int>(volume(outputs));
  std::erase_if(others, [&](Index index) { return contains(outputs, index); });
  const int columns = input.extent(), size = rows * columns;
  for (int k = 0; k < std::ssize(contraction->operands); ++k) {
    std::vector<double> values(size, 1);
    if (contraction->table) std::copy_n(&contraction->table->values[std::size_t{1} * k * size], size, values.begin());
    const int parity = parity_of(values, rows, columns);
    matrices.push_back({std::move(values), columns, parity});
  }
}

std::int64_t LineProduct::flops() const {
  std::int64_t count = -rows;  // the first term of each row is added to nothing
  for (const Matrix& matrix : matrices) {
    const std::int64_t units = std::ranges::count_if(matrix.values, [](double x) { return std::abs(x) == 1; });
    count += matrix.parity != 0 ? nonzeros(matrix.values) + matrix.columns : 2 * nonzeros(matrix.values) - units;
  }
  return std::max<std::int64_t>(count, 0);
}

}  // namespace weft::kernels

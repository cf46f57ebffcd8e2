#include <weft/kernels/emit/lines.hpp>

#include <cmath>

namespace weft::kernels {
namespace {

constexpr int max_written_entries = 400;
constexpr int sums_in_registers = 12;  // enough to keep two multiply-add units busy, and few enough for AVX2

// A linear combination as C text.
class Combination {
 public:
  void add(double factor, const std::string& value) {
    if (factor == 0) return;
    text_ += factor < 0 ? " - " : text_.empty() ? "" : " + ";
    text_ +=
        std::abs(factor) == 1 ? value : fmt::format("{} * {}", c_literal(std::abs(factor), ScalarType::float64), value);
  }
  bool empty() const { return text_.empty(); }
  std::string text(const std::string& type) const {
    return !empty() ? text_ : type == "double" ? "0.0" : "(" + type + "){0}";
  }

 private:
  std::string text_;
};

class WrittenProduct {
 public:
  WrittenProduct(Code& code, Frame& frame, const LineProduct& product, const LineNames& names)
      : code_(code),
        frame_(frame),
        names_(names),
        rows_(product.rows),
        plain_(rows_),
        common_(rows_),
        opposite_(rows_) {
    for (int k = 0; const LineProduct::Matrix& matrix : product.matrices) {
      std::vector<std::string> values(matrix.columns);
      for (int column = 0; column < matrix.columns; ++column) values[column] = variable(names.operand(k, column));
      matrix.parity == 0 ? add_plainly(matrix, values) : add_by_halves(matrix, values);
      ++k;
    }
  }

  void finish() {
    for (int row = 0, mirror = rows_ - 1; row <= mirror; ++row, --mirror) {
      for (const auto& [part, sign] : {std::pair(&common_[row], 1), std::pair(&opposite_[row], -1)}) {
        if (part->empty() || (row == mirror && sign < 0)) continue;
        const std::string value = variable(part->text(names_.type));
        plain_[row].add(1, value);
        if (row != mirror) plain_[mirror].add(sign, value);
      }
    }
    for (int row = 0; row < rows_; ++row) code_.line("{} = {};", names_.result(row), plain_[row].text(names_.type));
  }

 private:
  std::string variable(const std::string& value) {
    std::string name = frame_.new_name();
    code_.line("const {} {} = {};", names_.type, name, value);
    return name;
  }

  void add_plainly(const LineProduct::Matrix& matrix, const std::vector<std::string>& values) {
    for (int row = 0; row < rows_; ++row) {
      for (int column = 0; column < matrix.columns; ++column) plain_[row].add(matrix(row, column), values[column]);
    }
  }

  void add_by_halves(const LineProduct::Matrix& matrix, const std::vector<std::string>& values) {
    auto &of_even = matrix.parity > 0 ? common_ : opposite_, &of_odd = matrix.parity > 0 ? opposite_ : common_;
    for (int column = 0, mirror = matrix.columns - 1; column <= mirror; ++column, --mirror) {
      const std::string even = column == mirror ? values[column] : variable(values[column] + " + " + values[mirror]);
      const std::string odd = column == mirror ? "" : variable(values[column] + " - " + values[mirror]);
      for (int row = 0; 2 * row < rows_; ++row) {
        of_even[row].add((matrix(row, column) + matrix(row, mirror)) / 2, even);
        of_odd[row].add((matrix(row, column) - matrix(row, mirror)) / 2, odd);
      }
    }
  }

  Code& code_;
  Frame& frame_;
  const LineNames& names_;
  int rows_;
  std::vector<Combination> plain_;
  std::vector<Combination> common_, opposite_;  // what a row shares with its mirror image, and what that subtracts
};

void emit_tile(Code& code, Frame& frame, const LineProduct& product, const LineNames& names, int first, int count) {
  std::vector<double> entries;  // in the order of their use
  for (int column = 0; column < product.input.extent(); ++column) {
    for (const LineProduct::Matrix& matrix : product.matrices) {
      for (int row = first; row < first + count; ++row) entries.push_back(matrix(row, column));
    }
  }
  const int pitch = count * static_cast<int>(product.matrices.size());
  int next = frame.table_start(Table(std::move(entries)));
  code.open("");
  for (int row = 0; row < count; ++row) code.line("{} sum{} = {{0}};", names.type, row);
  code.open("for ({2} {0} = 0; {0} < {1}; ++{0})", names.variable, product.input.extent(), frame.index_type());
  for (int k = 0; k < std::ssize(product.matrices); ++k) {
    for (int row = 0; row < count; ++row)
      code.line("sum{} += T[{} + {} * {}] * {};", row, next++, pitch, names.variable, names.operand(k, std::nullopt));
  }
  code.close();
  for (int row = 0; row < count; ++row) code.line("{} = sum{};", names.result(first + row), row);
  code.close();
}

}  // namespace

void emit_line_product(Code& code, Frame& frame, const LineProduct& product, const LineNames& names) {
  const int columns = product.input.extent();
  if (std::ssize(product.matrices) * product.rows * columns <= max_written_entries && columns <= 2 * sums_in_registers)
    return WrittenProduct(code, frame, product, names).finish();
  for (int first = 0, tiles = (product.rows - 1) / sums_in_registers + 1; tiles > 0; --tiles) {
    const int count = (product.rows - first) / tiles;
    emit_tile(code, frame, product, names, first, count);
    first += count;
  }
}

}  // namespace weft::kernels

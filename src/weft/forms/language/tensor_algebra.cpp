#include <weft/forms/language/tensor_algebra.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/entrywise.hpp>
#include <weft/forms/language/maths.hpp>
#include <weft/kernels/algebra.hpp>

namespace weft {
namespace {

using kernels::Node;

// Determinants are expanded by minors, whose number grows as a factorial.
constexpr int max_inverted_size = 6;

int square_size(std::string_view operation, const Expr& a) {
  if (a.rank() != 2 || a.shape()[0] != a.shape()[1]) {
    fail("{} needs a square matrix, but got an expression of shape {}", operation, to_string(a.shape()));
  }
  return a.shape()[0];
}

template <class Entry>
Expr matrix_of(int rows, int columns, const Scope& scope, const Entry& entry) {
  std::vector<Node> entries;
  for (int k = 0, count = entry_count({rows, columns}); k < count; ++k)
    entries.push_back(entry(k / columns, k % columns));
  return {{rows, columns}, std::move(entries), scope};
}

// Contracts the last `count` indices of `a` with the first `count` of `b`.
Expr contracted(const Expr& a, const Expr& b, int count) {
  Shape shape(a.shape().begin(), a.shape().end() - count);
  const int rows = entry_count(shape), terms = entry_count(a.shape()) / rows, columns = entry_count(b.shape()) / terms;
  shape.insert(shape.end(), b.shape().begin() + count, b.shape().end());
  const Expr product = matrix_of(rows, columns, merged(a.scope(), b.scope()), [&](int i, int j) {
    Node total = kernels::literal(0);
    for (int k = 0; k < terms; ++k) total += a.entries()[i * terms + k] * b.entries()[k * columns + j];
    return total;
  });
  return {shape, product.entries(), product.scope()};
}

Node determinant(const std::vector<Node>& entries, int size);

Node cofactor(const std::vector<Node>& entries, int size, int row, int column) {
  std::vector<Node> minor;
  for (int k = 0; k < size * size; ++k) {
    if (k / size != row && k % size != column) minor.push_back(entries[k]);
  }
  return (row + column) % 2 == 0 ? determinant(minor, size - 1) : -determinant(minor, size - 1);
}

Node determinant(const std::vector<Node>& entries, int size) {
  if (size > max_inverted_size) fail("det, cofac and inv take matrices of at most {0} x {0}", max_inverted_size);
  Node total = kernels::literal(size == 0 ? 1 : 0);
  for (int column = 0; column < size; ++column) total += entries[column] * cofactor(entries, size, 0, column);
  return total;
}

}  // namespace

Expr as_tensor(const std::vector<Expr>& slices) {
  if (slices.empty()) fail("a vector or tensor needs at least one entry");
  Shape shape = slices[0].shape();
  shape.insert(shape.begin(), static_cast<int>(slices.size()));
  std::vector<Node> entries;
  Scope scope;
  for (const Expr& slice : slices) {
    require_same_shape("stacking rows", slices[0], slice);
    entries.insert(entries.end(), slice.entries().begin(), slice.entries().end());
    scope = merged(scope, slice.scope());
  }
  return {std::move(shape), std::move(entries), std::move(scope)};
}

Expr as_vector(const std::vector<Expr>& components) {
  for (const Expr& component : components) require_scalar("each entry of as_vector or as_matrix", component);
  return as_tensor(components);
}

Expr as_matrix(const std::vector<std::vector<Expr>>& rows) {
  std::vector<Expr> vectors(rows.size());
  std::ranges::transform(rows, vectors.begin(), as_vector);
  return as_tensor(vectors);
}

Expr Identity(int size) {
  return matrix_of(size, size, {}, [](int i, int j) { return kernels::literal(i == j ? 1 : 0); });
}

Expr inner(const Expr& a, const Expr& b) {
  require_same_shape("inner", a, b);
  return contracted(a, b, a.rank());
}

Expr dot(const Expr& a, const Expr& b) {
  if (a.rank() == 0 && b.rank() == 0) return a * b;
  if (a.rank() == 0 || b.rank() == 0 || a.shape().back() != b.shape().front()) {
    fail("dot cannot contract the shapes {} and {}", to_string(a.shape()), to_string(b.shape()));
  }
  return contracted(a, b, 1);
}

Expr outer(const Expr& a, const Expr& b) { return contracted(a, b, 0); }

Expr cross(const Expr& a, const Expr& b) {
  if (a.shape() != Shape{3} || b.shape() != Shape{3}) {
    fail("cross needs the shapes (3) and (3), but got {} and {}", to_string(a.shape()), to_string(b.shape()));
  }
  return as_vector({a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]});
}

Expr perp(const Expr& vector) {
  if (vector.shape() != Shape{2}) fail("perp needs the shape (2), but got {}", to_string(vector.shape()));
  return as_vector({-vector[1], vector[0]});
}

Expr magnitude(const Expr& a) {
  const Expr square = inner(a, a);
  return conditional(eq(square, 0), 0, sqrt(square));
}

Expr transpose(const Expr& matrix) {
  if (matrix.rank() != 2)
    fail("transpose needs a matrix, but got an expression of shape {}", to_string(matrix.shape()));
  const int rows = matrix.shape()[0], columns = matrix.shape()[1];
  return matrix_of(columns, rows, matrix.scope(), [&](int i, int j) { return matrix.entries()[j * columns + i]; });
}

Expr tr(const Expr& matrix) { return inner(matrix, Identity(square_size("tr", matrix))); }

Expr sym(const Expr& matrix) {
  const int size = square_size("sym", matrix);
  const auto at = [&](int i, int j) { return matrix.entries()[i * size + j]; };
  return matrix_of(size, size, matrix.scope(), [&](int i, int j) {
    return i == j ? at(i, i)
                  : kernels::literal(0.5) * (at(std::min(i, j), std::max(i, j)) + at(std::max(i, j), std::min(i, j)));
  });
}

Expr skew(const Expr& matrix) {
  square_size("skew", matrix);
  return 0.5 * (matrix - transpose(matrix));
}

Expr dev(const Expr& matrix) {
  const int size = square_size("dev", matrix);
  return matrix - tr(matrix) / size * Identity(size);
}

Expr det(const Expr& matrix) {
  if (matrix.rank() == 0) return matrix;
  return {{}, {determinant(matrix.entries(), square_size("det", matrix))}, matrix.scope()};
}

Expr cofac(const Expr& matrix) {
  const int size = square_size("cofac", matrix);
  return matrix_of(size, size, matrix.scope(), [&](int i, int j) { return cofactor(matrix.entries(), size, i, j); });
}

Expr inv(const Expr& matrix) {
  if (matrix.rank() == 0) return 1 / matrix;
  square_size("inv", matrix);
  return transpose(cofac(matrix)) * (1 / det(matrix));
}

}  // namespace weft

#pragma once

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/kernel.hpp>

#include <cmath>
#include <random>
#include <vector>

namespace weft::kernels {

inline bool is_binary(Op op) {
  return op <= Op::divide || op == Op::power || op == Op::atan2 || op == Op::min || op == Op::max;
}

/// Kernels shaped like those of forms: two blocks of sums over points, with tables of low rank, zeros and repeats,
/// shared and transposed terms, and coefficients that range from constants to nested functions.
class RandomKernel {
 public:
  explicit RandomKernel(unsigned seed) : random_(seed), arity_(static_cast<int>(seed % 3)) {
    for (int k = 0; k < 4; ++k) bases_.push_back(basis_values());
  }

  int slice() const { return 1; }

  Kernel kernel() {
    Node first = literal(0), second = literal(0);
    for (int terms = 1 + pick(3); terms > 0; --terms) {
      const Node c = coefficient(pick(4)) * weights_, guard = pointwise(Op::less, {coefficient(1), coefficient(0)});
      const int a = pick(4), b = pick(4), kind = pick(5);
      const auto term = [&](int test, int trial) {
        const Node v = arity_ > 0 ? basis(test, i_) : literal(1), u = arity_ > 1 ? basis(trial, j_) : literal(1);
        if (kind == 0) return select(guard, c * v, -v) * u;
        return kind == 1 ? (u - u * c) * v / (literal(2) + c * c) : u * c * v;
      };
      first += term(a, b);
      second += term(b, a);
    }
    if (pick(3) == 0) second = second * coefficient(1);
    const std::vector<Index> axes = arity_ == 0 ? Indices{} : arity_ == 1 ? Indices{i_} : Indices{i_, j_};
    size_ = static_cast<int>(volume(axes));
    return {
        {{Access::inc, 2 * size_},
         {Access::read, 2 * i_.extent()},
         {Access::read, 2},
         {Access::read, 1, ScalarType::int32}},
        {{0, Offset::row_major(axes), sum(q_, first)}, {0, {size_, Offset::row_major(axes).terms}, sum(q_, second)}}};
  }

  /// New values for the parameters of kernel().
  std::vector<std::vector<double>> arguments() {
    return {numbers(2 * size_), numbers(2 * i_.extent()), numbers(2), {static_cast<double>(slice())}};
  }

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }

  std::vector<double> numbers(int count) {
    std::vector<double> values(count);
    for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random_);
    return values;
  }

  // Polynomials of degree 0 to 2 in the point's position, some of them zero.
  std::vector<double> basis_values() {
    const int degree = pick(3);
    std::vector<double> values(static_cast<std::size_t>(q_.extent()) * i_.extent());
    for (int function = 0; function < i_.extent(); ++function) {
      if (pick(4) == 0) continue;
      for (const double factor : numbers(degree + 1)) {
        for (int q = 0; q < q_.extent(); ++q) {
          double& value = values[q * i_.extent() + function];
          value = value * std::cos(1.0 + q) + factor;
        }
      }
    }
    return values;
  }

  Node basis(int which, Index function) const { return table(bases_[which], {q_, function}); }

  Node coefficient(int depth) {
    if (depth == 0) {
      switch (pick(6)) {
        case 0:
          return literal(0.5 * (pick(5) - 2));
        case 1:
          return load(2, {pick(2)});
        case 2:
          return load(1, {pick(2 * i_.extent())});
        case 3:
          return sliced_table(numbers(2 * q_.extent()), {q_}, load(3, {}, ScalarType::int32));
        default:
          const Node values = basis(pick(4), k_);
          return sum(k_, values * load(1, {pick(2), {{k_, 2}}}));
      }
    }
    const Node a = coefficient(depth - 1), b = coefficient(pick(depth));
    if (pick(3) > 0) return pointwise(std::array{Op::add, Op::subtract, Op::multiply}[pick(3)], {a, b});
    const auto op = static_cast<Op>(static_cast<int>(Op::divide) +
                                    pick(static_cast<int>(Op::max) - static_cast<int>(Op::divide) + 1));
    const auto tamed = [](const Node& x) {
      return literal(0.5) + literal(0.4) * pointwise(Op::sin, {x});
    };  // in every domain
    return is_binary(op) ? pointwise(op, {tamed(a), tamed(b)}) : pointwise(op, {tamed(a)});
  }

  std::mt19937 random_;
  int arity_, size_ = 0;
  Index q_{1 + pick(24)}, i_{1 + pick(12)}, j_{i_.extent()}, k_{i_.extent()};
  Node weights_ = table(numbers(q_.extent()), {q_});
  std::vector<std::vector<double>> bases_;
};

}  // namespace weft::kernels

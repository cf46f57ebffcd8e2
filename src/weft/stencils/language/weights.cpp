#include <weft/stencils/language/weights.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace weft::stencils {
namespace {

/// An integer of any size. Its digits, the lowest first, all have its sign.
class LongInteger {
 public:
  LongInteger(std::int64_t value = 0) : digits_{value} {}

  /// Becomes `factor` times itself, plus `term`.
  void multiply_add(std::int64_t factor, const LongInteger& term = {}) {
    digits_.resize(std::max(digits_.size(), term.digits_.size()) + 1);
    for (std::int64_t& digit : digits_) digit *= factor;
    for (std::size_t k = 0; k < term.digits_.size(); ++k) digits_[k] += term.digits_[k];
    for (std::size_t k = 0; k + 1 < digits_.size(); ++k) carry(k, digits_[k] / base);
    trim();
    const int sign = digits_.back() < 0 ? -1 : 1;
    for (std::size_t k = 0; k + 1 < digits_.size(); ++k) {
      if (digits_[k] * sign < 0) carry(k, -sign);
    }
    trim();
  }

  /// Divides, unless that leaves a remainder.
  bool divide(std::int64_t divisor) {
    std::vector<std::int64_t> quotient = digits_;
    std::int64_t remainder = 0;
    for (auto digit = quotient.rbegin(); digit != quotient.rend(); ++digit) {
      remainder = remainder * base + *digit;
      *digit = remainder / divisor;
      remainder %= divisor;
    }
    if (remainder != 0) return false;
    digits_ = std::move(quotient);
    trim();
    return true;
  }

  long double value() const {
    long double sum = 0;
    for (auto digit = digits_.rbegin(); digit != digits_.rend(); ++digit) sum = sum * base + *digit;
    return sum;
  }

 private:
  static constexpr std::int64_t base = std::int64_t{1} << 32;

  void carry(std::size_t from, std::int64_t amount) {
    digits_[from] -= amount * base;
    digits_[from + 1] += amount;
  }
  void trim() {
    while (digits_.size() > 1 && digits_.back() == 0) digits_.pop_back();
  }

  std::vector<std::int64_t> digits_;
};

double rounded_fraction(LongInteger numerator, const std::vector<int>& divisors) {
  LongInteger denominator = 1;
  for (const int divisor : divisors) {
    if (divisor < 0) numerator.multiply_add(-1);
    for (int rest = std::abs(divisor), prime = 2; rest > 1; ++prime) {
      for (; rest % prime == 0; rest /= prime) {
        if (!numerator.divide(prime)) denominator.multiply_add(prime);
      }
    }
  }
  const long double above = numerator.value(), below = denominator.value();
  const bool are_doubles = std::max(std::abs(above), below) < 0x1p53L;
  return are_doubles ? static_cast<double>(above) / static_cast<double>(below) : static_cast<double>(above / below);
}

}  // namespace

std::vector<double> difference_weights(int order, const std::vector<int>& half_cells) {
  std::vector<double> weights;
  weights.reserve(half_cells.size());
  for (const int point : half_cells) {
    // The lowest coefficients of the polynomial that vanishes at the other points, and the factors of its value here.
    std::vector<LongInteger> coefficients(order + 1);
    coefficients[0] = 1;
    std::vector<int> divisors;
    for (const int other : half_cells) {
      if (other == point) continue;
      for (int k = order; k >= 0; --k) coefficients[k].multiply_add(-other, k > 0 ? coefficients[k - 1] : 0);
      divisors.push_back(point - other);
    }
    for (int k = 1; k <= order; ++k) coefficients[order].multiply_add(2 * k);
    weights.push_back(rounded_fraction(coefficients[order], divisors));
  }
  return weights;
}

}  // namespace weft::stencils

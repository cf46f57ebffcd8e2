#include <weft/kernels/operation.hpp>

#include <weft/base/fail.hpp>

#include <array>
#include <cmath>

namespace weft::kernels {
namespace {

using Operands = std::span<const double>;

struct Meaning {
  const char* spelling;
  double (*apply)(Operands);
};

constexpr double truth(bool value) { return value ? 1 : 0; }

// In the order of Op, from Op::add on.
constexpr std::array meanings{
    Meaning{"+", [](Operands x) { return x[0] + x[1]; }},
    Meaning{"-", [](Operands x) { return x[0] - x[1]; }},
    Meaning{"*", [](Operands x) { return x[0] * x[1]; }},
    Meaning{"/", [](Operands x) { return x[0] / x[1]; }},
    Meaning{"-", [](Operands x) { return -x[0]; }},
    Meaning{"pow", [](Operands x) { return std::pow(x[0], x[1]); }},
    Meaning{"sqrt", [](Operands x) { return std::sqrt(x[0]); }},
    Meaning{"exp", [](Operands x) { return std::exp(x[0]); }},
    Meaning{"log", [](Operands x) { return std::log(x[0]); }},
    Meaning{"sin", [](Operands x) { return std::sin(x[0]); }},
    Meaning{"cos", [](Operands x) { return std::cos(x[0]); }},
    Meaning{"tan", [](Operands x) { return std::tan(x[0]); }},
    Meaning{"asin", [](Operands x) { return std::asin(x[0]); }},
    Meaning{"acos", [](Operands x) { return std::acos(x[0]); }},
    Meaning{"atan", [](Operands x) { return std::atan(x[0]); }},
    Meaning{"atan2", [](Operands x) { return std::atan2(x[0], x[1]); }},
    Meaning{"sinh", [](Operands x) { return std::sinh(x[0]); }},
    Meaning{"cosh", [](Operands x) { return std::cosh(x[0]); }},
    Meaning{"tanh", [](Operands x) { return std::tanh(x[0]); }},
    Meaning{"cbrt", [](Operands x) { return std::cbrt(x[0]); }},
    Meaning{"log2", [](Operands x) { return std::log2(x[0]); }},
    Meaning{"log10", [](Operands x) { return std::log10(x[0]); }},
    Meaning{"log1p", [](Operands x) { return std::log1p(x[0]); }},
    Meaning{"expm1", [](Operands x) { return std::expm1(x[0]); }},
    Meaning{"floor", [](Operands x) { return std::floor(x[0]); }},
    Meaning{"erf", [](Operands x) { return std::erf(x[0]); }},
    Meaning{"fabs", [](Operands x) { return std::abs(x[0]); }},
    // Unlike fmin and fmax, these pass a NaN on.
    Meaning{"min", [](Operands x) { return x[0] < x[1] || std::isnan(x[0]) ? x[0] : x[1]; }},
    Meaning{"max", [](Operands x) { return x[0] > x[1] || std::isnan(x[0]) ? x[0] : x[1]; }},
    Meaning{"", [](Operands x) { return x[0]; }},
    Meaning{"<", [](Operands x) { return truth(x[0] < x[1]); }},
    Meaning{"<=", [](Operands x) { return truth(x[0] <= x[1]); }},
    Meaning{"==", [](Operands x) { return truth(x[0] == x[1]); }},
    Meaning{"!=", [](Operands x) { return truth(x[0] != x[1]); }},
    Meaning{"&", [](Operands x) { return truth(x[0] != 0 && x[1] != 0); }},
    Meaning{"|", [](Operands x) { return truth(x[0] != 0 || x[1] != 0); }},
    Meaning{"!", [](Operands x) { return truth(x[0] == 0); }},
    Meaning{"select", [](Operands x) { return x[0] != 0 ? x[1] : x[2]; }},
};
static_assert(meanings.size() == static_cast<int>(Op::select) - static_cast<int>(Op::add) + 1);

const Meaning& meaning(Op op) {
  invariant(is_pointwise(op), "the operation is pointwise");
  return meanings[static_cast<int>(op) - static_cast<int>(Op::add)];
}

}  // namespace

const char* spelling(Op op) { return meaning(op).spelling; }

double evaluate(Op op, std::span<const double> operands) { return meaning(op).apply(operands); }

}  // namespace weft::kernels

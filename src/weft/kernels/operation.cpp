#include <weft/kernels/operation.hpp>

#include <weft/base/fail.hpp>

#include <array>
#include <cmath>

namespace weft::kernels {
namespace {

using Values = std::span<const double>;

struct Meaning {
  const char* spelling;
  double (*apply)(Values);
};

constexpr double truth(bool value) { return value ? 1 : 0; }

// In the order of Op, from Op::add on.
constexpr std::array meanings{
    Meaning{"+", [](Values x) { return x[0] + x[1]; }},
    Meaning{"-", [](Values x) { return x[0] - x[1]; }},
    Meaning{"*", [](Values x) { return x[0] * x[1]; }},
    Meaning{"/", [](Values x) { return x[0] / x[1]; }},
    Meaning{"-", [](Values x) { return -x[0]; }},
    Meaning{"pow", [](Values x) { return std::pow(x[0], x[1]); }},
    Meaning{"sqrt", [](Values x) { return std::sqrt(x[0]); }},
    Meaning{"exp", [](Values x) { return std::exp(x[0]); }},
    Meaning{"log", [](Values x) { return std::log(x[0]); }},
    Meaning{"sin", [](Values x) { return std::sin(x[0]); }},
    Meaning{"cos", [](Values x) { return std::cos(x[0]); }},
    Meaning{"tan", [](Values x) { return std::tan(x[0]); }},
    Meaning{"asin", [](Values x) { return std::asin(x[0]); }},
    Meaning{"acos", [](Values x) { return std::acos(x[0]); }},
    Meaning{"atan", [](Values x) { return std::atan(x[0]); }},
    Meaning{"atan2", [](Values x) { return std::atan2(x[0], x[1]); }},
    Meaning{"sinh", [](Values x) { return std::sinh(x[0]); }},
    Meaning{"cosh", [](Values x) { return std::cosh(x[0]); }},
    Meaning{"tanh", [](Values x) { return std::tanh(x[0]); }},
    Meaning{"erf", [](Values x) { return std::erf(x[0]); }},
    Meaning{"fabs", [](Values x) { return std::abs(x[0]); }},
    // Unlike fmin and fmax, these pass a NaN on.
    Meaning{"min", [](Values x) { return x[0] < x[1] || std::isnan(x[0]) ? x[0] : x[1]; }},
    Meaning{"max", [](Values x) { return x[0] > x[1] || std::isnan(x[0]) ? x[0] : x[1]; }},
    Meaning{"<", [](Values x) { return truth(x[0] < x[1]); }},
    Meaning{"<=", [](Values x) { return truth(x[0] <= x[1]); }},
    Meaning{"==", [](Values x) { return truth(x[0] == x[1]); }},
    Meaning{"!=", [](Values x) { return truth(x[0] != x[1]); }},
    Meaning{"&", [](Values x) { return truth(x[0] != 0 && x[1] != 0); }},
    Meaning{"|", [](Values x) { return truth(x[0] != 0 || x[1] != 0); }},
    Meaning{"!", [](Values x) { return truth(x[0] == 0); }},
    Meaning{"select", [](Values x) { return x[0] != 0 ? x[1] : x[2]; }},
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

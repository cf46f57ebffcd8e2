#pragma once

#include <weft/base/cache.hpp>
#include <weft/forms/language/expr.hpp>
#include <weft/forms/language/measure.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace weft {

struct Integral {
  kernels::Node integrand;
  Measure measure;
  /// A derivative needs no finer rule than what it derives from, however much higher its degree is estimated.
  std::optional<int> sufficient_degree;
};

/// A sum of integrals. Immutable; it sees the current values of its Functions and Constants when it is assembled.
class Form {
 public:
  Form() : Form({}, {}) {}
  Form(const std::vector<Integral>& integrals, Scope scope);

  /// 0 for a functional, 1 for a linear form and 2 for a bilinear one. Throws if the terms disagree.
  int arity() const;

  /// These throw if the form has none.
  const Mesh& mesh() const;
  const FunctionSpace& test_space() const;
  const FunctionSpace& trial_space() const;

  /// No two have the same measure, unless Quadrature elements tie them to different rules.
  const std::vector<Integral>& integrals() const { return state_->integrals; }
  std::vector<kernels::Node> integrands() const;
  const Scope& scope() const { return state_->scope; }

  /// Holds the compiled loops.
  Cache& cache() const { return state_->cache; }

 private:
  struct State {
    std::vector<Integral> integrals;
    Scope scope;
    mutable Cache cache;
  };
  std::shared_ptr<const State> state_;
};

Form operator*(const Expr& integrand, const Measure& measure);
Form operator*(const Expr& integrand, const MeasureSum& measures);
Form operator+(const Form& a, const Form& b);
Form operator-(const Form& a, const Form& b);
Form operator-(const Form& a);
/// The factor must be the same everywhere: made of numbers and Constants.
Form operator*(const Expr& factor, const Form& form);
inline Form& operator+=(Form& a, const Form& b) { return a = a + b; }
inline Form& operator-=(Form& a, const Form& b) { return a = a - b; }

/// `a == L`, a linear problem.
struct LinearEquation {
  Form bilinear, linear;
};
/// `F == 0`, a problem that may be nonlinear.
struct ResidualEquation {
  Form residual;
};
LinearEquation operator==(const Form& bilinear, const Form& linear);
ResidualEquation operator==(const Form& residual, double zero);

/// `role` says what the form is for, as in "the form of a matrix".
void require_arity(const Form& form, int arity, std::string_view role);

}  // namespace weft

#pragma once

#include <weft/forms/assembly/function.hpp>
#include <weft/forms/language/form.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace weft::test {

/// Reads the formulas of tests/data/fem/reference.json, whose entry "notation" describes them.
struct Notation {
  Mesh mesh;
  std::optional<int> quadrature_degree;
  std::map<std::string, std::string> definitions;  ///< read where they are used, with the symbols of that moment
  std::map<std::string, Expr> symbols;             ///< arguments and fields
  std::map<std::string, Function> fields;

  /// Makes a name stand for a field, both as a symbol and for part() and value_at.
  void bind(const std::string& name, const Function& field);

  Expr expression(std::string_view text) const;

  /// A sum of integrals.
  Form form(std::string_view text) const;

  /// The value of a functional, of its square root, or of a field at a point.
  double number(std::string_view text) const;

  /// A field such as "u", or a component such as "u[0]".
  Function part(std::string_view text) const;
};

}  // namespace weft::test

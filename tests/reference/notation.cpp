#include "reference/notation.hpp"

#include <weft/weft.hpp>

#include <cctype>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace weft::test {
namespace {

using Operands = std::vector<Expr>;

const std::map<std::string, Expr (*)(const Expr&)> unary_operators{{"avg", avg},
                                                                   {"plus", [](const Expr& e) { return e('+'); }},
                                                                   {"minus", [](const Expr& e) { return e('-'); }},
                                                                   {"abs", abs},
                                                                   {"cos", cos},
                                                                   {"curl", curl},
                                                                   {"det", det},
                                                                   {"div", div},
                                                                   {"exp", exp},
                                                                   {"grad", grad},
                                                                   {"inv", inv},
                                                                   {"ln", ln},
                                                                   {"sin", sin},
                                                                   {"sqrt", sqrt},
                                                                   {"sym", sym},
                                                                   {"tr", tr},
                                                                   {"transpose", transpose}};
const std::map<std::string, Expr (*)(const Expr&, const Expr&)> binary_operators{{"dot", dot}, {"inner", inner}};
const std::map<std::string, Expr (*)(const Operands&)> list_operators{{"vec", as_vector}, {"mat", as_tensor}};
const std::map<std::string, Region> regions{
    {"cells", Region::cells}, {"boundary", Region::exterior_facets}, {"interior", Region::interior_facets}};

/// Recursive descent, with a function for each rule.
class Parser {
 public:
  Parser(const Notation& notation, std::string_view text) : notation_(notation), rest_(text) {}

  /// Applies a rule to the whole text.
  template <class Result>
  Result all(Result (Parser::*rule)()) {
    Result result = (this->*rule)();
    if (!rest_.empty()) reject("the end");
    return result;
  }

  Expr sum() {
    Expr value = product();
    while (true) {
      if (accept("+")) {
        value = value + product();
      } else if (accept("-")) {
        value = value - product();
      } else {
        return value;
      }
    }
  }

  Form form() {
    Form value = integral();
    while (true) {
      if (accept("+")) {
        value += integral();
      } else if (accept("-")) {
        value -= integral();
      } else {
        return value;
      }
    }
  }

  double number() {
    if (accept("sqrt(")) return closed_by(")", std::sqrt(number()));
    if (!accept("value_at(")) return assemble_scalar(form());
    const Function field = look_up(notation_.fields, name());
    const int component = closed_by(",", accept("[") ? closed_by("]", literal<int>()) : 0);
    return field.at(list(&Parser::literal<double>)).at(component);
  }

  Function part() {
    const Function field = look_up(notation_.fields, name());
    return accept("[") ? field.sub(closed_by("]", literal<int>())) : field;
  }

 private:
  Form integral() {
    expect("integral(");
    const Expr integrand = closed_by(",", sum());
    Measure measure = Measure{look_up(regions, name())}(notation_.mesh);
    if (accept("(")) measure = measure(Tags(list(&Parser::literal<int>)));
    if (notation_.quadrature_degree) measure = measure.degree(*notation_.quadrature_degree);
    return closed_by(")", integrand * measure);
  }

  Expr product() {
    Expr value = power();
    while (true) {
      if (accept("*")) {
        value = value * power();
      } else if (accept("/")) {
        value = value / power();
      } else {
        return value;
      }
    }
  }

  Expr power() {
    if (accept("-")) return -power();
    Expr value = primary();
    while (accept("[")) value = value[closed_by("]", literal<int>())];
    return accept("^") ? pow(value, power()) : value;
  }

  Expr primary() {
    if (accept("(")) return closed_by(")", sum());
    const std::string word = name();
    if (word.empty()) return literal<double>();
    return accept("(") ? apply(word, list(&Parser::sum)) : symbol(word);
  }

  Expr apply(const std::string& word, const Operands& operands) const {
    if (list_operators.contains(word)) return list_operators.at(word)(operands);
    if (word == "jumpn") return jump(operands.at(0), FacetNormal(notation_.mesh));
    if (operands.size() > 2) reject("at most two operands of " + word);
    return operands.size() == 1 ? look_up(unary_operators, word)(operands[0])
                                : look_up(binary_operators, word)(operands[0], operands[1]);
  }

  Expr symbol(const std::string& word) const {
    if (word == "x" || word == "y" || word == "z") return SpatialCoordinate(notation_.mesh)[word[0] - 'x'];
    if (word == "n") return FacetNormal(notation_.mesh);
    if (word == "I") return Identity(notation_.mesh.geometric_dimension());
    if (notation_.definitions.contains(word)) return notation_.expression(notation_.definitions.at(word));
    return look_up(notation_.symbols, word);
  }

  /// Items between commas, and the closing parenthesis.
  template <class Item>
  std::vector<Item> list(Item (Parser::*item)()) {
    std::vector<Item> items{(this->*item)()};
    while (accept(",")) items.push_back((this->*item)());
    return closed_by(")", items);
  }

  /// Empty if no name follows.
  std::string name() {
    skip_spaces();
    std::string word;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      if (!(word.empty() ? std::isalpha(rest_[0]) : std::isalnum(rest_[0])) && rest_[0] != '_') break;
      word += rest_[0];
    }
    return word;
  }

  template <class Number>
  Number literal() {
    skip_spaces();
    Number value{};
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) reject("a number");
    rest_ = {end, rest_.end()};
    return value;
  }

  template <class Value>
  Value closed_by(const std::string& token, Value value) {
    expect(token);
    return value;
  }

  void expect(const std::string& token) {
    if (!accept(token)) reject("'" + token + "'");
  }

  bool accept(std::string_view token) {
    skip_spaces();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  template <class Value>
  Value look_up(const std::map<std::string, Value>& known, const std::string& word) const {
    if (!known.contains(word)) reject("a known name in place of '" + word + "'");
    return known.at(word);
  }

  [[noreturn]] void reject(const std::string& expected) const {
    throw std::invalid_argument("expected " + expected + " before \"" + std::string(rest_) + "\"");
  }

  const Notation& notation_;
  std::string_view rest_;
};

}  // namespace

void Notation::bind(const std::string& name, const Function& field) {
  symbols[name] = field;
  fields.insert_or_assign(name, field);
}

Expr Notation::expression(std::string_view text) const { return Parser(*this, text).all(&Parser::sum); }
Form Notation::form(std::string_view text) const { return Parser(*this, text).all(&Parser::form); }
double Notation::number(std::string_view text) const { return Parser(*this, text).all(&Parser::number); }
Function Notation::part(std::string_view text) const { return Parser(*this, text).all(&Parser::part); }

}  // namespace weft::test

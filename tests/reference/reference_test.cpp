// The cases of tests/data/fem/reference.json, whose values come from DOLFINx.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <weft/weft.hpp>

#include "reference/notation.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

namespace weft::test {
namespace {

using Json = nlohmann::json;
using Results = std::map<std::string, double>;

const Json& reference() {
  static const Json all = Json::parse(read_text(data_file("fem/reference.json")));
  return all;
}

/// The `key` of each item.
std::vector<std::string> names_in(const Json& items, const char* key) {
  std::vector<std::string> names;
  for (const Json& item : items) names.push_back(item.at(key));
  return names;
}

Element element_of(const Json& spaces) {
  const std::map<std::string, Family> families{{"Lagrange", Family::lagrange},
                                               {"Discontinuous Lagrange", Family::discontinuous},
                                               {"Raviart-Thomas", Family::raviart_thomas},
                                               {"Brezzi-Douglas-Marini", Family::brezzi_douglas_marini},
                                               {"Nedelec 1st kind H(curl)", Family::nedelec}};
  std::optional<Element> element;
  for (const Json& space : spaces) {
    const Shape shape = space.at("components").is_null() ? Shape{} : Shape{space.at("components").get<int>()};
    const Element field = element_of_family(families.at(space.at("family")), space.at("degree"), shape);
    element = element ? *element * field : field;
  }
  return *element;
}

/// One case on a mesh, with a function for each kind.
class Problem {
 public:
  Problem(const Json& description, const Mesh& mesh)
      : case_(description), space_(mesh, element_of(case_.at("spaces"))), unknown_(space_), notation_{mesh} {
    if (case_.at("quadrature").contains("sufficient_degree")) {
      notation_.quadrature_degree = case_.at("quadrature").at("sufficient_degree").get<int>();
    }
    for (const std::string definition : case_.at("definitions")) {
      const auto equals = definition.find(" = ");
      notation_.definitions[definition.substr(0, equals)] = definition.substr(equals + 3);
    }
    bind_argument("test", TestFunction(space_), notation_);
    bind_fields(unknown_);
  }

  Results run() {
    const std::map<std::string, Results (Problem::*)()> kinds{{"matrix", &Problem::matrix},
                                                              {"residual_jacobian", &Problem::residual_jacobian},
                                                              {"linear_solve", &Problem::linear_solve},
                                                              {"newton_solve", &Problem::newton_solve},
                                                              {"time_stepping", &Problem::time_stepping}};
    Results results = (this->*kinds.at(case_.at("kind")))();
    results["dofs"] = static_cast<double>(space_.dim());
    return results;
  }

 private:
  Results matrix() {
    return {{"WAU", dot(assemble_matrix(bilinear_form()) * given("U", "unknown"), given("W", "test"))}};
  }

  Results residual_jacobian() {
    unknown_.assign(given("state", "unknown"));
    const Form residual = form("residual");
    const Function W = given("W", "test");
    return {{"WR", dot(assemble_vector(residual), W)},
            {"WJU", dot(assemble_matrix(derivative(residual, unknown_)) * given("U", "unknown"), W)}};
  }

  Results linear_solve() {
    SolverOptions options{.bcs = conditions()};
    if (case_.contains("zero_mean")) {
      options.nullspace = constant_modes(notation_.part(case_.at("zero_mean").get<std::string>()).space());
    }
    solve(bilinear_form() == form("linear_form"), unknown_, options);
    return functionals("");
  }

  Results newton_solve() {
    solve(form("residual") == 0, unknown_, {.bcs = conditions(), .options = newton_options});
    return functionals("");
  }

  Results time_stepping() {
    const Function old(space_);
    bind_fields(old, "_old");
    unknown_.assign(given("initial", "unknown"));
    NonlinearSolver solver(form("residual"), unknown_, {.bcs = conditions(), .options = newton_options});
    Results results = functionals("step0.");
    for (int step = 1; step <= case_.at("steps").get<int>(); ++step) {
      old.assign(unknown_);
      solver.solve();
      results.merge(functionals("step" + std::to_string(step) + "."));
    }
    return results;
  }

  static constexpr const char* newton_options = "-snes_rtol 1e-12";

  int field_count() const { return static_cast<int>(case_.at("spaces").size()); }
  std::string field_name(int i, const char* role) const { return case_.at("spaces").at(i).at(role); }
  Function field(const Function& whole, int i) const { return field_count() > 1 ? whole.sub(i) : whole; }

  void bind_fields(const Function& whole, const std::string& suffix = "") {
    for (int i = 0; i < field_count(); ++i) notation_.bind(field_name(i, "unknown") + suffix, field(whole, i));
  }

  void bind_argument(const char* role, const Expr& argument, Notation& notation) const {
    const auto parts = field_count() > 1 ? split(argument, field_count()) : std::vector{argument};
    for (int i = 0; i < field_count(); ++i) notation.symbols[field_name(i, role)] = parts[i];
  }

  Form form(const char* key) const { return notation_.form(case_.at(key).get<std::string>()); }

  Form bilinear_form() const {
    Notation with_trial = notation_;
    bind_argument("unknown", TrialFunction(space_), with_trial);
    return with_trial.form(case_.at("bilinear_form").get<std::string>());
  }

  /// A function whose fields the case gives under their names in some role.
  Function given(const char* key, const char* role) const {
    Function function(space_);
    for (int i = 0; i < field_count(); ++i) {
      field(function, i).interpolate(notation_.expression(case_.at(key).at(field_name(i, role)).get<std::string>()));
    }
    return function;
  }

  std::vector<DirichletBC> conditions() const {
    std::vector<DirichletBC> list;
    for (const Json& condition : case_.at("dirichlet")) {
      list.emplace_back(notation_.part(condition.at("unknown").get<std::string>()).space(),
                        notation_.expression(condition.at("value").get<std::string>()),
                        condition.at("facet_tags").get<std::vector<int>>());
    }
    return list;
  }

  Results functionals(const std::string& prefix) const {
    Results results;
    for (const auto& item : case_.at("functionals").items()) {
      results[prefix + item.key()] = notation_.number(item.value().get<std::string>());
    }
    return results;
  }

  const Json& case_;
  FunctionSpace space_;
  Function unknown_;
  Notation notation_;
};

void check_case(const std::string& id, const std::optional<std::string>& other_mesh = {}) {
  const Json& cases = reference().at("cases");
  const Json& description = *std::find_if(cases.begin(), cases.end(), [&](const Json& c) { return c.at("id") == id; });
  ReadOptions options;
  if (other_mesh == "meshes/plate_onegrid_cells.xdmf")
    options.tag_files = {data_file("fem/meshes/plate_onegrid_facets.xdmf")};
  const Mesh mesh = read_mesh(data_file("fem/" + other_mesh.value_or(description.at("mesh"))), options);
  const Results results = Problem(description, mesh).run();
  for (const auto& item : description.at("expected").items()) {
    const double expected = item.value();
    const double tolerance = item.key() == "dofs" ? 0 : description.at("relative_tolerance").get<double>();
    EXPECT_NEAR(results.at(item.key()), expected, tolerance * std::abs(expected)) << id << ": " << item.key();
  }
}

using ParallelReferenceCase = testing::TestWithParam<std::tuple<std::string, int>>;

TEST_P(ParallelReferenceCase, GivesItsValues) {
  const auto& [id, threads] = GetParam();
  const ScopedThreads scope(threads);
  check_case(id);
}

INSTANTIATE_TEST_SUITE_P(, ParallelReferenceCase,
                         testing::Combine(testing::ValuesIn(names_in(reference().at("cases"), "id")),
                                          testing::Values(1, 2)),
                         [](const auto& test) {
                           return std::get<0>(test.param) + "_threads_" + std::to_string(std::get<1>(test.param));
                         });

using ParallelPlateVariant = testing::TestWithParam<std::string>;

TEST_P(ParallelPlateVariant, GivesThePlatesValues) {
  const bool has_tags = !GetParam().ends_with("nophysical.msh");
  check_case(has_tags ? "poisson_tri_p3" : "helmholtz_tri_p3", GetParam());
}

INSTANTIATE_TEST_SUITE_P(, ParallelPlateVariant,
                         testing::ValuesIn(names_in(reference().at("plate_variants").at("files"), "file")),
                         [](const auto& test) { return std::filesystem::path(test.param).stem().string(); });

TEST(Notation, RejectsWhatItDoesNotKnow) {
  const Notation notation{unit_square(1, 1)};
  EXPECT_NEAR(notation.number("integral(-x^2 + 1/2*2^3 - vec(1, y)[1], cells)"), 4 - 1.0 / 3 - 0.5, 1e-14);
  for (const char* text : {"x y", "mean(x)", "w", "(x", "dot(x, x, x)"}) {
    EXPECT_THROW(notation.expression(text), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace weft::test

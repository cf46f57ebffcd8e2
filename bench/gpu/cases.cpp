#include "cases.hpp"

#include <weft/base/fail.hpp>

#include "assembly/forms.hpp"
#include "cusparse.hpp"
#include "measure.hpp"
#include "meshes.hpp"
#include "parts/airfoil_model.hpp"
#include "stencils/problem.hpp"

namespace weft::bench::offloaded {
namespace {

constexpr double double_tolerance = 1e-11, single_tolerance = 1e-5;

// So many calls go into one timing that waiting for the last does not show.
double seconds_per_call(const Report& report, const std::function<void()>& work) {
  const int calls = report.is_small() ? 1 : 10;
  const auto batch = [&] {
    for (int call = 0; call < calls; ++call) work();
  };
  return median_seconds(batch, report.patience()) / calls;
}

std::vector<double> values_of(const op2::Dat<double>& dat) {
  const auto view = dat.read();
  return {view.begin(), view.end()};
}

double bytes_of(const op2::Dat<double>& dat) { return 1.0 * sizeof(double) * dat.dim() * dat.set().size(); }
double bytes_of(const op2::Map& map) { return 1.0 * sizeof(std::int32_t) * map.arity() * map.from().size(); }

// The geometry and the numbering, which every loop over a space's cells needs.
double mesh_bytes(const FunctionSpace& space) {
  const Mesh& mesh = space.mesh();
  return bytes_of(mesh.coordinates()) + bytes_of(mesh.blocks()[0].nodes) + bytes_of(space.layout().cell_nodes[0]);
}

// What a loop adds to is both an input and an output.
double iteration_bytes(const demos::Airfoil& flow) {
  const double x = bytes_of(flow.x), state = bytes_of(flow.q), rate = bytes_of(flow.rate);
  const double save = 2 * state, step_rate = bytes_of(flow.cell_nodes) + x + state + rate,
               edge_flux = bytes_of(flow.edge_nodes) + bytes_of(flow.edge_cells) + x + 3 * state + rate,
               update = 4 * state + rate;
  const double sides = flow.side_cell.from().size();  // each has one node and one cell of its own
  const double side_flux =
      bytes_of(flow.side_nodes) + bytes_of(flow.side_cell) +
      sides * (sizeof(std::int32_t) + x / flow.x.set().size() + (3 * state + rate) / flow.q.set().size());
  return save + 2 * (step_rate + edge_flux + side_flux + update);
}

Trial airfoil_iteration(int rings) {
  constexpr int checked_iterations = 5;
  const auto flow = demos::Airfoil::on(demos::joukowski_mesh(rings), false);
  return {[=, start = values_of(flow.q)] {
            std::ranges::copy(start, flow.q.write().begin());
            for (int iteration = 0; iteration < checked_iterations; ++iteration) flow.iterate();
            std::vector<double> state = values_of(flow.q);
            state.push_back(flow.rms());
            return state;
          },
          double_tolerance,
          [=](Report& report) {
            report.add_roofline(seconds_per_call(report, [&] { flow.iterate(); }), iteration_bytes(flow),
                                fmt::format("{} cells", flow.q.set().size()));
          }};
}

/// A matrix without PETSc.
class CsrMatrix {
 public:
  explicit CsrMatrix(const FunctionSpace& space)
      : CsrMatrix(sparsity_of(space, space, Coupling::cells), std::make_shared<OwnValues>()) {}

  const op2::Mat& mat() const { return mat_; }
  std::vector<double>& values() const { return storage_->values; }

 private:
  struct OwnValues : op2::MatStorage {
    Values borrow() override { return {values, {}}; }
    void give_back() override {}
    std::vector<double> values;
  };

  CsrMatrix(const op2::Sparsity& pattern, const std::shared_ptr<OwnValues>& storage)
      : storage_(storage), mat_(pattern, 1, 1, op2::MatrixFormat::scalar_rows, storage) {
    storage->values = large_vector<double>(pattern.diagonal().values.size());
  }

  std::shared_ptr<OwnValues> storage_;
  op2::Mat mat_;
};

Trial p2_assembly(int divisions) {
  const FunctionSpace space(unit_cube(divisions, divisions, divisions), Lagrange(2));
  const Function u(space);
  const Form a = derivative(residual("helmholtz", u, u, 1, dx), u);
  const CsrMatrix matrix(space);
  const auto time = [=](Report& report) {
    // The values go to the host when the outermost change ends. The inner one clears the device's and fills them.
    std::vector<double> on_device;
    const auto assemble = [&] {
      matrix.mat().refill([&] {
        const Stopwatch clock;
        assemble_into(a, matrix.mat());
        on_device.push_back(clock.seconds());
      });
    };
    const double total = median_seconds(assemble, report.patience());
    const std::span<std::byte> values = std::as_writable_bytes(std::span(matrix.values()));
    const double bytes = mesh_bytes(space) + values.size();
    report.add_roofline(median(on_device), bytes, fmt::format("{} entries", matrix.values().size()));

    const gpu::Memory copy(report.device(), matrix.values());
    const double download = median_seconds([&] { copy.download(values); }, report.patience());
    report.add("_to_host", total, "copy roofline and download", report.roofline_seconds(bytes) + download);
  };
  return {[=] {
            assemble_into(a, matrix.mat());
            return matrix.values();
          },
          double_tolerance, time};
}

/// The Laplace operator of degree 3 without its matrix.
struct Action {
  Action(const Mesh& mesh, const Measure& cells)
      : space(mesh, Lagrange(3)), form(inner(grad(TrialFunction(space)), grad(TestFunction(space))) * cells) {}

  std::vector<double> operator()() const {
    matrix_free.multiply(factor, product);
    return values_of(product.dat());
  }

  double time(Report& report) const {
    const double seconds = seconds_per_call(report, [&] { matrix_free.multiply(factor, product); });
    report.add_roofline(seconds, mesh_bytes(space) + bytes_of(factor.dat()) + bytes_of(product.dat()),
                        fmt::format("{} unknowns", space.dim()));
    return seconds;
  }

  FunctionSpace space;
  Form form;
  FormOperator matrix_free{form, Evaluation::matrix_free};
  Function factor = Function(space).randomise(1, -1, 1);
  Vector product{space};
};

Trial bp3(int divisions) {
  const Action action(deformed_hexahedra(divisions), dx.degree(9));
  return {action, double_tolerance, [=](Report& report) { action.time(report); }};
}

void compare_with_cusparse(const Action& action, double seconds, Report& report) {
  if (report.device().dialect() != kernels::Dialect::cuda) return report.leave_out("cuSPARSE", "it needs CUDA");
  std::optional<Cusparse> cusparse;
  try {
    cusparse.emplace();
  } catch (const Error& error) {
    return report.leave_out("cuSPARSE", error.what());
  }
  const CsrMatrix matrix(action.space);
  assemble_into(action.form, matrix.mat());
  const std::vector<double> expected = action();
  std::pair<double, std::string> best{std::numeric_limits<double>::infinity(), ""};
  cusparse->for_each_product(report.device(), matrix.mat().sparsity().diagonal(), matrix.values(),
                             values_of(action.factor.dat()), [&](const Cusparse::Product& product) {
                               best = std::min(best, {seconds_per_call(report, product.run), product.algorithm});
                               check_agreement("cuSPARSE and Weft", product.values(), expected, double_tolerance);
                             });
  report.add("", seconds, "cuSPARSE", best.first, fmt::format("{}, {} entries", best.second, matrix.values().size()));
}

Trial p3_action(int divisions) {
  const Action action(unit_cube(divisions, divisions, divisions), dx);
  return {action, double_tolerance,
          [=](Report& report) { compare_with_cusparse(action, action.time(report), report); }};
}

Trial acoustic_step(int points) {
  constexpr int steps = 8;
  constexpr int arrays = 4;  // a step reads two time levels and the medium, and writes a level
  const stencils::BenchmarkProblem problem({{"model", "acoustic"},
                                            {"shape", {points, points, points}},
                                            {"spacing", {10, 10, 10}},
                                            {"order", 8},
                                            {"bits", 32},
                                            {"steps", steps}});
  const stencils::Operator op(problem.equations);
  return {[=] {
            problem.reset();
            op.apply({.time_m = 0, .time_M = steps - 1, .dt = 1});
            return problem.u.values();
          },
          single_tolerance,
          [=](Report& report) {
            report.add_roofline(seconds_per_call(report, [&] { op.apply(steps, 1); }) / steps,
                                1.0 * arrays * sizeof(float) * problem.grid.size(),
                                fmt::format("{} points", problem.grid.size()));
          }};
}

}  // namespace

// At full size each moves at least five times what a cache of 50 MB holds. The last needs the most memory.
std::span<const Case> cases() {
  static constexpr Case all[] = {{"airfoil", airfoil_iteration, 100, 1800},
                                 {"bp3_p3", bp3, 6, 80},
                                 {"assembly_tet_p2", p2_assembly, 8, 64},
                                 {"acoustic_order8", acoustic_step, 48, 512},
                                 {"action_tet_p3", p3_action, 8, 64}};
  return all;
}

double check_agreement(const std::string& sides, std::span<const double> actual, std::span<const double> expected,
                       double tolerance) {
  invariant(actual.size() == expected.size(), "both sides solve one problem");
  double largest = 0, difference = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  for (std::size_t k = 0; k < actual.size(); ++k) {
    const double share = std::abs(actual[k] - expected[k]) / largest;
    if (!(share <= tolerance)) fail("{} differ: value {} is {} and {}", sides, k, actual[k], expected[k]);
    difference = std::max(difference, share);
  }
  return difference;
}

}  // namespace weft::bench::offloaded

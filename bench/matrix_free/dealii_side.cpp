// BP1 or BP3 by deal.II's MatrixFree, with the geometry merged into one stored factor or tensor for each point.

// Debian's library is built without vectors. Its default width must stay 1, since the layout of its classes depends on
// it. So wider vectors are switched on only after numbers.h has fixed that, and MatrixFree is compiled here for them.
// clang-format off
#include <deal.II/base/numbers.h>
#undef DEAL_II_VECTORIZATION_WIDTH_IN_BITS
#ifdef __AVX512F__
#define DEAL_II_VECTORIZATION_WIDTH_IN_BITS 512
#else
#define DEAL_II_VECTORIZATION_WIDTH_IN_BITS 256
#endif
#define FE_EVAL_FACTORY_DEGREE_MAX 1  // only the set-up uses the factory
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/matrix_free/fe_evaluation.h>
#include <deal.II/matrix_free/evaluation_template_factory.templates.h>
#undef dealii_matrix_free_evaluation_template_factory_templates_h  // the next header has the same guard
#include <deal.II/matrix_free/evaluation_template_face_factory.templates.h>
#include <deal.II/matrix_free/evaluation_template_factory_hanging_nodes.templates.h>
#include <deal.II/matrix_free/mapping_info.templates.h>
#include <deal.II/matrix_free/mapping_info_storage.templates.h>
#include <deal.II/matrix_free/matrix_free.templates.h>
#include <deal.II/matrix_free/shape_info.templates.h>
#include <deal.II/numerics/vector_tools_interpolate.h>
// clang-format on

#include "problem.hpp"

using namespace dealii;

namespace {

using Lanes = VectorizedArray<double, DEAL_II_VECTORIZATION_WIDTH_IN_BITS / 64>;
using Loops = MatrixFree<3, double, Lanes>;
using Values = LinearAlgebra::distributed::Vector<double>;
using Range = std::pair<unsigned, unsigned>;

template <int degree, bool is_mass>
class Operator {
 public:
  explicit Operator(const Loops& loops) : loops_(loops), factors_(loops.n_cell_batches() * points) {
    Evaluator cells(loops);
    for (unsigned batch = 0; batch < loops.n_cell_batches(); ++batch) {
      cells.reinit(batch);
      for (unsigned q = 0; q < points; ++q) {
        if constexpr (is_mass) {
          factors_[batch * points + q] = cells.JxW(q);
        } else {
          const Tensor<2, 3, Lanes> inverse = cells.inverse_jacobian(q);
          const Tensor<2, 3, Lanes> metric = cells.JxW(q) * transpose(inverse) * inverse;
          factors_[batch * points + q] = {metric[0][0], metric[1][1], metric[2][2],
                                          metric[1][2], metric[0][2], metric[0][1]};
        }
      }
    }
  }

  void apply(Values& product, const Values& input) const {
    loops_.cell_loop(&Operator::apply_to_range, this, product, input, true);
  }

 private:
  using Evaluator = FEEvaluation<3, degree, degree + 2, 1, double, Lanes>;
  static constexpr unsigned points = Evaluator::static_n_q_points;

  void apply_to_range(const Loops&, Values& product, const Values& input, const Range& range) const {
    constexpr auto needed = is_mass ? EvaluationFlags::values : EvaluationFlags::gradients;
    Evaluator cells(loops_);
    for (unsigned batch = range.first; batch < range.second; ++batch) {
      cells.reinit(batch);
      cells.gather_evaluate(input, needed);
      Lanes* data = is_mass ? cells.begin_values() : cells.begin_gradients();
      for (unsigned q = 0; q < points; ++q) {
        const auto& factor = factors_[batch * points + q];
        if constexpr (is_mass) {
          data[q] *= factor;
        } else {
          const Lanes x = data[q], y = data[points + q], z = data[2 * points + q];
          data[q] = factor[0] * x + factor[5] * y + factor[4] * z;
          data[points + q] = factor[5] * x + factor[1] * y + factor[3] * z;
          data[2 * points + q] = factor[4] * x + factor[3] * y + factor[2] * z;
        }
      }
      cells.integrate_scatter(needed, product);
    }
  }

  const Loops& loops_;
  AlignedVector<std::conditional_t<is_mass, Lanes, std::array<Lanes, 6>>> factors_;
};

/// Refines as often as the divisions allow, which orders the cells along a space-filling curve.
void make_mesh(Triangulation<3>& mesh, int divisions) {
  int refinements = 0;
  for (; divisions % 2 == 0; divisions /= 2) ++refinements;
  GridGenerator::subdivided_hyper_cube(mesh, divisions);
  mesh.refine_global(refinements);
  GridTools::transform(
      [](const Point<3>& x) {
        const problem::Point moved = problem::deformed({x[0], x[1], x[2]});
        return Point<3>(moved[0], moved[1], moved[2]);
      },
      mesh);
}

}  // namespace

int main(int argc, char** argv) {
  const problem::Case spec(nlohmann::json::parse(argv[argc - 1]));
  const Utilities::MPI::MPI_InitFinalize mpi(argc, argv, 1);
  Triangulation<3> mesh;
  make_mesh(mesh, spec.divisions);
  const MappingQ<3> mapping(1);
  DoFHandler<3> unknowns(mesh);
  unknowns.distribute_dofs(FE_Q<3>(spec.degree));

  AffineConstraints<double> none;
  none.close();
  Loops::AdditionalData settings;
  settings.tasks_parallel_scheme = Loops::AdditionalData::none;
  Loops loops;
  loops.reinit(mapping, unknowns, none, QGauss<1>(spec.degree + 2), settings);

  Values right, left, product;
  for (Values* values : {&right, &left, &product}) loops.initialize_dof_vector(*values);
  const auto interpolate = [&](auto polynomial, Values& values) {
    const auto at = [&](const Point<3>& x) { return (spec.*polynomial)({x[0], x[1], x[2]}); };
    VectorTools::interpolate(mapping, unknowns, ScalarFunctionFromFunctionObject<3>(at), values);
  };
  interpolate(&problem::Case::right, right);
  interpolate(&problem::Case::left, left);

  const auto report = [&](const auto& action) {
    problem::report(
        spec, std::to_string(Lanes::size()) + " lanes", unknowns.n_dofs(), [&] { action.apply(product, right); },
        [&] { return product * left; });
  };
  problem::with_constant_degree(spec.degree, [&](auto degree) {
    spec.is_mass ? report(Operator<degree, true>(loops)) : report(Operator<degree, false>(loops));
  });
}

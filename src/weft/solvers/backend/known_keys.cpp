#include <weft/solvers/backend/known_keys.hpp>

#include <sstream>

namespace weft::solvers {
namespace {

struct Family {
  const char* stem;
  const char* endings;
};

constexpr Family families[] = {
    {"ksp_",
     "type rtol atol divtol max_it min_it norm_type pc_side view view_mat view_pmat view_rhs view_solution monitor "
     "monitor_short monitor_true_residual monitor_singular_value converged_reason converged_rate converged_maxits "
     "convergence_test error_if_not_converged initial_guess_nonzero reuse_preconditioner guess_type diagonal_scale "
     "diagonal_scale_fix cg_type cg_single_reduction gcr_restart gmres_restart gmres_modifiedgramschmidt "
     "gmres_classicalgramschmidt gmres_cgs_refinement_type richardson_scale chebyshev_eigenvalues chebyshev_esteig"},
    {"snes_",
     "type rtol atol stol max_it max_funcs max_fail max_linear_solve_fail divergence_tolerance view monitor "
     "monitor_short converged_reason convergence_test error_if_not_converged force_iteration lag_jacobian "
     "lag_jacobian_persists lag_preconditioner lag_preconditioner_persists ksp_ew ksp_ew_version ksp_ew_rtol# "
     "ksp_ew_rtolmax fd fd_color mf mf_operator test_jacobian qn_type"},
    {"snes_linesearch_", "type monitor damping order max_it rtol atol ltol minlambda maxstep"},
    {"pc_",
     "type use_amat jacobi_type bjacobi_blocks asm_type asm_blocks asm_overlap gasm_type gasm_overlap sor_omega "
     "sor_its sor_lits sor_symmetric mg_type mg_levels mg_cycle_type mg_galerkin hypre_type composite_type "
     "composite_pcs"},
    {"pc_factor_",
     "mat_solver_type mat_ordering_type levels fill shift_type shift_amount zeropivot reuse_ordering reuse_fill "
     "nonzeros_along_diagonal"},
    {"pc_fieldsplit_", "type #_fields block_size detect_saddle_point schur_fact_type schur_precondition schur_scale"},
    {"pc_gamg_",
     "type threshold threshold_scale agg_nsmooths aggressive_coarsening square_graph coarse_eq_limit "
     "process_eq_limit repartition reuse_interpolation"},
    {"pc_hypre_boomeramg_",
     "strong_threshold coarsen_type interp_type agg_nl agg_num_paths p_max truncfactor max_iter tol max_levels "
     "max_row_sum cycle_type no_cf nodal_coarsen numfunctions vec_interp_variant smooth_type grid_sweeps_all "
     "grid_sweeps_up grid_sweeps_down relax_type_all relax_type_up relax_type_down relax_type_coarse "
     "relax_weight_all print_statistics"},
    {"eps_",
     "type nev ncv mpd tol max_it target view view_values monitor monitor_all monitor_conv converged_reason "
     "gen_hermitian gen_non_hermitian largest_magnitude smallest_magnitude largest_real smallest_real "
     "target_magnitude target_real"},
    {"st_", "type shift ksp_type ksp_rtol pc_type"},
    {"pmat_", "type"},
    {"mat_", "type view mumps_icntl_# mumps_cntl_#"},
};

std::vector<std::string> all_keys() {
  std::vector<std::string> keys;
  for (const auto& [stem, endings] : families) {
    std::istringstream words(endings);
    for (std::string ending; words >> ending;) keys.push_back(stem + ending);
  }
  return keys;
}

}  // namespace

const std::vector<std::string>& known_keys() {
  static const std::vector<std::string> keys = all_keys();
  return keys;
}

}  // namespace weft::solvers

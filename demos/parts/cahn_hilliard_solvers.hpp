#pragma once

#include "cahn_hilliard_model.hpp"

namespace demos {

std::string name_of(CahnHilliard::Solver solver);

/// The solver that the parameters ask for, or else the fastest on this mesh. It is LU for steps that the others cannot
/// take.
CahnHilliard::Solver choose_solver(const weft::FunctionSpace& space, const CahnHilliard::Parameters& parameters);

weft::SolverOptions solver_options(CahnHilliard::Solver solver, const weft::FunctionSpace& space,
                                   const CahnHilliard::Parameters& parameters);

}  // namespace demos

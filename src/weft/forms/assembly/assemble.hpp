#pragma once

#include <weft/forms/assembly/vector.hpp>
#include <weft/forms/language/form.hpp>
#include <weft/kernels/optimisation.hpp>
#include <weft/op2/mat.hpp>

#include <cstdint>
#include <optional>
#include <string>

// Everything here is collective. A form is compiled on first use; later calls only run its loops.
namespace weft {

struct AssemblyOptions {
  std::optional<Optimisation> optimisation;
};

double assemble_scalar(const Form& functional, const AssemblyOptions& options = {});
Vector assemble_vector(const Form& linear, const AssemblyOptions& options = {});

/// Overwrites a vector of the form's test space.
void assemble_vector(const Form& linear, const Vector& result, const AssemblyOptions& options = {});

/// Overwrites a vector with the diagonal of a bilinear form's matrix, which is never formed.
void assemble_diagonal(const Form& bilinear, const Vector& result, const AssemblyOptions& options = {});

/// Which unknowns a matrix couples: those of each cell, or also those of the two cells at each interior facet, or at
/// each of one kind in an extruded mesh.
enum class Coupling : std::uint8_t { cells, facets, horizontal_facets, vertical_facets };

/// The narrowest that holds a bilinear form.
Coupling coupling_of(const Form& bilinear);

/// The pattern of all such forms on these spaces, in blocks of their layouts' block sizes. Kept by the mesh.
const op2::Sparsity& sparsity_of(const FunctionSpace& test, const FunctionSpace& trial, Coupling coupling);

/// Overwrites a matrix with the pattern of a bilinear form's spaces.
void assemble_into(const Form& bilinear, const op2::Mat& result, const AssemblyOptions& options = {});

/// Throws if a form reads the vector that is about to be overwritten.
void require_unread(const Form& form, const Vector& result);

/// A number that grows whenever a Function, a Constant or the coordinates that a form reads change.
std::uint64_t input_version(const Form& form);

/// The C code of a form's loops; for a bilinear form, as it fills an AIJ matrix.
std::string generated_code(const Form& form, const AssemblyOptions& options = {});

/// Floating-point operations per cell or facet, added over a form's kernels.
std::int64_t flop_count(const Form& form, const AssemblyOptions& options = {});

/// A table of those after each of the optimiser's passes, with a column for each kernel.
std::string optimisation_report(const Form& form);

}  // namespace weft

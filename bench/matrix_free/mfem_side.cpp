// BP1 or BP3 by MFEM's partial assembly. The headers of the two kernels conflict, so the macro MASS picks one.
#include <mfem.hpp>

#include "problem.hpp"

#if MASS
#include <mfem/fem/integ/bilininteg_mass_kernels.hpp>
using Integrator = mfem::MassIntegrator;
#else
#include <mfem/fem/integ/bilininteg_diffusion_kernels.hpp>
using Integrator = mfem::DiffusionIntegrator;
#endif

int main(int argc, char** argv) {
  const problem::Case spec(nlohmann::json::parse(argv[argc - 1]));
  const int n = spec.divisions;
  mfem::Mesh mesh = mfem::Mesh::MakeCartesian3D(n, n, n, mfem::Element::HEXAHEDRON);
  for (int vertex = 0; vertex < mesh.GetNV(); ++vertex) {
    double* x = mesh.GetVertex(vertex);
    std::copy_n(problem::deformed({x[0], x[1], x[2]}).begin(), 3, x);
  }
  const mfem::H1_FECollection elements(spec.degree, 3);
  mfem::FiniteElementSpace space(&mesh, &elements);

  const mfem::IntegrationRule* rule = &mfem::IntRules.Get(mfem::Geometry::CUBE, 2 * spec.degree + 3);
  mfem::BilinearForm a(&space);
  a.SetAssemblyLevel(mfem::AssemblyLevel::PARTIAL);
  a.AddDomainIntegrator(new Integrator(rule));
  // The library's kernels are built for SSE3. These replace them, compiled here for this CPU.
  problem::with_constant_degree(spec.degree, [](auto p) { Integrator::AddSpecialization<3, p + 1, p + 2>(); });
  a.Assemble();

  mfem::FunctionCoefficient right_values([&](const mfem::Vector& x) { return spec.right({x[0], x[1], x[2]}); });
  mfem::FunctionCoefficient left_values([&](const mfem::Vector& x) { return spec.left({x[0], x[1], x[2]}); });
  mfem::GridFunction right(&space), left(&space), product(&space);
  right.ProjectCoefficient(right_values);
  left.ProjectCoefficient(left_values);
  problem::report(
      spec, "partial assembly", space.GetVSize(), [&] { a.Mult(right, product); }, [&] { return product * left; });
}

#pragma once

#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/language/terminals.hpp>

namespace demos {

/// The wave equation u_tt = div(grad(u)) between reflecting walls, by leapfrog steps with linear elements and a lumped
/// mass, so that no step solves anything. Everything is collective.
class Wave {
 public:
  /// Starts at rest.
  Wave(const weft::Mesh& mesh, const weft::Expr& displacement);

  /// One that is stable on this mesh.
  double time_step() const { return dt_.value(); }
  void step() const;

  const weft::Function& displacement() const { return u_; }

  /// The form of it that these steps conserve exactly.
  double energy() const;

 private:
  weft::Function u_, velocity_, force_, mass_;
  weft::Constant dt_;
  weft::Form stiffness_;
};

}  // namespace demos

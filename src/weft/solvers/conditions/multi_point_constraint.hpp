#pragma once

#include <weft/forms/assembly/function.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace weft {

namespace solvers {

/// A weight, or what is left of a sum, below this share of its like is taken for rounding error in the mesh or here.
inline constexpr double tie_noise = 1e-8;

/// The same for a coefficient that the program gives, such as the cosine of a right angle.
inline constexpr double coefficient_rounding = 1e-15;

struct TieTerm {
  std::int64_t unknown;  ///< global, in the whole space
  double coefficient;
};

enum class TieKind : std::uint8_t {
  general,
  copy,              ///< the first unknown follows those of another node
  interpolation,     ///< it follows those of several nodes
  given_normal,      ///< the coefficients are a unit normal
  estimated_normal,  ///< the same, but only as good as the mesh
};

/// An equation between unknowns: the sum of its terms has a value.
struct Tie {
  TieKind kind;
  Point position;  ///< for messages
  std::vector<TieTerm> terms;
};

}  // namespace solvers

/// Linear equations between the unknowns of a space: a PointConstraint, a PeriodicBC or a SlipBC. It is a handle.
class MultiPointConstraint {
 public:
  struct Definition {
    std::string name;
    FunctionSpace space;                          ///< the whole one
    std::vector<solvers::Tie> ties;               ///< this rank's share
    std::function<std::vector<double>()> values;  ///< of those ties, as they are now; collective
  };

  const Definition& definition() const { return *definition_; }

 protected:
  explicit MultiPointConstraint(Definition definition)
      : definition_(std::make_shared<const Definition>(std::move(definition))) {}

 private:
  std::shared_ptr<const Definition> definition_;
};

}  // namespace weft

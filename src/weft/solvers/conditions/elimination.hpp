#pragma once

#include <weft/solvers/conditions/multi_point_constraint.hpp>

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace weft::solvers {

/// The ties that one condition has on all ranks together.
struct TieGroup {
  std::string name;
  std::vector<Tie> ties;
};

/// Solves a set of ties for as many unknowns as they determine, by Gaussian elimination. Chains, ties that repeat
/// others and nodes that are tied to themselves are then no special cases. It does not communicate.
class Elimination {
 public:
  /// A dependent unknown is the sum of multiples of free ones and of the ties' values, which are numbered in turn.
  struct Row {
    std::int64_t dependent;
    std::vector<TieTerm> masters, values;
    bool interpolates;
  };

  /// Earlier ties choose their dependents first. Throws if ties would lock the solution.
  Elimination(std::vector<TieGroup> groups, int dimension);

  const std::vector<Row>& rows() const { return rows_; }

  /// What the values, by group, add to each row. Throws if they contradict each other.
  std::vector<double> offsets(const std::vector<std::vector<double>>& values) const;

 private:
  struct Origin {
    std::size_t group;
    Point position;
  };
  /// A tie that follows from the others if this sum of values is zero.
  struct Repetition {
    std::size_t tie;
    std::vector<TieTerm> values;
  };

  void require_no_cycle(std::span<const Tie> ties, const std::vector<bool>& is_left_out) const;
  void substitute(Row& row) const;
  void add(const Tie& tie, std::size_t number);
  std::string describe(std::size_t tie) const;

  int dimension_;
  std::vector<std::string> names_;  // by group
  std::vector<Origin> origins_;     // by tie
  std::vector<Row> rows_;
  std::unordered_map<std::int64_t, std::size_t> row_of_;
  std::vector<Repetition> repetitions_;
};

}  // namespace weft::solvers

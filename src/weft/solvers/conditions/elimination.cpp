#include <weft/solvers/conditions/elimination.hpp>

#include <weft/base/fail.hpp>
#include <weft/solvers/conditions/nodes.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace weft::solvers {
namespace {

// A sum that knows whether its terms have cancelled.
struct GuardedSum {
  void add(double term) {
    net += term;
    gross += std::abs(term);
  }
  bool is_zero() const { return std::abs(net) <= tie_noise * gross; }

  double net = 0, gross = 0;
};

std::vector<TieTerm> uncancelled_terms(const std::map<std::int64_t, GuardedSum>& sums) {
  std::vector<TieTerm> terms;
  for (const auto& [unknown, sum] : sums) {
    if (!sum.is_zero()) terms.push_back({unknown, sum.net});
  }
  return terms;
}

bool is_periodic(const Tie& tie) { return tie.kind == TieKind::copy || tie.kind == TieKind::interpolation; }
bool is_slip(const Tie& tie) { return tie.kind == TieKind::given_normal || tie.kind == TieKind::estimated_normal; }
double magnitude_of(const TieTerm& term) { return std::abs(term.coefficient); }

// A tie's first unknown is its natural dependent, unless dividing by its coefficient would magnify errors.
std::size_t choose_dependent(const Tie& tie, const std::vector<TieTerm>& terms) {
  const auto largest = std::ranges::max_element(terms, {}, magnitude_of);
  const auto first = std::ranges::find(terms, tie.terms.front().unknown, &TieTerm::unknown);
  const bool suits = !is_slip(tie) && first != terms.end() && magnitude_of(*first) >= magnitude_of(*largest) / 10;
  return (suits ? first : largest) - terms.begin();
}

// On an edge between two periodic sides that do not match their partners, the two ties of a node agree only up to the
// error of interpolation. Both together would leave the edge no freedom, so the later one holds alone.
std::vector<bool> superseded_ties(std::span<const Tie> ties) {
  std::unordered_map<std::int64_t, std::vector<std::size_t>> rivals;
  for (std::size_t k = 0; k < ties.size(); ++k) {
    if (is_periodic(ties[k])) rivals[ties[k].terms.front().unknown].push_back(k);
  }
  std::vector<bool> is_superseded(ties.size());
  for (const auto& [unknown, list] : rivals) {
    if (std::ranges::none_of(list, [&](std::size_t k) { return ties[k].kind == TieKind::interpolation; })) continue;
    for (const std::size_t k : list) is_superseded[k] = k != list.back();
  }
  return is_superseded;
}

}  // namespace

Elimination::Elimination(std::vector<TieGroup> groups, int dimension) : dimension_(dimension) {
  std::vector<Tie> ties;
  for (TieGroup& group : groups) {
    for (Tie& tie : group.ties) {
      origins_.push_back({names_.size(), tie.position});
      ties.push_back(std::move(tie));
    }
    names_.push_back(group.name);
  }
  const std::vector<bool> is_left_out = superseded_ties(ties);
  require_no_cycle(ties, is_left_out);
  // Normals have unit length, so if they come last, what is left of one measures its angle to the other conditions.
  for (const bool slips : {false, true}) {
    for (std::size_t k = 0; k < ties.size(); ++k) {
      if (!is_left_out[k] && is_slip(ties[k]) == slips) add(ties[k], k);
    }
  }
  for (std::size_t k = rows_.size(); k-- > 0;) substitute(rows_[k]);
}

// Sides that interpolate each other could hold little but polynomials. This peels off the unknowns whose masters are
// all free or peeled, which leaves those that lead to a cycle.
void Elimination::require_no_cycle(std::span<const Tie> ties, const std::vector<bool>& is_left_out) const {
  struct Links {
    std::size_t open_masters = 0;
    std::vector<std::int64_t> followers;
  };
  std::unordered_map<std::int64_t, Links> links;
  for (std::size_t k = 0; k < ties.size(); ++k) {
    if (is_left_out[k] || !is_periodic(ties[k])) continue;
    const std::int64_t dependent = ties[k].terms.front().unknown;
    for (const TieTerm& master : std::span(ties[k].terms).subspan(1)) {
      links[master.unknown].followers.push_back(dependent);
      ++links[dependent].open_masters;
    }
  }
  std::vector<std::int64_t> peeled;
  for (const auto& [unknown, own] : links) {
    if (own.open_masters == 0) peeled.push_back(unknown);
  }
  for (std::size_t k = 0; k < peeled.size(); ++k) {
    for (const std::int64_t follower : links[peeled[k]].followers) {
      if (--links[follower].open_masters == 0) peeled.push_back(follower);
    }
  }
  for (std::size_t k = 0; k < ties.size(); ++k) {
    if (ties[k].kind != TieKind::interpolation || links[ties[k].terms.front().unknown].open_masters == 0) continue;
    fail("{} leads into a cycle of facets that follow each other and do not match; tag only one side of each pair",
         describe(k));
  }
}

// A row names only the dependents of later rows, so taking rows in order replaces each dependent once.
void Elimination::substitute(Row& row) const {
  std::map<std::int64_t, GuardedSum> masters, values;
  std::map<std::size_t, GuardedSum> pending;
  const auto add_multiple = [&](const Row& other, double factor) {
    for (const auto [unknown, coefficient] : other.masters) {
      const auto found = row_of_.find(unknown);
      (found == row_of_.end() ? masters[unknown] : pending[found->second]).add(factor * coefficient);
    }
    for (const auto [tie, coefficient] : other.values) values[tie].add(factor * coefficient);
    row.interpolates = row.interpolates || other.interpolates;
  };
  add_multiple(row, 1);
  while (!pending.empty()) {
    const auto next = pending.extract(pending.begin());
    if (!next.mapped().is_zero()) add_multiple(rows_[next.key()], next.mapped().net);
  }
  row.masters = uncancelled_terms(masters);
  row.values = uncancelled_terms(values);
}

void Elimination::add(const Tie& tie, std::size_t number) {
  // The sum of this row's terms is zero, until it is solved for one of them.
  Row row{-1, tie.terms, {{static_cast<std::int64_t>(number), -1}}, tie.kind == TieKind::interpolation};
  substitute(row);
  if (row.masters.empty()) {
    repetitions_.push_back({number, std::move(row.values)});
    return;
  }

  // What is left of a tie that repeats others but for an error of discretisation would be a false condition.
  constexpr double distinct = 0.5;  // the sine of 30 degrees
  const bool is_inexact = tie.kind == TieKind::estimated_normal || (row.interpolates && tie.kind != TieKind::general);
  double left_over = 0;
  for (const TieTerm& term : row.masters) left_over += magnitude_of(term);
  if (is_inexact && left_over < distinct) {
    fail(
        "{} nearly repeats other conditions, and together they would lock the solution there. Give one SlipBC for "
        "all of a smooth wall, and give it exact normals and matching sides where it meets a PeriodicBC",
        describe(number));
  }

  const std::size_t chosen = choose_dependent(tie, row.masters);
  const TieTerm pivot = row.masters[chosen];
  row.dependent = pivot.unknown;
  row.masters.erase(row.masters.begin() + static_cast<std::ptrdiff_t>(chosen));
  for (std::vector<TieTerm>* terms : {&row.masters, &row.values}) {
    for (TieTerm& term : *terms) term.coefficient /= -pivot.coefficient;
  }
  row_of_.emplace(row.dependent, rows_.size());
  rows_.push_back(std::move(row));
}

std::vector<double> Elimination::offsets(const std::vector<std::vector<double>>& values) const {
  std::vector<double> all, largest(values.size());
  for (std::size_t group = 0; group < values.size(); ++group) {
    for (const double value : values[group]) {
      if (!std::isfinite(value)) fail("the value of {} is not finite", describe(all.size()));
      largest[group] = std::max(largest[group], std::abs(value));
      all.push_back(value);
    }
  }
  const auto sum_of = [&](const std::vector<TieTerm>& terms) {
    double sum = 0;
    for (const auto [tie, coefficient] : terms) sum += coefficient * all[tie];
    return sum;
  };
  for (const auto& [tie, terms] : repetitions_) {
    // A value such as sin(pi) is zero only beside the others of its condition.
    double scale = 0;
    for (const TieTerm& term : terms) scale += magnitude_of(term) * largest[origins_[term.unknown].group];
    if (std::abs(sum_of(terms)) <= tie_noise * scale) continue;
    std::vector<std::string> others;
    for (const TieTerm& term : terms) {
      const std::string& name = names_[origins_[term.unknown].group];
      if (std::cmp_not_equal(term.unknown, tie) && std::ranges::count(others, name) == 0) others.push_back(name);
    }
    fail("{} contradicts {}{}, by {:.3g}", describe(tie), others.empty() ? "itself" : "a ",
         fmt::join(others, " and a "), std::abs(sum_of(terms)));
  }
  std::vector<double> offsets(rows_.size());
  std::ranges::transform(rows_, offsets.begin(), sum_of, &Row::values);
  return offsets;
}

std::string Elimination::describe(std::size_t tie) const {
  return fmt::format("the {} at {}", names_[origins_[tie].group], point_text(origins_[tie].position, dimension_));
}

}  // namespace weft::solvers

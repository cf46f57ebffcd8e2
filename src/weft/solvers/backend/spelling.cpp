#include <weft/solvers/backend/spelling.hpp>

#include <weft/solvers/backend/known_keys.hpp>

#include <algorithm>
#include <cctype>
#include <vector>

namespace weft::solvers {
namespace {

// The number of letters to insert, drop, replace or swap with a neighbour.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector distance(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = distance[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      best = std::min(
          {distance[i - 1][j] + 1, distance[i][j - 1] + 1, distance[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = std::min(best, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance[a.size()][b.size()];
}

std::string with_numbers_blanked(const std::string& key) {
  std::string blanked;
  for (const unsigned char letter : key) {
    if (std::isdigit(letter) == 0) {
      blanked += static_cast<char>(letter);
    } else if (!blanked.ends_with('#')) {
      blanked += '#';
    }
  }
  return blanked;
}

std::string first_word(const std::string& key) { return key.substr(0, key.find('_')); }

std::optional<std::string> closest_known_key(const std::string& key) {
  std::optional<std::string> closest;
  std::size_t least = 3;
  for (const std::string& candidate : known_keys()) {
    // Two edits turn -ksp_rtol into -ts_rtol, which belongs to something else.
    const std::size_t allowed = first_word(key) == first_word(candidate) ? 2 : 1;
    if (key.size() > candidate.size() + allowed) continue;
    if (const std::size_t distance = edit_distance(key, candidate); distance <= allowed && distance < least) {
      least = distance;
      closest = candidate;
    }
  }
  return closest;
}

// The right spelling of a word that leads to an inner solver, as in -fieldsplit_0_mg_levels_pc_type.
std::optional<std::string> inner_solver_word(const std::string& word) {
  if (with_numbers_blanked(word) == "#") return word;
  for (std::string known :
       {"sub", "mg", "npc", "inner", "upper", "lsc", "levels", "coarse", "fieldsplit", "redundant"}) {
    if (edit_distance(word.substr(0, 2 * known.size()), known) <= known.size() / 5) return known;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> intended_key(const std::string& key) {
  std::string rest = key.substr(0, key.find('='));
  std::ranges::replace(rest, '-', '_');
  std::string intended;
  while (const auto word = inner_solver_word(first_word(rest))) {
    intended += *word + '_';
    rest.erase(0, first_word(rest).size() + 1);
  }
  const auto closest = closest_known_key(with_numbers_blanked(rest));
  if (!closest) return std::nullopt;
  intended += *closest == with_numbers_blanked(rest) ? rest : *closest;
  return intended == key ? std::nullopt : std::optional(intended);
}

}  // namespace weft::solvers

#include <weft/solvers/backend/options.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/log.hpp>
#include <weft/base/lower_case.hpp>
#include <weft/base/run_then.hpp>
#include <weft/solvers/backend/errors.hpp>
#include <weft/solvers/backend/spelling.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <iomanip>
#include <set>
#include <sstream>
#include <utility>

namespace weft::solvers {
namespace {

using Settings = std::map<std::string, std::string>;

Options* active = nullptr;

// PETSc's keys ignore case.
bool is_key(const std::string& word) {
  PetscBool valid = PETSC_FALSE;
  PETSC_TRY(PetscOptionsValidKey(word.c_str(), &valid));
  return valid == PETSC_TRUE;
}

// Like PETSc's own parser, but that one skips a word that belongs to no key, as in "pc_type lu".
Settings parse(const std::string& text, const std::function<void(const std::string&)>& on_stray_word) {
  Settings settings;
  std::string* awaited_value = nullptr;
  std::istringstream words(text);
  for (std::string word; words >> std::quoted(word);) {
    if (is_key(word)) {
      awaited_value = &(settings[lower_case(word.substr(1))] = "");
    } else if (awaited_value != nullptr) {
      *std::exchange(awaited_value, nullptr) = word;
    } else {
      on_stray_word(word);
    }
  }
  return settings;
}

// PETSc's global database, which also holds what PETSC_OPTIONS and -options_file say.
Settings command_line() {
  char* all = nullptr;
  PETSC_TRY(PetscOptionsGetAll(nullptr, &all));
  const std::string text = all;
  PETSC_TRY(PetscFree(all));
  return parse(text, [](const std::string&) {});
}

bool was_read(PetscOptions database, const std::string& key) {
  PetscBool used = PETSC_FALSE;
  PETSC_TRY(PetscOptionsUsed(database, key.c_str(), &used));
  return used == PETSC_TRUE;
}

void note_use_on_command_line(const std::string& key) {
  PETSC_TRY(PetscOptionsFindPair(nullptr, nullptr, ("-" + key).c_str(), nullptr, nullptr));
}

// A solve in a time loop would repeat itself.
void warn_once(const std::string& message) {
  static std::set<std::string> given;
  if (given.insert(message).second) warn(message);
}

}  // namespace

Options::Options(const std::string& text, std::string prefix) : prefix_(lower_case(std::move(prefix))) {
  if (!prefix_.empty() && !prefix_.ends_with('_')) prefix_ += '_';
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (!std::ranges::all_of(prefix_, is_plain) || !is_key("-" + prefix_ + "key")) {
    fail("a solver's prefix is a letter and then letters, digits and underscores, unlike '{}'", prefix_);
  }
  const auto refuse = [&](const std::string& word) {
    fail("'{}' in the solver options \"{}\" is neither a key, which starts with a dash, nor a key's value", word, text);
  };
  for (const auto& [key, value] : parse(text, refuse)) entries_[prefix_ + key] = {value, Source::program};
  for (const auto& [key, value] : command_line()) {
    if (key.starts_with(prefix_) || key == "help") entries_[key] = {value, Source::command_line};
  }
}

bool Options::is_given(const std::string& key) const {
  const auto entry = entries_.find(prefix_ + key);
  return entry != entries_.end() && entry->second.source != Source::weft;
}

std::optional<std::string> Options::value(const std::string& key) const {
  const auto entry = entries_.find(prefix_ + key);
  return entry == entries_.end() ? std::nullopt : std::optional(entry->second.value);
}

std::optional<std::string> Options::consume(const std::string& key) {
  if (const auto entry = entries_.find(prefix_ + key); entry != entries_.end()) entry->second.used = true;
  return value(key);
}

void Options::set_default(const std::string& key, const std::string& value) {
  entries_.try_emplace(prefix_ + key, Entry{value, Source::weft});
}

void Options::overwrite(const std::string& key, const std::string& value) {
  set_default(key, value);
  entries_[prefix_ + key].value = value;
}

void Options::run(const std::function<void()>& calls) {
  if (database_ != nullptr) fail("a solver cannot be used from within its own preconditioner");
  PETSC_TRY(PetscOptionsCreate(&database_));
  const auto load_and_call = [&] {
    activate();
    for (const auto& [key, entry] : entries_) {
      if (key == prefix_ + "mat_type") continue;  // PETSc would give that type to the matrix of -snes_mf_operator
      PETSC_TRY(PetscOptionsSetValue(database_, ("-" + key).c_str(), entry.value.c_str()));
    }
    calls();
  };
  run_then(load_and_call, [&] {
    deactivate();
    for (auto& [key, entry] : entries_) {
      entry.used = entry.used || was_read(database_, key);
      if (entry.used && entry.source == Source::command_line) note_use_on_command_line(key);
    }
    PETSC_TRY(PetscOptionsDestroy(&database_));
  });
}

void Options::run_outside(const std::function<void()>& code) {
  Options& interrupted = *active;
  interrupted.deactivate();
  run_then(code, [&] { interrupted.activate(); });
}

void Options::activate() {
  PETSC_TRY(PetscOptionsPush(database_));
  active = this;
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  outer_locale_ = uselocale(plain);
}

void Options::deactivate() {
  if (outer_locale_ != nullptr) uselocale(std::exchange(outer_locale_, nullptr));
  active = nullptr;
  PETSC_TRY(PetscOptionsPop());
}

void Options::check_use(bool all_set_up) {
  if (checked_) return;
  // Rank 0 decides, since ranks read the options of their own blocks.
  world().fail_together([&] {
    for (const auto& [key, entry] : entries_) {
      if (world().rank() != 0 || entry.used || entry.source == Source::weft || !key.starts_with(prefix_)) continue;
      if (const auto intended = intended_key(key.substr(prefix_.size()))) {
        const bool in_program = entry.source == Source::program;
        fail("the solver option -{} {} is unknown: did you mean -{}{}?", in_program ? key.substr(prefix_.size()) : key,
             in_program ? "in .options" : "on the command line", in_program ? "" : prefix_, *intended);
      }
      if (all_set_up && entry.source == Source::program) {
        warn_once(fmt::format("the solver did not use its option -{}", key.substr(prefix_.size())));
      }
    }
  });
  checked_ = all_set_up;
}

void warn_of_unused_command_line_options() {
  for (const auto& [key, value] : command_line()) {
    const auto mentions = [words = "_" + key](const char* word) { return words.find(word) != std::string::npos; };
    if (!was_read(nullptr, key) &&
        std::ranges::any_of(std::array{"_ksp_", "_pc_", "_snes_", "_mat_", "_eps_"}, mentions)) {
      warn(fmt::format("no solver used the command-line option -{}", key));
    }
  }
}

}  // namespace weft::solvers

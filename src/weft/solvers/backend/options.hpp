#pragma once

#include <petscsys.h>

#include <clocale>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace weft::solvers {

/// The PETSc options of one solver: its defaults, overridden by the program's text, overridden by the command line.
/// They never enter PETSc's global database. Keys are written without their dash and the solver's prefix.
class Options {
 public:
  Options(const std::string& text, std::string prefix);

  const std::string& prefix() const { return prefix_; }

  /// Whether the program or the command line names the key.
  bool is_given(const std::string& key) const;

  /// The value in force, which is empty for a flag.
  std::optional<std::string> value(const std::string& key) const;

  /// The same for an option that Weft acts on itself, which counts as its use.
  std::optional<std::string> consume(const std::string& key);

  void set_default(const std::string& key, const std::string& value);
  void overwrite(const std::string& key, const std::string& value);

  /// Runs PETSc calls that see these options and no others, and read decimal points in any locale.
  void run(const std::function<void()>& calls);

  /// Runs the program's own code from within run(), with the global options back in place.
  static void run_outside(const std::function<void()>& code);

  /// Throws for an unused key that is close to a known one. Once `all_set_up`, so that every part of
  /// the solver has read its options, it warns of the program's other unused keys and checks no more. Collective.
  void check_use(bool all_set_up);

 private:
  enum class Source : std::uint8_t { weft, program, command_line };
  struct Entry {
    std::string value;
    Source source;
    bool used = false;
  };

  void activate();
  void deactivate();

  std::string prefix_;
  std::map<std::string, Entry> entries_;  // by key with its prefix
  PetscOptions database_ = nullptr;       // during run()
  locale_t outer_locale_ = nullptr;       // likewise
  bool checked_ = false;
};

/// Warns of options on the command line that look like a solver's, but that none has read.
void warn_of_unused_command_line_options();

}  // namespace weft::solvers

#pragma once

#include <weft/mesh/mesh.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace demos {

/// What every demo on a Mesh takes. The values at the time of parsing are the defaults.
struct CommonSettings {
  int size;
  int degree;  ///< 0 if there is no choice
  std::string output;
  int dimension = 2;
  std::string mesh_file;

  /// The mesh in the file, or else the unit square or cube with `cells` along each side.
  weft::Mesh mesh(int cells) const;
};

/// A demo's options, which have two dashes. Those with one are PETSc's, and the Runtime has read them.
class CommandLine {
 public:
  explicit CommandLine(const std::string& description);
  CommandLine(const std::string& description, CommonSettings& common);
  ~CommandLine();

  void add(const std::string& name, int& value, int least, const std::string& help);
  void add_text(const std::string& name, std::string& value, const std::string& help);
  void add_flag(const std::string& name, bool& value, const std::string& help);
  void add_positive(const std::string& name, double& value, const std::string& help);
  void add_choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                  const std::string& help);

  void exclude(const std::string& name, const std::string& other);

  /// Sets the values. After --help or a mistake it has printed a message, and returns the program's exit status.
  std::optional<int> parse(int argc, char** argv);

 private:
  std::unique_ptr<CLI::App> app_;
};

/// How the explicit demos run their loops.
struct ScheduleSettings {
  std::string schedule = "auto";
  int tile_size = 0, chain_length = 0;
  bool write_tiles = false;

  void add_to(CommandLine& command_line);
  void apply() const;
};

}  // namespace demos

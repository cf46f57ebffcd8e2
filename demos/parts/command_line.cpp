#include "command_line.hpp"

#include <weft/base/communicator.hpp>
#include <weft/base/error.hpp>
#include <weft/io/read_mesh.hpp>
#include <weft/mesh/generators.hpp>
#include <weft/op2/scheduling.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

namespace demos {
namespace {

bool is_option(const std::string& word) {
  return word.starts_with("--") || (word.size() > 1 && word[0] == '-' && std::isalpha(word[1]) != 0);
}

}  // namespace

weft::Mesh CommonSettings::mesh(int cells) const {
  if (!mesh_file.empty()) return weft::read_mesh(mesh_file);
  return dimension == 2 ? weft::unit_square(cells, cells) : weft::unit_cube(cells, cells, cells);
}

void ScheduleSettings::add_to(CommandLine& command_line) {
  command_line.add_choice("--schedule", schedule, {"auto", "eager", "untiled", "tiled", "tuned"}, "How loops run");
  command_line.add("--tile-size", tile_size, 0, "Elements in a tile; 0 leaves it to the cost model");
  command_line.add("--chain-length", chain_length, 0, "Loops that are tiled together; 0 leaves it to the cost model");
  command_line.add_flag("--tiles", write_tiles, "Tile the loops, and write the tiles for ParaView");
}

void ScheduleSettings::apply() const {
  using enum weft::op2::Tiling;
  if ((write_tiles || tile_size > 0 || chain_length > 0) && (schedule == "eager" || schedule == "untiled")) {
    throw weft::Error("--schedule " + schedule + " makes no tiles, so it goes with no option about them");
  }
  const bool tiles = schedule == "tiled" || write_tiles;
  const auto tiling = schedule == "untiled" ? off : schedule == "tuned" ? tuned : tiles ? on : automatic;
  weft::op2::set_scheduling(
      {.lazy = schedule != "eager", .tiling = tiling, .tile_size = tile_size, .chain_length = chain_length});
}

CommandLine::CommandLine(const std::string& description) : app_(std::make_unique<CLI::App>(description)) {
  app_->option_defaults()->always_capture_default();
  app_->footer("Options with one dash go to PETSc and override the demo's, as in -ksp_rtol 1e-8 -ksp_monitor.");
}

CommandLine::CommandLine(const std::string& description, CommonSettings& common) : CommandLine(description) {
  add_text("--mesh", common.mesh_file, "A Gmsh file, in place of the unit square or cube");
  add("--size", common.size, 1, "Cells along each side of the square or cube");
  app_->add_option("--dimension", common.dimension, "2 for the square, 3 for the cube")
      ->check(CLI::Range(2, 3).description(""));
  exclude("--mesh", "--size");
  exclude("--mesh", "--dimension");
  if (common.degree > 0) add("--degree", common.degree, 1, "The degree of the Lagrange elements");
  add_text("--output", common.output, "The folder for the results");
}

CommandLine::~CommandLine() = default;

void CommandLine::add(const std::string& name, int& value, int least, const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::Range(least, std::numeric_limits<int>::max()).description(""));
}

void CommandLine::add_text(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help);
}

void CommandLine::exclude(const std::string& name, const std::string& other) {
  app_->get_option(name)->excludes(other);
}

void CommandLine::add_flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::add_positive(const std::string& name, double& value, const std::string& help) {
  app_->add_option(name, value, help)->check([](const std::string& text) {
    const double number = std::strtod(text.c_str(), nullptr);
    return std::isfinite(number) && number > 0 ? "" : text + " is not a positive number";
  });
}

void CommandLine::add_choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                             const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::IsMember(choices));
}

std::optional<int> CommandLine::parse(int argc, char** argv) {
  // Slips such as -n or -size are kept, to be refused: PETSc would take them in silence.
  const auto is_for_petsc = [&](const std::string& word) {
    return is_option(word) && word.size() > 2 && word[1] != '-' &&
           (word == "-help" || app_->get_option_no_throw("-" + word) == nullptr);
  };
  std::vector<const char*> own{argv[0]};
  for (int i = 1; i < argc; ++i) {
    if (!is_for_petsc(argv[i])) {
      own.push_back(argv[i]);
    } else if (i + 1 < argc && !is_option(argv[i + 1])) {
      ++i;
    }
  }
  try {
    app_->parse(static_cast<int>(own.size()), own.data());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    return weft::world().rank() == 0 ? app_->exit(error) : error.get_exit_code();
  }
}

}  // namespace demos

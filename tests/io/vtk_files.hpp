#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace weft::test {

struct VtkPiece {
  std::vector<double> points;  ///< (points, 3)
  std::vector<std::int32_t> connectivity;
  std::vector<std::uint8_t> types;
  std::map<std::string, std::vector<double>> point_data;  ///< each (points, components)
};

/// The pieces of a .vtu or .pvtu file as VtkWriter lays it out.
std::vector<VtkPiece> read_pieces(const std::filesystem::path& file);

struct VtkStep {
  double time;
  std::filesystem::path file;
};

/// The steps of a .pvd file.
std::vector<VtkStep> read_steps(const std::filesystem::path& file);

}  // namespace weft::test

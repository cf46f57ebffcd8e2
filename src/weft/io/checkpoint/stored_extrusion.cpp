#include <weft/io/checkpoint/stored_extrusion.hpp>

#include <weft/base/fail.hpp>
#include <weft/io/checkpoint/stored_function.hpp>
#include <weft/mesh/extrusion.hpp>

namespace weft::checkpointing {
namespace {

struct ExtrusionStep {
  std::int64_t layers, geometric_dimension;
};

std::string extrusion_path(const Mesh& mesh) {
  return mesh.base() == nullptr ? "/mesh" : extrusion_path(*mesh.base()) + "/extrusion";
}

FunctionSpace space_of_coordinates(const Mesh& mesh) {
  return {mesh, {{{geometry_element(mesh), {mesh.geometric_dimension()}}}}};
}

std::vector<ExtrusionStep> stored_steps(const hdf5::Reader& file) {
  std::vector<ExtrusionStep> steps;
  world().fail_together([&] {
    for (std::string path = "/mesh"; std::ranges::count(file.members(path), "extrusion") > 0;) {
      if (steps.size() == 2) fail("its mesh is extruded more than twice");
      path += "/extrusion";
      steps.push_back(
          {file.number<std::int64_t>(path, "layers"), file.number<std::int64_t>(path, "geometric_dimension")});
    }
  });
  return steps;
}

std::vector<ExtrusionStep> steps_of(const Mesh& mesh) {
  if (mesh.base() == nullptr) return {};
  std::vector<ExtrusionStep> steps = steps_of(*mesh.base());
  steps.push_back({mesh.layers(), mesh.geometric_dimension()});
  return steps;
}

std::string steps_summary(const std::vector<ExtrusionStep>& steps) {
  std::string text;
  for (const auto& [layers, dim] : steps)
    text += fmt::format("{} {} layers in {}D", text.empty() ? "extruded by" : " and", layers, dim);
  return steps.empty() ? "not extruded" : text;
}

void require_sound_cells(const Mesh& mesh) {
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  world().fail_together([&] {
    for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
      const meshing::CellShapes shapes = meshing::shapes_of(mesh, block, coordinates);
      for (std::int32_t cell = 0, cells = shapes.size(); cell < cells; ++cell) {
        if (meshing::CellShape(shapes, cell).handedness() > meshing::Handedness::left)
          fail("cell {} has no volume, or is tangled", mesh.cell_number(block, cell));
      }
    }
  });
}

}  // namespace

void store_extrusion(hdf5::Writer& file, const Mesh& extruded) {
  const auto [layers, dim] = steps_of(extruded).back();
  file.add_group(extrusion_path(extruded), {{"layers", layers}, {"geometric_dimension", dim}});
  const FunctionSpace space = space_of_coordinates(extruded);
  store_values(file, extrusion_path(extruded), space, extruded.coordinates().read());
}

Mesh load_extrusions(const hdf5::Reader& file, Mesh mesh) {
  for (const auto& [layers, dim] : stored_steps(file)) {
    const bool fits = dim > mesh.dimension() && dim >= mesh.geometric_dimension() && dim <= 3;
    if (!fits || !std::in_range<int>(layers)) fail("its mesh cannot be {}", steps_summary({{layers, dim}}));
    mesh = meshing::extrude(mesh, static_cast<int>(layers), static_cast<int>(dim));
    const std::vector<double> coordinates = stored_coordinates(file, mesh);
    std::ranges::copy(coordinates, mesh.coordinates().write().begin());
    require_sound_cells(mesh);
  }
  return mesh;
}

void check_extrusions(const hdf5::Reader& file, const Mesh& mesh) {
  const std::string stored = steps_summary(stored_steps(file)), given = steps_summary(steps_of(mesh));
  if (stored != given) fail("it was saved on a different mesh ({}) from this one ({})", stored, given);
}

std::vector<double> stored_coordinates(const hdf5::Reader& file, const Mesh& extruded) {
  return load_values(file, extrusion_path(extruded), space_of_coordinates(extruded));
}

}  // namespace weft::checkpointing

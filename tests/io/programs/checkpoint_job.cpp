// The jobs of checkpoint_jobs_test.py. Each ends with an error if what it loads is not what was saved.
//
//   checkpoint_job create FILE MESH      saves fields of seeded random values, on a mesh file or on "hybrid"
//   checkpoint_job copy FROM TO          loads them with their mesh, and saves them again
//   checkpoint_job combine FILE OTHER    loads fields of one file onto the mesh of another
//   checkpoint_job series FOLDER STEPS   goes on from the folder's checkpoint, if any; the field is the step's number
#include <weft/weft.hpp>

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "support/meshes.hpp"

namespace {

using namespace weft;

void require(bool holds, const std::string& statement) {
  if (world().any(!holds)) throw Error("expected that " + statement);
}

std::vector<Function> fields(const Mesh& mesh) {
  return {Function(FunctionSpace(mesh, Lagrange(3)), "cubic").randomise(1),
          Function(FunctionSpace(mesh, mesh.is_affine() ? RT(2) * N1curl(2) : DG(2)), "jumping").randomise(3),
          Function(FunctionSpace(mesh, Lagrange(2, {3}) * Real() * Quadrature(2) * Lagrange(5)), "mixed").randomise(2)};
}

std::vector<Function> checked_fields(const Checkpoint& saved, const Mesh& mesh) {
  std::vector<Function> loaded;
  for (const Function& expected : fields(mesh)) {
    loaded.push_back(saved.function(expected.name(), mesh));
    require(std::ranges::equal(loaded.back().dat().read(), expected.dat().read()), "no bit has changed");
  }
  return loaded;
}

void run_series(const std::filesystem::path& folder, int steps) {
  const Function u(FunctionSpace(unit_square(40, 40), Lagrange(2)), "u");
  std::int64_t step = 0;
  if (world().any(exists(folder / "state.h5"))) {
    const Checkpoint saved(folder / "state.h5");
    saved.load("u", u);
    step = saved.integer("step") + 1;
    require(std::ranges::all_of(u.dat().read(), [&](double x) { return x == saved.time(); }), "u is of its time");
  }
  VtkWriter series(folder / "u.pvd", {.append = true});
  for (const std::int64_t end = step + steps; step < end; ++step) {
    const auto time = static_cast<double>(step);
    std::ranges::fill(u.dat().write(), time);
    series.write(time, {u});
    write_checkpoint(folder / "state.h5", {.functions = {u}, .time = time, .scalars = {{"step", step}}});
    if (world().rank() == world().size() - 1) std::cout << step << ' ' << getpid() << '\n' << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "create") {
    const auto bend = [](const Point& p) { return Point{p[0] + p[1] * p[1] / 5, p[1], p[2]}; };
    const Mesh mesh =
        words.at(2) == "hybrid" ? test::mapped(test::hybrid(CellType::hexahedron, 3), 3, 3, bend) : read_mesh(words[2]);
    write_checkpoint(words.at(1), {.functions = fields(mesh), .time = 0.1});
  } else if (words[0] == "copy") {
    const Checkpoint saved(words.at(1));
    write_checkpoint(words.at(2), {.functions = checked_fields(saved, saved.mesh()), .time = saved.time()});
  } else if (words[0] == "combine") {
    const Checkpoint first(words.at(1)), second(words.at(2));
    const Function a = first.function("cubic"), b = checked_fields(second, first.mesh())[0];
    require(assemble_scalar(a * a * dx) > 0 && assemble_scalar(pow(a - b, 2) * dx) == 0, "the fields are equal");
  } else {
    run_series(words.at(1), std::stoi(words.at(2)));
  }
}

// The members of CahnHilliard that stop and resume a run.
#include "cahn_hilliard_model.hpp"

#include <weft/base/error.hpp>
#include <weft/io/checkpoint.hpp>

#include <fmt/format.h>

namespace demos {

void CahnHilliard::save(const std::filesystem::path& file, int steps_taken) const {
  weft::write_checkpoint(file, {.functions = {concentration(), potential()},
                                .time = steps_taken * parameters_.dt,
                                .scalars = {{"step", steps_taken}, {"dt", parameters_.dt}, {"substep", dt_.value()}}});
}

int CahnHilliard::restore(const std::filesystem::path& file) {
  const weft::Checkpoint saved(file);
  if (saved.real("dt") != parameters_.dt) {
    throw weft::Error(
        fmt::format("'{}' is of a run with dt = {}, not {}", file.string(), saved.real("dt"), parameters_.dt));
  }
  for (const weft::Function& field : {concentration(), potential()}) saved.load(field.name(), field);
  dt_.assign(saved.real("substep"));
  return static_cast<int>(saved.integer("step"));
}

}  // namespace demos

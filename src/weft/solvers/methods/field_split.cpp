#include <weft/solvers/methods/field_split.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/fields.hpp>

#include <petscksp.h>

#include <algorithm>
#include <sstream>

namespace weft::solvers {
namespace {

Handle<IS> index_set(const Split& split) {
  const Layout& layout = split.front().layout();
  std::vector<PetscInt> indices;
  for (const FunctionSpace& field : split) {
    for (const std::int32_t unknown : field.owned_unknowns()) {
      indices.push_back(static_cast<PetscInt>(layout.nodes.first_global_index() * layout.block_size + unknown));
    }
  }
  if (split.size() > 1) std::ranges::sort(indices);
  Handle<IS> set(
      [&](IS* is) { return ISCreateGeneral(world().handle(), indices.size(), indices.data(), PETSC_COPY_VALUES, is); });
  // Multigrid and nested splits tell the components of a vector field apart by this.
  if (split.size() == 1) PETSC_TRY(ISSetBlockSize(set, split.front().component_count()));
  return set;
}

}  // namespace

std::vector<Split> choose_splits(const FunctionSpace& space, Options& options) {
  const std::vector<FunctionSpace> fields = fields_of(space);
  if (fields.size() == 1) fail("a field split needs a mixed or vector space, not {}", to_string(space.element()));

  std::vector<Split> splits;
  std::vector<int> uses(fields.size());
  while (const auto list = options.consume(fmt::format("pc_fieldsplit_{}_fields", splits.size()))) {
    Split& split = splits.emplace_back();
    std::istringstream items(*list + ",");
    for (std::string item; std::getline(items, item, ',');) {
      std::size_t field = 0;
      while (field < fields.size() && item != std::to_string(field)) ++field;
      if (field == fields.size()) {
        fail("-pc_fieldsplit_{}_fields names '{}', but the fields are 0 to {}", splits.size() - 1, item, field - 1);
      }
      split.push_back(fields[field]);
      ++uses[field];
    }
  }
  if (splits.empty()) {
    for (const FunctionSpace& field : fields) splits.push_back({field});
  } else if (std::ranges::count(uses, 1) != std::ssize(uses)) {
    fail("the -pc_fieldsplit_N_fields options must name each of the {} fields once", fields.size());
  }
  return splits;
}

void set_splits(PC pc, const std::vector<Split>& splits) {
  for (std::size_t i = 0; i < splits.size(); ++i) {
    PETSC_TRY(PCFieldSplitSetIS(pc, std::to_string(i).c_str(), index_set(splits[i])));
  }
}

std::vector<PC> split_preconditioners(PC pc) {
  PetscInt count = 0;
  KSP* solvers = nullptr;
  PETSC_TRY(PCFieldSplitGetSubKSP(pc, &count, &solvers));
  std::vector<PC> preconditioners(count);
  for (PetscInt i = 0; i < count; ++i) PETSC_TRY(KSPGetPC(solvers[i], &preconditioners[i]));
  PETSC_TRY(PetscFree(solvers));
  return preconditioners;
}

}  // namespace weft::solvers

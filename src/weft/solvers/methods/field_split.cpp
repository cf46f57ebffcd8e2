#include <weft/solvers/methods/field_split.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/fields.hpp>
#include <weft/solvers/methods/null_space.hpp>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace weft::solvers {
namespace {

std::vector<std::int32_t> unknowns_of(const Split& split) {
  std::vector<std::int32_t> unknowns;
  for (const FunctionSpace& field : split) std::ranges::copy(field.owned_unknowns(), std::back_inserter(unknowns));
  if (split.size() > 1) std::ranges::sort(unknowns);
  return unknowns;
}

// A null vector of the whole matrix is one of a split's block only if it is zero elsewhere.
std::vector<Function> modes_within(std::vector<Function> modes, const std::vector<std::int32_t>& unknowns) {
  std::erase_if(modes, [&](const Function& mode) {
    const auto values = mode.dat().read();
    const auto inside = std::ranges::count_if(unknowns, [&](std::int32_t i) { return values[i] != 0; });
    return world().any(inside != std::ranges::count_if(values, [](double value) { return value != 0; }));
  });
  return modes;
}

std::vector<Split> choose_splits(const Split& whole, Options& options, const std::string& path) {
  const std::vector<FunctionSpace> fields = whole.size() > 1 ? whole : fields_of(whole.front());
  if (fields.size() == 1) {
    fail("a field split needs a mixed or vector space, not {}", to_string(whole.front().element()));
  }

  std::vector<Split> splits;
  std::vector<int> uses(fields.size());
  while (const auto list = options.consume(fmt::format("{}pc_fieldsplit_{}_fields", path, splits.size()))) {
    Split& split = splits.emplace_back();
    std::istringstream items(*list + ",");
    for (std::string item; std::getline(items, item, ',');) {
      std::size_t field = 0;
      while (field < fields.size() && item != std::to_string(field)) ++field;
      if (field == fields.size()) {
        fail("-{}pc_fieldsplit_{}_fields names '{}', but the fields are 0 to {}", path, splits.size() - 1, item,
             field - 1);
      }
      split.push_back(fields[field]);
      ++uses[field];
    }
  }
  if (splits.empty()) {
    for (const FunctionSpace& field : fields) splits.push_back({field});
  } else if (std::ranges::count(uses, 1) != std::ssize(uses)) {
    fail("the -{}pc_fieldsplit_N_fields options must name each of the {} fields once", path, fields.size());
  }
  return splits;
}

}  // namespace

Handle<IS> index_set(const Split& split, const Split& whole) {
  const std::vector<std::int32_t> unknowns = unknowns_of(split), all = unknowns_of(whole);
  const std::vector<std::size_t> sizes = world().all_gather(all.size());
  const std::size_t first = std::reduce(sizes.begin(), sizes.begin() + world().rank());
  std::vector<PetscInt> indices;
  for (std::size_t i = 0; indices.size() < unknowns.size(); ++i) {
    if (all[i] == unknowns[indices.size()]) indices.push_back(static_cast<PetscInt>(first + i));
  }
  Handle<IS> set(
      [&](IS* is) { return ISCreateGeneral(world().handle(), indices.size(), indices.data(), PETSC_COPY_VALUES, is); });
  // Multigrid tells the components of a vector field apart by this.
  if (split.size() == 1) PETSC_TRY(ISSetBlockSize(set, split.front().collapse().layout().block_size));
  return set;
}

bool FieldSplit::is_wanted(const Options& options, const std::string& path) {
  return options.value(path + "pc_type") == "fieldsplit" && !options.is_given(path + "pc_fieldsplit_block_size") &&
         !options.is_given(path + "pc_fieldsplit_detect_saddle_point");
}

FieldSplit::FieldSplit(const Split& whole, Options& options, const std::string& path)
    : whole_(whole), splits_(choose_splits(whole, options, path)) {
  for (std::size_t i = 0; i < splits_.size(); ++i) {
    if (const std::string inner = fmt::format("{}fieldsplit_{}_", path, i); is_wanted(options, inner)) {
      nested_.emplace_back(splits_[i], options, inner);
      nested_in_.push_back(i);
    }
  }
}

void FieldSplit::define(KSP ksp, const SolverOptions& given) const {
  for (std::size_t i = 0; i < splits_.size(); ++i) {
    const std::vector<std::int32_t> unknowns = unknowns_of(splits_[i]);
    const Handle<IS> set = index_set(splits_[i], whole_);
    const auto attach = [&](const char* name, const std::vector<Function>& modes) {
      if (const auto span = span_on(modes, unknowns)) PETSC_TRY(PetscObjectCompose(set.object(), name, span->object()));
    };
    attach("nullspace", modes_within(given.nullspace, unknowns));
    attach("nearnullspace", given.near_nullspace);
    PETSC_TRY(PCFieldSplitSetIS(preconditioner_of(ksp), std::to_string(i).c_str(), set));
  }
}

void FieldSplit::define_nested(KSP ksp, const SolverOptions& given) const {
  for (std::size_t k = 0; k < nested_.size(); ++k) {
    KSP inner = split_solvers(ksp).at(nested_in_[k]);
    nested_[k].define(inner, given);
    nested_[k].define_nested(inner, given);
  }
}

std::vector<KSP> split_solvers(KSP ksp) {
  PetscInt count = 0;
  KSP* array = nullptr;
  PETSC_TRY(KSPSetUp(ksp));
  PETSC_TRY(PCFieldSplitGetSubKSP(preconditioner_of(ksp), &count, &array));
  std::vector<KSP> solvers(array, array + count);
  PETSC_TRY(PetscFree(array));
  return solvers;
}

PC preconditioner_of(KSP ksp) {
  PC pc = nullptr;
  PETSC_TRY(KSPGetPC(ksp, &pc));
  return pc;
}

}  // namespace weft::solvers

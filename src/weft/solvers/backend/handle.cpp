#include <weft/solvers/backend/handle.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <petsc/private/petscimpl.h>

#include <map>
#include <set>
#include <vector>

namespace weft::solvers {
namespace {

struct Registry {
  std::map<std::int64_t, PetscObject> objects;  // by serial number, on which all ranks agree
  std::set<std::int64_t> parked;
  bool has_one_rank = world().size() == 1;
};

// Plain values, so that handles with static lifetime can still read them.
Registry* registry = nullptr;
std::int64_t latest_serial = 0;

bool is_live(std::int64_t serial) { return petsc_is_running() && registry->objects.contains(serial); }

void destroy(std::int64_t serial) {
  PetscObject object = registry->objects.extract(serial).mapped();
  registry->parked.erase(serial);
  // An object whose work an error has cut short may object. That error has been reported already.
  const ErrorTrap silence;
  (void)PetscObjectDestroy(&object);
}

void destroy_those_parked_everywhere() {
  if (registry->has_one_rank) return;
  std::vector<std::int64_t> candidates(registry->parked.begin(), registry->parked.end());
  world().broadcast(candidates);
  if (candidates.empty()) return;
  std::vector<int> everywhere(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) everywhere[i] = registry->parked.contains(candidates[i]) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, everywhere.data(), static_cast<int>(everywhere.size()), MPI_INT, MPI_MIN,
                world().handle());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (everywhere[i] != 0) destroy(candidates[i]);
  }
}

}  // namespace

bool petsc_is_running() { return registry != nullptr && PetscFinalizeCalled == PETSC_FALSE; }

void open_handles() { registry = new Registry; }

void close_handles() {
  while (petsc_is_running() && !registry->objects.empty()) destroy(registry->objects.begin()->first);
  delete std::exchange(registry, nullptr);
}

ObjectHandle::ObjectHandle(const std::function<PetscObject()>& create) {
  if (!petsc_is_running()) fail("PETSc is not running: matrices and solvers need a live weft::Runtime");
  destroy_those_parked_everywhere();
  object_ = create();
  serial_ = ++latest_serial;
  registry->objects.emplace(serial_, object_);
}

ObjectHandle::~ObjectHandle() {
  if (!is_live(serial_)) return;
  if (registry->has_one_rank) {
    destroy(serial_);
  } else {
    registry->parked.insert(serial_);
  }
}

PetscObject ObjectHandle::object() const {
  if (!is_live(serial_)) fail("a matrix, vector or solver is used after the end of the Runtime that it was made in");
  return object_;
}

bool ObjectHandle::is_shared() const {
  PetscInt references = 0;
  return is_live(serial_) && PetscObjectGetReference(object_, &references) == 0 && references > 1;
}

PetscObjectState state_of(const ObjectHandle& handle) {
  PetscObjectState state = 0;
  PETSC_TRY(PetscObjectStateGet(handle.object(), &state));
  return state;
}

void mark_changed(const ObjectHandle& handle) { PETSC_TRY(PetscObjectStateIncrease(handle.object())); }

}  // namespace weft::solvers

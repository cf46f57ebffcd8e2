#pragma once

#include <weft/solvers/backend/errors.hpp>

#include <cstdint>
#include <utility>

namespace weft::solvers {

/// False once the Runtime or PETSc has stopped, which takes all handles' objects with it.
bool petsc_is_running();

/// Opens and closes the time in which handles can be made. Closing destroys every object, and is collective.
void open_handles();
void close_handles();

/// Owns a reference to a PETSc object on all ranks.
///
/// Destroying such an object may communicate, and ranks may drop their handles in different orders. So a destructor
/// only parks it, and the next handle that is made destroys those parked on every rank, oldest first.
class ObjectHandle {
 public:
  ObjectHandle(ObjectHandle&& other) noexcept : object_(other.object_), serial_(std::exchange(other.serial_, 0)) {}
  ObjectHandle& operator=(ObjectHandle&&) = delete;
  ~ObjectHandle();

  PetscObject object() const;

  /// Whether anything else holds a reference.
  bool is_shared() const;

 protected:
  explicit ObjectHandle(const std::function<PetscObject()>& create);

 private:
  PetscObject object_;
  std::int64_t serial_;
};

template <class Object>
class Handle : public ObjectHandle {
 public:
  /// `create` is a PETSc call that stores a new object through its argument. Collective.
  explicit Handle(const std::function<PetscErrorCode(Object*)>& create)
      : ObjectHandle([&] {
          Object made = nullptr;
          PETSC_TRY(create(&made));
          return reinterpret_cast<PetscObject>(made);
        }) {}

  operator Object() const { return reinterpret_cast<Object>(object()); }
};

/// PETSc's counter of changes to an object's values.
PetscObjectState state_of(const ObjectHandle& handle);
void mark_changed(const ObjectHandle& handle);

}  // namespace weft::solvers

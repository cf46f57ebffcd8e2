#pragma once

#include <weft/base/communicator.hpp>

#include <functional>

namespace weft {

/// Starts MPI and PETSc, unless the program already has, and stops what it started. Create one first thing in main.
class Runtime {
 public:
  Runtime(int& argc, char**& argv, MPI_Comm ranks = MPI_COMM_WORLD);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  int rank() const { return world().rank(); }
  int size() const { return world().size(); }

  /// A part of Weft that starts after MPI and stops before it.
  struct Service {
    std::function<void(int& argc, char**& argv)> start;
    std::function<void()> drain;  ///< finishes its work, before any service stops
    std::function<void()> stop;
  };

  /// Call during static initialisation. Returns true, so that it can initialise a constant.
  static bool add_service(Service service);

 private:
  bool owns_mpi_ = false;
  int exceptions_at_start_;
};

}  // namespace weft

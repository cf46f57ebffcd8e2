#pragma once

#include <weft/base/communicator.hpp>

namespace weft {

/// What `ask` makes of those of some ranks that share this one's machine. Collective.
template <class Ask>
auto ask_own_machine(const Communicator& ranks, const Ask& ask) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  auto answer = ask(Communicator(machine));
  MPI_Comm_free(&machine);
  return answer;
}

}  // namespace weft

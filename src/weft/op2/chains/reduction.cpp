#include <weft/op2/chains/reduction.hpp>

#include <weft/base/communicator.hpp>
#include <weft/kernels/reduction.hpp>

#include <algorithm>

namespace weft::op2 {

// Each on cache lines of its own.
PartialResults::PartialResults(const Storage& global, Access access, int lanes)
    : access_(access), lanes_(lanes), stride_((global.element_bytes() + 127) / 128 * 128), values_(lanes * stride_) {}

void PartialResults::reset(const Storage& global) const {
  kernels::visit(global.type(), [&]<class T>(T) {
    for (int lane = 0; lane < lanes_; ++lane) {
      std::fill_n(static_cast<T*>(of_lane(lane)), global.dim(), kernels::neutral_value<T>(access_));
    }
  });
}

void PartialResults::finish(Storage& global, bool keep) const {
  const int dim = global.dim(), ranks = world().size();
  kernels::visit(global.type(), [&]<class T>(T) {
    const auto fold = [&](T* total, const T* part) {
      for (int c = 0; c < dim; ++c) kernels::reduce_into(total[c], part[c], access_);
    };
    T* parts = static_cast<T*>(of_lane(0));
    for (int lane = 1; lane < lanes_; ++lane) fold(parts, static_cast<const T*>(of_lane(lane)));
    std::vector<T> everyones;
    if (ranks > 1) {
      // MPI's own reductions promise neither an order nor that a NaN survives a minimum.
      everyones.resize(std::size_t{1} * ranks * dim);
      MPI_Allgather(parts, dim, mpi_type<T>(), everyones.data(), dim, mpi_type<T>(), world().handle());
      parts = everyones.data();
    }
    for (int rank = 0; keep && rank < ranks; ++rank) fold(global.data<T>(), parts + std::size_t{1} * rank * dim);
  });
}

}  // namespace weft::op2

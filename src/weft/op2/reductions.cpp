#include <weft/op2/reductions.hpp>

#include <weft/base/communicator.hpp>
#include <weft/kernels/reduction.hpp>

#include <algorithm>

namespace weft::op2 {
namespace {

template <class T>
void fold_rows(std::span<const T> rows, std::span<T> total, Access access) {
  for (std::size_t k = 0; k < rows.size(); ++k) kernels::reduce_into(total[k % total.size()], rows[k], access);
}

}  // namespace

Reductions::Reductions(const Loop& loop) {
  for (std::size_t k = 0; k < loop.args.size(); ++k) {
    if (loop.args[k].is_global() && reduces(loop.args[k].access)) reductions_.push_back({k, &loop.args[k]});
  }
}

std::size_t Reductions::add_partials(std::size_t count) {
  for (Reduction& reduction : reductions_) {
    const Storage& global = *reduction.arg->storage;
    reduction.partials.resize((count_ + count) * global.element_bytes());
    kernels::visit(global.type(), [&]<class T>(T) {
      std::fill_n(reinterpret_cast<T*>(reduction.partials.data()) + count_ * global.dim(), count * global.dim(),
                  kernels::neutral_value<T>(reduction.arg->access));
    });
  }
  count_ += count;
  return count_ - count;
}

void Reductions::redirect(std::vector<void*>& data, std::size_t partial) {
  for (auto& [position, arg, partials] : reductions_)
    data[position] = &partials[partial * arg->storage->element_bytes()];
}

void Reductions::finish() {
  for (const Reduction& reduction : reductions_) {
    const Storage& global = *reduction.arg->storage;
    const Access access = reduction.arg->access;
    kernels::visit(global.type(), [&]<class T>(T) {
      std::vector<T> ours(global.dim(), kernels::neutral_value<T>(access)), everyones(ours.size() * world().size());
      fold_rows<T>({reinterpret_cast<const T*>(reduction.partials.data()), count_ * ours.size()}, ours, access);
      // MPI's own reductions promise neither an order nor that a NaN survives a minimum.
      MPI_Allgather(ours.data(), global.dim(), mpi_type<T>(), everyones.data(), global.dim(), mpi_type<T>(),
                    world().handle());
      fold_rows<T>(everyones, {global.data<T>(), ours.size()}, access);
    });
  }
}

}  // namespace weft::op2

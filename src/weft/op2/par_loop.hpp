#pragma once

#include <weft/kernels/reduction.hpp>
#include <weft/op2/loop.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::op2 {

/// Hands one argument of each element to a plain callable: a pointer to its values, or an array of such pointers for
/// a whole row of a map.
template <class T, Access Mode, Route Way>
class Cursor {
 public:
  using Value = std::conditional_t<Mode == Access::read, const T, T>;

  Cursor(const TypedArg<T, Mode, Way>& arg, void* data)
      : data_(static_cast<T*>(data)),
        dim_(arg.storage->dim()),
        map_(arg.map ? arg.map->values().data() + arg.entry.value_or(0) : nullptr),
        arity_(arg.map ? arg.map->arity() : 0),
        reach_(arg.reach()),
        own_(is_private ? dim_ * reach_ : 0),
        row_(Way == Route::map_row ? reach_ : 0) {}

  auto enter(std::ptrdiff_t element) {
    if constexpr (is_private) std::ranges::fill(own_, kernels::neutral_value<T>(Mode));
    const auto place = [&](int k) -> Value* { return is_private ? &own_[k * dim_] : target(element, k); };
    if constexpr (Way == Route::map_row) {
      for (int k = 0; k < reach_; ++k) row_[k] = place(k);
      return row_.data();
    } else {
      return place(0);
    }
  }

  void leave(std::ptrdiff_t element) {
    if constexpr (is_private) {
      for (int k = 0; k < reach_; ++k) {
        for (int c = 0; c < dim_; ++c) kernels::reduce_into(target(element, k)[c], own_[k * dim_ + c], Mode);
      }
    }
  }

 private:
  // Such an argument starts at the neutral value for each element, so assigning to it is as right as updating it.
  static constexpr bool is_private = kernels::reduces(Mode) && (Way == Route::global || Mode != Access::inc);

  T* target(std::ptrdiff_t element, int k) const {
    if constexpr (Way == Route::global) return data_;
    return data_ + dim_ * (Way == Route::direct ? element : map_[element * arity_ + k]);
  }

  T* data_;
  std::ptrdiff_t dim_;
  const std::int32_t* map_;
  int arity_, reach_;
  std::vector<T> own_;
  std::vector<Value*> row_;
};

/// Calls `kernel` for each element, with a pointer for each argument. Calls run on several threads at once, and in no
/// promised order. Collective.
template <class Callable, class... Args>
void par_loop(const Callable& kernel, const Subset& elements, const Args&... args) {
  const Loop loop{"par_loop", elements, {args...}};
  validate(loop);
  const auto run = [&]<std::size_t... K>(std::int32_t begin, std::int32_t end, void* const* data,
                                         std::index_sequence<K...>) {
    [&](auto... cursors) {
      for (std::int32_t position = begin; position < end; ++position) {
        const std::int32_t element = elements[position];
        kernel(cursors.enter(element)...);
        (cursors.leave(element), ...);
      }
    }(Cursor(args, data[K])...);
  };
  execute(loop, 0, [&](std::int32_t begin, std::int32_t end, void* const* data) {
    run(begin, end, data, std::index_sequence_for<Args...>());
  });
}

}  // namespace weft::op2

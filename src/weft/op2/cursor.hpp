#pragma once

#include <weft/kernels/reduction.hpp>
#include <weft/op2/arg.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

// How a plain callable gets its arguments. Once the callable is inlined, nothing of this should be left but what a loop
// written by hand would do.
namespace weft::op2 {

/// An Arg without its handles, which the loop keeps.
struct Addressing {
  explicit Addressing(const Arg& arg)
      : dim(arg.matrix ? arg.matrix->row_dim() : arg.storage->dim()),
        map(arg.map ? arg.map->stored().data() + arg.entry.value_or(0) : nullptr),
        starts(arg.map ? arg.map->starts() : nullptr),
        offsets(arg.is_extruded() ? arg.map->offsets().data() + arg.entry.value_or(0) : nullptr),
        layers(arg.is_extruded() ? arg.map->from().layers() : 1),
        arity(arg.map ? arg.map->arity() : 0),
        reach(arg.reach()) {}

  std::ptrdiff_t dim;
  const std::int32_t* map;
  const std::int64_t* starts;
  const std::int32_t* offsets;
  std::ptrdiff_t layers, arity, reach;
};

/// A short row of pointers, or a few private values, lie in an array of this size. All of it is filled, by constant
/// indices, so that the compiler keeps what the kernel uses in registers and drops the rest.
constexpr int short_size = 8;

/// What a copy of the loop may take for granted about all its arguments.
enum class Assumption : std::uint8_t {
  none,
  flat_maps,  ///< no map is extruded, as all below assume too
  short_arrays,
  scalars,  ///< short arrays, and one value for each element of a Dat
};

/// Hands one argument of each element to a plain callable: a pointer to its values, or an array of such pointers for
/// a whole row of a map.
template <class T, Access Mode, Route Way, Assumption Known>
class Cursor {
  static constexpr bool uses_short_arrays = Known >= Assumption::short_arrays;
  static constexpr bool may_climb = Known == Assumption::none && (Way == Route::map_entry || Way == Route::map_row);

 public:
  using Value = std::conditional_t<Mode == Access::read, const T, T>;
  using Source = Addressing;

  // Such an argument starts at the neutral value for each element, so assigning to it is as right as updating it.
  static constexpr bool is_private = kernels::reduces(Mode) && (Way == Route::global || Mode != Access::inc);
  static constexpr bool has_arrays = is_private || Way == Route::map_row;

  static bool is_short(const Addressing& at) {
    return Way == Route::ragged_row ? !is_private : at.reach * (is_private ? at.dim : 1) <= short_size;
  }

  static bool is_scalar(const Addressing& at) { return Way == Route::global || at.dim == 1; }

  Cursor(const Addressing& at, void* data) : at_(at), data_(static_cast<T*>(data)) {
    if constexpr (Known == Assumption::scalars && Way != Route::global) at_.dim = 1;
    if constexpr (uses_short_arrays) {
      for_each_entry(0, [&](std::ptrdiff_t k) { total_[k] = neutral; });
    } else {
      own_.resize(is_private ? at.dim * at.reach : 0);
    }
    if constexpr (!uses_short_arrays || Way == Route::ragged_row) row_.resize(at.reach);
  }

  auto enter(std::ptrdiff_t element) {
    if constexpr (may_climb) find_column(element);
    if constexpr (Way == Route::ragged_row) at_.reach = at_.starts[element + 1] - at_.starts[element];
    if constexpr (is_private) for_each_entry(at_.dim * at_.reach, [&](std::ptrdiff_t k) { own_[k] = neutral; });
    const auto place = [&](std::ptrdiff_t k) -> Value* {
      return is_private ? own_.data() + (k < at_.reach ? k * at_.dim : 0) : target(element, k);
    };
    if constexpr (Way == Route::ragged_row) {
      for (std::ptrdiff_t k = 0; k < at_.reach; ++k) row_[k] = place(k);
      return std::span<Value* const>(row_.data(), at_.reach);
    } else if constexpr (Way == Route::map_row) {
      for_each_entry(at_.reach, [&](std::ptrdiff_t k) { row_[k] = place(k); });
      return row_.data();
    } else {
      return place(0);
    }
  }

  void leave(std::ptrdiff_t element) {
    if constexpr (is_private) {
      for_each_entry(at_.dim * at_.reach, [&](std::ptrdiff_t k) {
        if (Mode != Access::inc && own_[k] == neutral) return;
        if constexpr (uses_short_arrays && Way == Route::global) {
          kernels::reduce_into(total_[k], own_[k], Mode);
        } else {
          constexpr bool has_rows = Way == Route::map_row || Way == Route::ragged_row;
          T* values = target(element, has_rows ? k / at_.dim : 0);
          kernels::reduce_into(values[has_rows ? k % at_.dim : k], own_[k], Mode);
        }
      });
    }
  }

  void finish() {
    if constexpr (uses_short_arrays && is_private && Way == Route::global) {
      for_each_entry(0, [&](std::ptrdiff_t k) {
        if (k < at_.dim) kernels::reduce_into(data_[k], total_[k], Mode);
      });
    }
  }

 private:
  // Adding -0 changes nothing, so the compiler may leave it out.
  static constexpr T neutral = Mode == Access::inc ? -T{} : kernels::neutral_value<T>(Mode);

  template <class Visit>
  static void for_each_entry(std::ptrdiff_t count, const Visit& visit) {
    if constexpr (uses_short_arrays) {
      [&]<int... K>(std::integer_sequence<int, K...>) {
        (visit(K), ...);
      }(std::make_integer_sequence<int, short_size>());
    } else {
      for (std::ptrdiff_t k = 0; k < count; ++k) visit(k);
    }
  }

  // Loops go up a column, and so seldom need to divide.
  void find_column(std::ptrdiff_t element) {
    layer_ = element - column_ * at_.layers;
    if (layer_ >= 0 && layer_ < at_.layers) return;
    column_ = element / at_.layers;
    layer_ = element % at_.layers;
  }

  T* target(std::ptrdiff_t element, std::ptrdiff_t k) const {
    if constexpr (may_climb)
      return data_ + at_.dim * (at_.map[column_ * at_.arity + k] + (layer_ == 0 ? 0 : layer_ * at_.offsets[k]));
    if constexpr (Way == Route::global) return data_;
    if constexpr (Way == Route::direct) return data_ + at_.dim * element;
    return data_ + at_.dim * at_.map[(Way == Route::ragged_row ? at_.starts[element] : element * at_.arity) + k];
  }

  Addressing at_;
  T* data_;
  std::ptrdiff_t column_ = 0, layer_ = 0;
  std::conditional_t<uses_short_arrays, std::array<T, short_size>, std::vector<T>> own_;
  std::array<T, short_size> total_;
  std::conditional_t<uses_short_arrays && Way != Route::ragged_row, std::array<Value*, short_size>, std::vector<Value*>>
      row_;
};

/// Hands out the rows of an element's dense matrix, which starts at zero, and adds that to the sparse one.
class MatrixCursor {
 public:
  using Source = Arg;
  static constexpr bool has_arrays = false;
  static bool is_short(const Arg&) { return true; }
  static bool is_scalar(const Arg&) { return false; }

  MatrixCursor(const Arg& arg, void* row_starts);
  MatrixCursor(const MatrixCursor&) = delete;
  MatrixCursor& operator=(const MatrixCursor&) = delete;

  double** enter(std::ptrdiff_t element);
  void leave(std::ptrdiff_t element) const;
  void finish() const {}

 private:
  const Arg& arg_;
  double* const* row_starts_;
  const Buffer& offsets_;
  std::vector<double> values_;
  std::vector<double*> rows_;
};

template <Assumption Known, class T, Access Mode, Route Way>
auto cursor_type(const TypedArg<T, Mode, Way>&)
    -> std::conditional_t<Way == Route::matrix, MatrixCursor, Cursor<T, Mode, Way, Known>>;

template <class Typed, Assumption Known = Assumption::flat_maps>
using CursorFor = decltype(cursor_type<Known>(std::declval<Typed>()));

}  // namespace weft::op2

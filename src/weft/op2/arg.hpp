#pragma once

#include <weft/op2/dat.hpp>
#include <weft/op2/map.hpp>
#include <weft/op2/mat.hpp>

#include <memory>
#include <optional>

namespace weft::op2 {

/// An access descriptor: which data a loop touches, how each element reaches it, and what it does there.
struct Arg {
  Access access;
  std::shared_ptr<Storage> storage{};  ///< of a Dat or Global
  std::optional<Map> map{};            ///< to the Dat's elements or the matrix's rows
  std::optional<int> entry{};          ///< of the map; none for its whole row
  std::optional<Mat> matrix{};
  std::optional<Map> columns{};
  std::optional<int> row_length{};  ///< of a ragged map, if all the loop's elements have the same

  bool is_global() const { return storage && !storage->set(); }
  bool is_direct() const { return !map && !is_global(); }
  bool is_ragged() const { return map && map->starts() != nullptr; }
  bool is_extruded() const { return map && map->is_extruded(); }
  bool changes() const { return access != Access::read; }
  ScalarType type() const { return matrix ? ScalarType::float64 : storage->type(); }

  /// The same for all arguments that reach the same Dat, Global or matrix.
  const void* identity() const { return matrix ? static_cast<const void*>(&matrix->state()) : storage.get(); }

  const std::string& name() const { return matrix ? matrix->name() : storage->name(); }

  /// How many of the Dat's elements one element of the loop reaches.
  int reach() const { return map && !entry ? row_length.value_or(map->arity()) : 1; }

  /// Those that it reaches through the map.
  MapRow targets(std::int32_t element) const {
    if (!map) return {};
    return entry ? map->row(element).only(*entry) : map->row(element);
  }

  /// How many values the kernel sees.
  int size() const {
    return reach() * (matrix ? matrix->row_dim() * columns->arity() * matrix->column_dim() : storage->dim());
  }
};

enum class Route : std::uint8_t { global, direct, map_entry, map_row, ragged_row, matrix };

/// An Arg whose type tells a plain callable's loop what to pass.
template <class T, Access Mode, Route Way>
struct TypedArg : Arg {
  static constexpr Route route = Way;
};

template <Access Mode, class T>
TypedArg<T, Mode, Route::global> describe(const Global<T>& global) {
  return {{Mode, global.storage()}};
}
template <Access Mode, class T>
TypedArg<T, Mode, Route::direct> describe(const Dat<T>& dat) {
  return {{Mode, dat.storage()}};
}
template <Access Mode, class T>
TypedArg<T, Mode, Route::map_entry> describe(const Dat<T>& dat, const MapEntry& entry) {
  return {{Mode, dat.storage(), entry.map, entry.index}};
}
template <Access Mode, class T>
TypedArg<T, Mode, Route::map_row> describe(const Dat<T>& dat, const Map& map) {
  return {{Mode, dat.storage(), map}};
}
template <Access Mode, class T>
TypedArg<T, Mode, Route::ragged_row> describe(const Dat<T>& dat, const RaggedMap& map) {
  return {{Mode, dat.storage(), map.rows()}};
}

template <class T>
concept DatOrGlobal = requires(const T& data) { data.storage(); };

// Each takes a Global or a Dat, and for a Dat on another set than the loop's `map[i]` or `map`.
auto read(const DatOrGlobal auto& data, const auto&... map) { return describe<Access::read>(data, map...); }
auto write(const DatOrGlobal auto& data, const auto&... map) { return describe<Access::write>(data, map...); }
auto rw(const DatOrGlobal auto& data, const auto&... map) { return describe<Access::rw>(data, map...); }
auto inc(const DatOrGlobal auto& data, const auto&... map) { return describe<Access::inc>(data, map...); }
auto min(const DatOrGlobal auto& data, const auto&... map) { return describe<Access::min>(data, map...); }
auto max(const DatOrGlobal auto& data, const auto&... map) { return describe<Access::max>(data, map...); }

/// Adds a dense matrix of shape (rows.arity, row_dim, columns.arity, column_dim) for each element.
inline TypedArg<double, Access::inc, Route::matrix> inc(const Mat& matrix, const Map& rows, const Map& columns) {
  return {{.access = Access::inc, .map = rows, .matrix = matrix, .columns = columns}};
}

}  // namespace weft::op2

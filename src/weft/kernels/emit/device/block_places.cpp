#include <weft/kernels/emit/device/block_places.hpp>

#include <weft/kernels/emit/updates.hpp>

namespace weft::kernels {

std::string BlockPlaces::pointer(int argument) const { return fmt::format("p{}", array_of(argument).pointer); }

std::string BlockPlaces::table_entry(int pointer, const char* type, int columns, const std::string& column) const {
  return fmt::format("({} + (int64)block * {} + l)[({}) * ELEMENTS]",
                     frame_.pointer(pointer, fmt::format("const {}", type)), columns * bindings_.elements, column);
}

// Of one of a parameter's rows: its number in the set, or its place in shared memory.
std::string BlockPlaces::target(int argument, const std::string& row) const {
  if (!array_of(argument).reach) return is_staged(argument) ? "l" : "own";
  const BlockReach& reach = bindings_.reaches[*array_of(argument).reach];
  const std::string column = fmt::format("{} + {}", bindings_.parameters[argument].first_column, row);
  return reach.room > 0 ? fmt::format("places{}[{}]", *array_of(argument).reach, column)
                        : table_entry(reach.targets, "int", reach.columns, column);
}

std::string BlockPlaces::of(int argument, const std::string& index) const {
  const BlockParameter& binding = bindings_.parameters[argument];
  if (binding.matrix) return matrix_place(argument, index);
  const int dim = array_of(argument).dim;
  const std::string row = target(argument, fmt::format("{} / {}", index, dim));
  if (kernel_.parameters[argument].is_interleaved) {
    return fmt::format("{0}[(int64)({1} & -{2}) * {3} + ({1} & {4}) + {5} * {2}]", pointer(argument), row, device_lanes,
                       dim, device_lanes - 1, index);
  }
  if (const int room = bindings_.room_of(array_of(argument)); room > 0)
    return fmt::format("staged{}[{} % {} * {} + {}]", binding.array, index, dim, room + staging_margin, row);
  return fmt::format("{0}[(int64){1} * {2} + {3} % {2}]", pointer(argument), row, dim, index);
}

std::string BlockPlaces::matrix_place(int argument, const std::string& index) const {
  const BlockMatrix& matrix = *bindings_.parameters[argument].matrix;
  const int width = matrix.column_arity * matrix.column_dim, block_size = matrix.row_dim * matrix.column_dim;
  const std::string i = fmt::format("{} / {}", index, matrix.row_dim * width), row = target(argument, i),
                    a = fmt::format("{} / {} % {}", index, width, matrix.row_dim),
                    b = fmt::format("{} % {}", index, matrix.column_dim);
  const std::string offset =
      table_entry(matrix.offsets, offset_type(matrix.offset_bytes), kernel_.parameters[argument].size / block_size,
                  fmt::format("{} * {} + {} % {} / {}", i, matrix.column_arity, index, width, matrix.column_dim));
  const std::string within =
      block_size == 1 ? offset
      : matrix.format == MatrixFormat::blocks
          ? fmt::format("{} * {} + {} * {} + {}", offset, block_size, b, matrix.row_dim, a)
          : fmt::format("({} * {}[{}] + {}) * {} + {}", a, frame_.pointer(matrix.row_lengths, "const int"), row, offset,
                        matrix.column_dim, b);
  return fmt::format("{}[{}[{}] * {} + {}]", pointer(argument), frame_.pointer(matrix.row_starts, "const int64"), row,
                     block_size, within);
}

}  // namespace weft::kernels

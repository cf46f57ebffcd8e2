#include <weft/kernels/emit/device/array_kernels.hpp>

#include <weft/kernels/emit/device/block_sharing.hpp>
#include <weft/kernels/emit/updates.hpp>

namespace weft::kernels {
namespace {

// Values that are only copied and compared go as integers, so that a NaN equals itself.
const char* word_type(ScalarType type) { return byte_size(type) == 8 ? "int64" : "int"; }

Code opened_for_values(const std::string& parameters) {
  Code code;
  code.open("KERNEL({}) run(int64 count, {})", array_kernel_threads, parameters);
  code.line("const int64 n = (int64)BLOCK_X * {} + THREAD_X;", array_kernel_threads);
  code.line("if (n >= count) return;");
  return code;
}

std::string closed(Code& code) {
  code.close();
  return code.text();
}

std::string packing_parameters(const char* type) {
  return fmt::format("int dim, GLOBAL const int* rows, GLOBAL {0}* data, GLOBAL {0}* packed, int64 start", type);
}

}  // namespace

std::string emit_fold(ScalarType type, Access access) {
  Code code;
  code.open("KERNEL({}) run(int count, int dim, GLOBAL const double* partials, GLOBAL {}* total)", array_kernel_threads,
            c_name(type));
  code.line("SHARED double parts[{}];", array_kernel_threads);
  code.line("double part = {};", neutral_literal(access, type));
  code.line("#pragma unroll 8");
  code.line("for (int k = THREAD_X; k < count; k += {}) {}", array_kernel_threads,
            updated(access, "part", "partials[(int64)k * dim + BLOCK_X]"));
  code.line("parts[THREAD_X] = part;");
  emit_tree_reduction(code, access, std::to_string(array_kernel_threads));
  code.line("if (THREAD_X == 0) {}", updated(access, "total[BLOCK_X]", "parts[0]"));
  return closed(code);
}

std::string emit_pack(ScalarType type) {
  Code code = opened_for_values(packing_parameters(word_type(type)));
  code.line("packed[start + n] = data[(int64)rows[n / dim] * dim + n % dim];");
  return closed(code);
}

std::string emit_unpack(ScalarType type, Access access) {
  const char* value = reduces(access) ? c_name(type) : word_type(type);
  const bool compares = access == Access::rw;
  Code code = opened_for_values(packing_parameters(value) + ", GLOBAL const int* firsts, GLOBAL const int* sources" +
                                (compares ? fmt::format(", GLOBAL const {}* old", value) : ""));
  code.line("const int64 row = n / dim, c = n % dim, place = (int64)rows[row] * dim + c;");
  code.open("for (int k = firsts[row]; k < firsts[row + 1]; ++k)");
  code.line("const int64 source = (int64)sources[k] * dim + c;");
  code.line("{}{}", compares ? "if (packed[start + source] != old[source]) " : "",
            updated(access, "data[place]", "packed[start + source]"));
  code.close();
  return closed(code);
}

std::string emit_neutral_fill(ScalarType type, Access access) {
  Code code = opened_for_values(fmt::format("GLOBAL {}* data, int64 start", c_name(type)));
  code.line("data[start + n] = {};", neutral_literal(access, type));
  return closed(code);
}

}  // namespace weft::kernels

#include <weft/kernels/emit/prelude.hpp>

#include <weft/kernels/emit/emit.hpp>
#include <weft/kernels/emit/tiled_product.hpp>
#include <weft/kernels/emit/values.hpp>

namespace weft::kernels {
namespace {

// A mask has all bits set in the lanes where it is true.
constexpr const char* vector_types = R"(typedef double vdouble __attribute__((vector_size(8 * LANES)));
typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int vint __attribute__((vector_size(4 * LANES)));
typedef REAL vreal __attribute__((vector_size(sizeof(REAL) * LANES)));
typedef MASK vmask __attribute__((vector_size(sizeof(REAL) * LANES)));
#define PIECES(type) \
  typedef type type##2 __attribute__((vector_size(2 * sizeof(type)), aligned(4), may_alias)); \
  typedef type type##4 __attribute__((vector_size(4 * sizeof(type)), aligned(4), may_alias)); \
  typedef type type##8 __attribute__((vector_size(8 * sizeof(type)), aligned(4), may_alias));
PIECES(double) PIECES(float) PIECES(int)
#define SHUFFLE __builtin_shufflevector
#define INLINE static inline __attribute__((always_inline))
INLINE vreal vselect(vmask m, vreal a, vreal b) { return (vreal)((m & (vmask)a) | (~m & (vmask)b)); }
INLINE vreal vfabs(vreal x) { return (vreal)((vmask)x & ~(vmask)-(vreal){0}); }
INLINE vreal vmin(vreal a, vreal b) { return vselect((vmask)((a < b) | (a != a)), a, b); }
INLINE vreal vmax(vreal a, vreal b) { return vselect((vmask)((a > b) | (a != a)), a, b); }
#define QUIET_NAN __builtin_nan("")
#define INFINITE __builtin_inf())";

constexpr const char* lane_masks = R"(INLINE vmask mask_of(MASK bits) {
  static const MASK lanes[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  vmask each;
  __builtin_memcpy(&each, lanes, sizeof each);
  return (vmask)((each & bits) != 0);
}
#define PARTS(type) \
  INLINE v##type load_##type(v##type v, const type* p, unsigned long bits) { \
    for (int l = 0; l < LANES; ++l) if (bits >> l & 1) v[l] = p[l]; \
    return v; \
  } \
  INLINE void store_##type(v##type v, type* p, unsigned long bits) { \
    for (int l = 0; l < LANES; ++l) if (bits >> l & 1) p[l] = v[l]; \
  }
)";

constexpr const char* masked_moves = R"(#if defined(__AVX512F__) && LANES * {2} == 64
INLINE vreal load_{0}(vreal v, const {0}* p, unsigned long bits) {{ return __builtin_ia32_loadup{1}512_mask(p, v, bits); }}
INLINE void store_{0}(vreal v, {0}* p, unsigned long bits) {{ __builtin_ia32_storeup{1}512_mask(p, v, bits); }}
#elif defined(__AVX2__) && LANES * {2} == 32
INLINE vreal load_{0}(vreal v, const {0}* p, unsigned long bits) {{
  return vselect(mask_of(bits), __builtin_ia32_maskloadp{1}256((const vreal*)p, mask_of(bits)), v);
}}
INLINE void store_{0}(vreal v, {0}* p, unsigned long bits) {{ __builtin_ia32_maskstorep{1}256((vreal*)p, mask_of(bits), v); }}
#else
PARTS({0})
#endif
)";

void define_function(Code& code, Op op, const Target& target, ScalarType real) {
  const bool binary = op == Op::power || op == Op::atan2, is_single = real == ScalarType::float32;
  const char *name = spelling(op), *suffix = is_single ? "f" : "";
  const char* parameters = binary ? "vreal x, vreal y" : "vreal x";
  const bool in_every_libmvec = op == Op::power || op == Op::exp || op == Op::log || op == Op::sin || op == Op::cos;
  if (in_every_libmvec && !target.maths_prefix.empty()) {
    const std::string_view family = target.maths_prefix.substr(0, target.maths_prefix.find('N') + 1);
    code.line("__attribute__((const)) vreal v{0}({1}) __asm__(\"{2}{3}{4}_{0}{5}\");", name, parameters, family,
              lanes_of(target, real), binary ? "vv" : "v", suffix);
  } else if (op == Op::sqrt && target.name.starts_with("avx")) {  // compilers spell AVX's built-ins differently
    code.line(R"(INLINE vreal vsqrt(vreal x) {{ __asm__("vsqrtp{} %0, %0" : "+v"(x)); return x; }})",
              is_single ? 's' : 'd');
  } else {
    code.line(
        "static inline vreal v{0}({1}) {{ for (int l = 0; l < LANES; ++l) x[l] = __builtin_{0}{3}({2}); return x; }}",
        name, parameters, binary ? "x[l], y[l]" : "x[l]", suffix);
  }
}

}  // namespace

std::string emit_vector_prelude(const Target& target, ScalarType real) {
  Code code;
  code.line("#define LANES {}", lanes_of(target, real));
  code.line("#define REAL {}", c_name(real));
  code.line("#define MASK {}", real == ScalarType::float32 ? "int" : "long long");
  code.line("{}\n{}", vector_types, scalar_prelude("__builtin_"));
  for (int op = static_cast<int>(Op::power); op <= static_cast<int>(Op::erf); ++op) {
    define_function(code, static_cast<Op>(op), target, real);
  }
  return code.text();
}

std::string emit_mask_prelude(ScalarType real) {
  return lane_masks + fmt::format(masked_moves, c_name(real), real == ScalarType::float32 ? 's' : 'd', byte_size(real));
}

std::string emit_prelude(const Target& target) {
  return emit_vector_prelude(target, ScalarType::float64) + tiled_product_prelude();
}

}  // namespace weft::kernels

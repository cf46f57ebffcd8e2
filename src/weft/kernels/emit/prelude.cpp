#include <weft/kernels/emit/emit.hpp>

#include <weft/kernels/emit/tiled_product.hpp>

namespace weft::kernels {
namespace {

// A mask has all bits set in the lanes where it is true.
constexpr const char* vector_types = R"(typedef double vdouble __attribute__((vector_size(8 * LANES)));
typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int vint __attribute__((vector_size(4 * LANES)));
typedef long long vmask __attribute__((vector_size(8 * LANES)));
#define PIECES(type) \
  typedef type type##2 __attribute__((vector_size(2 * sizeof(type)), aligned(4), may_alias)); \
  typedef type type##4 __attribute__((vector_size(4 * sizeof(type)), aligned(4), may_alias)); \
  typedef type type##8 __attribute__((vector_size(8 * sizeof(type)), aligned(4), may_alias));
PIECES(double) PIECES(float) PIECES(int)
#define SHUFFLE __builtin_shufflevector
#define INLINE static inline __attribute__((always_inline))
INLINE vdouble vselect(vmask m, vdouble a, vdouble b) { return (vdouble)((m & (vmask)a) | (~m & (vmask)b)); }
INLINE vdouble vfabs(vdouble x) { return (vdouble)((vmask)x & 0x7fffffffffffffff); }
INLINE vdouble vmin(vdouble a, vdouble b) { return vselect((vmask)((a < b) | (a != a)), a, b); }
INLINE vdouble vmax(vdouble a, vdouble b) { return vselect((vmask)((a > b) | (a != a)), a, b); }
INLINE double smin(double a, double b) { return a < b || a != a ? a : b; }
INLINE double smax(double a, double b) { return a > b || a != a ? a : b; })";

void define_function(Code& code, Op op, const Target& target) {
  const bool binary = op == Op::power || op == Op::atan2;
  const char* name = spelling(op);
  const char* parameters = binary ? "vdouble x, vdouble y" : "vdouble x";
  const bool in_every_libmvec = op == Op::power || op == Op::exp || op == Op::log || op == Op::sin || op == Op::cos;
  if (in_every_libmvec && !target.maths_prefix.empty()) {
    code.line("__attribute__((const)) vdouble v{0}({1}) __asm__(\"{2}{3}_{0}\");", name, parameters,
              target.maths_prefix, binary ? "vv" : "v");
  } else if (op == Op::sqrt && target.name.starts_with("avx")) {  // compilers spell AVX's built-ins differently
    code.line(R"(INLINE vdouble vsqrt(vdouble x) {{ __asm__("vsqrtpd %0, %0" : "+v"(x)); return x; }})");
  } else {
    code.line(
        "static inline vdouble v{0}({1}) {{ for (int l = 0; l < LANES; ++l) x[l] = __builtin_{0}({2}); return x; }}",
        name, parameters, binary ? "x[l], y[l]" : "x[l]");
  }
}

}  // namespace

std::string emit_prelude(const Target& target) {
  Code code;
  code.line("#define LANES {}", target.lanes);
  code.line("{}", vector_types);
  for (int op = static_cast<int>(Op::power); op <= static_cast<int>(Op::erf); ++op) {
    define_function(code, static_cast<Op>(op), target);
  }
  return code.text() + tiled_product_prelude();
}

}  // namespace weft::kernels

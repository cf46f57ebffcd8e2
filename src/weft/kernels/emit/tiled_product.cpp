#include <weft/kernels/emit/tiled_product.hpp>

namespace weft::kernels {
namespace {

constexpr int panel_bytes = 256 << 10;  // of all products together: a quarter of a recent second-level cache

int padded(int extent, int tile) { return (extent + tile - 1) / tile * tile; }

// AVX-512 has 32 registers, and the others 16.
int tile_for(int rows, int columns, int lanes) {
  if (lanes < 8) return 3;
  return padded(rows, 4) * padded(columns, 4) < padded(rows, 5) * padded(columns, 5) ? 4 : 5;
}

}  // namespace

std::string tiled_product_prelude() {
  return R"(#define EACH(k, n) _Pragma("GCC unroll 5") for (int k = 0; k < (n); ++k)
INLINE void add_tile(int n, int lower, long depth, long pitch, const double* a, const vdouble* b, vdouble* c) {
  vdouble sums[5][5];
  EACH(i, n) EACH(j, n) if (j <= i || !lower) sums[i][j] = c[i * pitch + j];
  for (long k = 0; k < depth; ++k, a += n, b += n) EACH(i, n) EACH(j, n) if (j <= i || !lower) sums[i][j] += a[i] * b[j];
  EACH(i, n) EACH(j, n) if (j <= i || !lower) c[i * pitch + j] = sums[i][j];
}
#define DEFINE_PRODUCT(name, n, lower) \
static __attribute__((noinline, unused)) void name(long rows, long columns, long depth, long used, const double* a, const vdouble* b, vdouble* c) { \
  for (long j = 0; j < columns; j += n) { \
    if (lower) add_tile(n, 1, used, columns, a + j * depth, b + j * depth, c + j * columns + j); \
    for (long i = lower ? j + n : 0; i < rows; i += n) add_tile(n, 0, used, columns, a + i * depth, b + j * depth, c + i * columns + j); \
  } \
}
DEFINE_PRODUCT(add_product3, 3, 0) DEFINE_PRODUCT(add_product4, 4, 0) DEFINE_PRODUCT(add_product5, 5, 0)
DEFINE_PRODUCT(add_lower3, 3, 1) DEFINE_PRODUCT(add_lower4, 4, 1) DEFINE_PRODUCT(add_lower5, 5, 1)
)";
}

TiledProduct::TiledProduct(Frame& frame, const Node& product, int neighbours)
    : product_(product),
      is_symmetric_(product->number != 0),
      tile_(tile_for(product_.rows, product_.others[0].extent(), frame.lanes())),
      rows_(padded(product_.rows, tile_)),
      columns_(padded(product_.others[0].extent(), tile_)),
      result_(frame.new_name()),
      panel_(frame.new_name()) {
  const int terms = static_cast<int>(product_.matrices.size()), points = product_.input.extent();
  const int affordable =
      std::clamp<int>(panel_bytes / (neighbours * columns_ * frame.lanes() * sizeof(double)), 24, 48);
  const int flushes = (points - 1) / std::max(1, affordable / terms) + 1;
  points_at_once_ = (points - 1) / flushes + 1;
  // In the order of use: by flush, tile, point and operand.
  std::vector<double> packed(std::size_t{1} * flushes * rows_ * depth());
  for (int k = 0; k < terms; ++k) {
    for (int row = 0; row < product_.rows; ++row) {
      for (int q = 0; q < points; ++q) {
        const int first_row = q / points_at_once_ * rows_ + row - row % tile_;
        packed[first_row * depth() + (q % points_at_once_ * terms + k) * tile_ + row % tile_] =
            product_.matrices[k](row, q);
      }
    }
  }
  table_start_ = frame.table_start(Table(std::move(packed)));
}

void TiledProduct::start(Code& code, Frame& frame) const {
  frame.declare_array(code, result_, "vdouble", rows_ * columns_);
  frame.declare_array(code, panel_, "vdouble", columns_ * depth());
  code.line("__builtin_memset({}, 0, {} * sizeof(vdouble));", result_, rows_ * columns_);
  if (columns_ > product_.others[0].extent())  // what memory held before could be slow to compute with
    code.line("__builtin_memset({} + {}, 0, {} * sizeof(vdouble));", panel_, (columns_ - tile_) * depth(),
              tile_ * depth());
}

std::string TiledProduct::panel_entry(int operand, const std::string& point, const std::string& column) const {
  return fmt::format("{0}[(unsigned){1} / {2} * {3} + (unsigned){1} % {2} + (unsigned){4} % {5} * {6} + {7}]", panel_,
                     column, tile_, tile_ * depth(), point, points_at_once_, product_.matrices.size() * tile_,
                     operand * tile_);
}

void TiledProduct::flush(Code& code, const std::string& point) const {
  code.line("if ({0} % {1} == {1} - 1 || {0} == {2})", point, points_at_once_, product_.input.extent() - 1);
  code.line("  add_{}{}({}, {}, {}, ({} % {} + 1) * {}, T + {} + {} / {} * {}, {}, {});",
            is_symmetric_ ? "lower" : "product", tile_, rows_, columns_, depth(), point, points_at_once_,
            product_.matrices.size(), table_start_, point, points_at_once_, rows_ * depth(), panel_, result_);
}

void TiledProduct::finish(Code& code) const {
  if (!is_symmetric_) return;
  code.line("for (long i = 1; i < {0}; ++i) for (long j = 0; j < i; ++j) {1}[j * {2} + i] = {1}[i * {2} + j];",
            product_.rows, result_, columns_);
}

}  // namespace weft::kernels

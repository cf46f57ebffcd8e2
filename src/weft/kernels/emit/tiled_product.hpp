#pragma once

#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/line_product.hpp>

namespace weft::kernels {

/// The C functions that TiledProduct calls.
std::string tiled_product_prelude();

/// The code of a matrix product, inside a loop over its points. Its right factor is gathered for a few points at a
/// time, in a panel that stays in the cache, and then multiplied in square tiles that stay in registers. Rows and
/// columns are padded to whole tiles, and of a symmetric product only the lower triangle is computed.
class TiledProduct {
 public:
  /// `neighbours` counts the products that share the loop, and so the cache.
  TiledProduct(Frame& frame, const Node& product, int neighbours);

  /// These go before the loop over the points, at the end of its body, and after it.
  void start(Code& code, Frame& frame) const;
  void flush(Code& code, const std::string& point) const;
  void finish(Code& code) const;

  /// Where the value of an operand goes.
  std::string panel_entry(int operand, const std::string& point, const std::string& column) const;

  const std::string& result() const { return result_; }
  Offset result_offset() const { return {0, {{product_.outputs[0], columns_}, {product_.others[0], 1}}}; }

 private:
  int depth() const { return points_at_once_ * static_cast<int>(product_.matrices.size()); }

  LineProduct product_;
  bool is_symmetric_;
  int tile_, rows_, columns_, points_at_once_, table_start_;
  std::string result_, panel_;
};

}  // namespace weft::kernels

#pragma once

#include <weft/op2/storage.hpp>
#include <weft/stencils/data/codes.hpp>
#include <weft/stencils/data/grid_state.hpp>

#include <span>

namespace weft::stencils {

/// A value for each of this rank's points and of the halo round them, all 0 at first. Copies share the values.
/// Nothing here passes the storage's gate.
class Level {
 public:
  /// With the grid's present halo. Collective.
  Level(const GridState& grid, const std::string& name, const std::optional<Codes>& codes = {});

  const std::shared_ptr<op2::Storage>& storage() const { return storage_; }
  const Shift& halo() const { return halo_; }
  const kernels::ArrayLayout& layout() const { return layout_; }
  std::size_t value_bytes() const { return value_bytes_; }
  std::uint64_t serial() const { return storage_->set()->serial(); }
  const std::optional<Codes>& codes() const { return codes_; }

  /// Where in the storage position 0 is, in values, and a point, in bytes; or where they would be if this rank had
  /// them.
  std::int64_t origin() const { return -first_; }
  std::int64_t byte_offset(const Shift& point) const {
    return (layout_.offset(point) - first_) * static_cast<std::int64_t>(value_bytes_);
  }

  /// On the host, to which the values come back if they are on a device.
  std::byte* address(const Shift& point) const { return storage_->data() + byte_offset(point); }

  /// Values in a box, in row-major order. Writing returns false if one of them cannot be packed.
  void read(const Box& box, std::span<double> values) const;
  bool write(const Box& box, std::span<const double> values) const;

  /// From a level of the same kind, which may have another halo.
  void copy(const Box& box, const Level& from) const;
  void clear(const Box& box) const;

 private:
  template <class Action>
  void for_each_typed_row(const Box& box, const Action& action) const;

  std::shared_ptr<op2::Storage> storage_;
  kernels::ArrayLayout layout_;
  Shift halo_;
  std::optional<Codes> codes_;
  std::size_t value_bytes_;
  std::int64_t first_;  // the offset of the storage's first value from position 0
};

}  // namespace weft::stencils

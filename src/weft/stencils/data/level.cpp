#include <weft/stencils/data/level.hpp>

#include <weft/kernels/emit/sweeps.hpp>

#include <cstring>

namespace weft::stencils {
namespace {

// The storage is a set of these, which keeps its size within 32 bits.
constexpr int chunk_bytes = 4096;

template <class Action>
void for_each_row(const Box& box, const Action& action) {
  if (box.empty()) return;
  for (int x = box.lo[0]; x < box.hi[0]; ++x) {
    for (int y = box.lo[1]; y < box.hi[1]; ++y) action(Shift{x, y, box.lo[2]}, box.hi[2] - box.lo[2]);
  }
}

}  // namespace

Level::Level(const GridState& grid, const std::string& name, const std::optional<Codes>& codes)
    : layout_(field_layout(grid)),
      halo_(grid.halo),
      codes_(codes),
      value_bytes_(codes ? codes->bits() / 8 : byte_size(grid.real)) {
  const Box held = grid.owned().grown(halo_);
  Shift end = held.lo;
  end[grid.split_axis()] = held.hi[grid.split_axis()];
  // Large buffers all start at the same place in a page. Unless they are moved apart, their rows meet in the cache.
  static int levels = 0;
  const int stagger = held.volume() > 1 << 16 ? levels++ * 89 % 256 * 64 : 0;
  first_ = (layout_.offset(held.lo) - kernels::row_overrun - stagger) & -64;
  const auto bytes = (layout_.offset(end) + kernels::row_overrun - first_) * value_bytes_;
  storage_ = std::make_shared<op2::Storage>(op2::Set(static_cast<std::int32_t>(bytes / chunk_bytes + 1), name),
                                            ScalarType::float64, chunk_bytes / sizeof(double), name);
}

template <class Action>
void Level::for_each_typed_row(const Box& box, const Action& action) const {
  for_each_row(box, [&](const Shift& start, std::size_t count) {
    const auto as = [&]<class T>(T) { action(std::span(reinterpret_cast<T*>(address(start)), count)); };
    value_bytes_ == 8   ? as(double{})
    : value_bytes_ == 4 ? as(float{})
    : value_bytes_ == 2 ? as(std::uint16_t{})
                        : as(std::uint8_t{});
  });
}

void Level::read(const Box& box, std::span<double> values) const {
  double* next = values.data();
  for_each_typed_row(box, [&]<class T>(std::span<T> row) {
    for (const T value : row) *next++ = std::is_integral_v<T> ? codes_->decoded(value) : value;
  });
}

bool Level::write(const Box& box, std::span<const double> values) const {
  if (codes_ &&
      std::ranges::any_of(values.first(box.volume()), [&](double value) { return codes_->encoded(value) < 0; }))
    return false;
  const double* next = values.data();
  for_each_typed_row(box, [&]<class T>(std::span<T> row) {
    for (T& value : row) value = static_cast<T>(std::is_integral_v<T> ? codes_->encoded(*next++) : *next++);
  });
  return true;
}

void Level::copy(const Box& box, const Level& from) const {
  for_each_row(box, [&](const Shift& start, int count) {
    std::memcpy(address(start), from.address(start), count * value_bytes_);
  });
}

void Level::clear(const Box& box) const {
  for_each_row(box, [&](const Shift& start, int count) { std::memset(address(start), 0, count * value_bytes_); });
}

}  // namespace weft::stencils

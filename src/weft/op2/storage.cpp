#include <weft/op2/storage.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/fill.hpp>
#include <weft/kernels/reduction.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::op2 {
namespace {

// Marks ghost values that a loop has not written. No arithmetic yields these signalling NaNs.
template <class T>
T unwritten() {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(0x7ff4'5745'4654'0001);
  } else {
    invariant(std::is_same_v<T, float>, "integers are not written through a map that has ghosts");
    return std::bit_cast<T>(0x7fa5'7001);
  }
}

template <class T>
bool same_bits(T a, T b) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

}  // namespace

Storage::Storage(std::optional<Set> set, ScalarType type, int dim, std::string name)
    : set_(std::move(set)), type_(type), dim_(dim), name_(std::move(name)) {
  if (dim < 1) fail("'{}' needs a dimension of at least 1, not {}", name_, dim);
  buffer_ = Buffer(element_bytes() * (set_ ? set_->size_with_ghosts() : 1));
}

std::uint64_t Storage::version() {
  notice_outside_writes();
  return version_;
}

void Storage::notice_outside_writes() {
  if (borrower_ && world().any(borrower_->take_writes())) ++version_;
}

void Storage::open(Access access, std::string_view user) {
  // Not agreed among ranks, which would cost every loop a reduction: an error on one rank ends the job.
  if (write_views_ > 0 || (read_views_ > 0 && access != Access::read)) {
    fail("'{}' {} '{}' while a view from {}() is alive; end the view's scope first", user,
         access == Access::read ? "reads" : "changes", name_, write_views_ > 0 ? "write" : "read");
  }
  notice_outside_writes();
}

void Storage::close_written() {
  ++version_;
  if (borrower_) borrower_->notice_write();
}

void Storage::assign(std::span<const std::byte> values) {
  world().fail_together([&] {
    const std::size_t count = values.size() / kernels::byte_size(type_);
    if (count != owned_values()) fail("'{}' needs {} values, but got {}", name_, owned_values(), count);
  });
  open(Access::write, "assign");
  std::copy(values.begin(), values.end(), data());
  close_written();
}

void Storage::zero() {
  open(Access::write, "zero");
  clear({data(), buffer_.bytes()});
  close_written();
  ghost_version_ = version_;
}

std::optional<Transfer> Storage::start_ghost_update() {
  if (!set_ || ghost_version_ == version_) return std::nullopt;
  ghost_version_ = version_;
  return Transfer(set_->halo().mirrors, set_->halo().ghosts, data(), element_bytes());
}

void Storage::finish_ghost_update(std::optional<Transfer>& transfer) {
  if (transfer) transfer->finish_into(data());
}

void Storage::prepare_ghosts(Access access) {
  if (all_values() == owned_values()) return;
  kernels::visit(type_, [&]<class T>(T) {
    const T start = access == Access::write ? unwritten<T>() : kernels::neutral_value<T>(access);
    std::fill(data<T>() + owned_values(), data<T>() + all_values(), start);
  });
}

Transfer Storage::start_ghost_return() { return {set_->halo().ghosts, set_->halo().mirrors, data(), element_bytes()}; }

void Storage::finish_ghost_return(Transfer& transfer, Access access) {
  const std::byte* received = transfer.finish().data();
  kernels::visit(type_, [&]<class T>(T value) {
    for (const std::size_t element : set_->halo().mirrors.elements.values) {
      for (T& target : std::span(data<T>() + element * dim_, dim_)) {
        std::memcpy(&value, received, sizeof value);
        received += sizeof value;
        if (access != Access::write) {
          kernels::reduce_into(target, value, access);
        } else if (!same_bits(value, unwritten<T>())) {
          target = value;
        }
      }
    }
  });
}

}  // namespace weft::op2

#include <weft/op2/storage.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/gpu/device.hpp>
#include <weft/op2/chains/queue.hpp>

#include <algorithm>

namespace weft::op2 {

Storage::Storage(std::optional<Set> set, ScalarType type, int dim, std::string name)
    : set_(std::move(set)), type_(type), dim_(dim), name_(std::move(name)) {
  if (dim < 1) fail("'{}' needs a dimension of at least 1, not {}", name_, dim);
  buffer_ = Buffer(element_bytes() * (set_ ? set_->size_with_ghosts() : 1));
}

Storage::~Storage() = default;

void Storage::make_host_current() const {
  if (host_state_ == HostState::stale) device_copy_->download({buffer_.data(), buffer_.bytes()});
  host_state_ = HostState::current;
}

void Storage::move_to_host(Access access, bool overwrites) {
  if (overwrites) host_state_ = HostState::current;
  make_host_current();
  if (access != Access::read) device_is_current_ = false;
}

const gpu::Memory& Storage::to_device(gpu::Device& device, Access access, bool overwrites) {
  if (!device_copy_ || &device_copy_->device() != &device) {
    if (device_copy_) to_host(Access::rw);
    device_copy_ = std::make_unique<gpu::Memory>(device, buffer_.bytes());
    device_is_current_ = overwrites || host_state_ == HostState::untouched;
    if (device_is_current_) device_copy_->clear(buffer_.bytes());
  }
  if (!device_is_current_ && !overwrites) {
    // An upload waits for the device, and the Globals of sums are zeroed all the time.
    const std::span values(buffer_.data(), buffer_.bytes());
    const bool is_zero = !set_ && std::ranges::all_of(values, [](std::byte byte) { return byte == std::byte{}; });
    is_zero ? device_copy_->clear(values.size()) : device_copy_->upload(values);
  }
  device_is_current_ = true;
  if (access != Access::read) host_state_ = HostState::stale;
  return *device_copy_;
}

std::uint64_t Storage::version() {
  notice_outside_writes();
  return version_;
}

void Storage::notice_outside_writes() {
  if (!borrower_ || !world().any(borrower_->take_writes())) return;
  ++version_;
  ghosts_are_current = false;
}

void Storage::require_values(std::string_view user) const {
  if (!loss_.empty()) fail("'{}' needs the values of '{}', but {}; call zero() to use it afresh", user, name_, loss_);
}

void Storage::check(Access access, std::string_view user) {
  // Not agreed among ranks, which would cost every loop a reduction: an error on one rank ends the job.
  if (write_views_ > 0 || (read_views_ > 0 && access != Access::read)) {
    fail("'{}' {} '{}' while a view from {}() is alive; end the view's scope first", user,
         access == Access::read ? "reads" : "changes", name_, write_views_ > 0 ? "write" : "read");
  }
  if (access != Access::write) require_values(user);
  notice_outside_writes();
}

void Storage::open(Access access, std::string_view user) {
  check(access, user);
  if (queued_writes_ > 0) complete_for(*this, Access::read);
  if (access != Access::read && is_queued()) set_ ? complete_for(*this, access) : leave_copy_in_queue(*this);
  to_host(access);
}

void Storage::complete_locally() {
  require_values("local()");
  if (world().size() > 1) {
    fail(
        "local() cannot give '{}' yet: a queued loop changes it, and has to run on all ranks. Call read() on it, or "
        "op2::complete(), on all ranks first",
        name_);
  }
  complete_for(*this, Access::read);
}

void Storage::open_for_borrower() {
  open(Access::read, "petsc()");
  if (is_queued()) complete_for(*this, Access::rw);
}

void Storage::close_written() {
  to_host(Access::write);
  ++version_;
  ghosts_are_current = false;
  if (borrower_) borrower_->notice_write();
}

void Storage::enter(Access access) {
  has_been_queued_ = true;
  if (borrower_) to_host(Access::rw);  // it may have written without telling
  ++(access == Access::read ? queued_reads_ : queued_writes_);
  if (access != Access::read) ++version_;
}

void Storage::leave(Access access) {
  --(access == Access::read ? queued_reads_ : queued_writes_);
  if (!borrower_) return;
  // Even a read may have updated the ghosts on a device, and a later download would undo what the borrower writes.
  to_host(Access::read);
  if (access != Access::read) borrower_->notice_write();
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

void Storage::update_ghosts() {
  if (!set_ || ghosts_are_current) return;
  if (!set_->ghosts().empty()) to_host(Access::rw);
  op2::update_ghosts(set_->halo(), std::span(data(), buffer_.bytes()), static_cast<int>(element_bytes()));
  ghosts_are_current = true;
}

void copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) {
  invariant(from != to && from->set() == to->set() && from->element_bytes() == to->element_bytes(),
            "a copy keeps the shape");
  Call call{{"copy", *to->set(), {{Access::write, to}, {Access::read, from}}}, Call::Kind::built_in};
  call.body = [bytes = to->element_bytes()](std::int32_t begin, std::int32_t end, void* const* data) {
    std::copy_n(static_cast<const std::byte*>(data[1]) + begin * bytes, (end - begin) * bytes,
                static_cast<std::byte*>(data[0]) + begin * bytes);
  };
  call.on_device = [from = from.get(), to = to.get()](gpu::Device& device) {
    if (!from->is_current_on_device()) return false;
    const gpu::Memory& source = from->to_device(device, Access::read);
    to->to_device(device, Access::write, true).copy(source, to->set()->size() * to->element_bytes());
    return true;
  };
  submit({&call, 1});
}

void zero(const std::shared_ptr<Storage>& storage) {
  const std::size_t bytes = storage->element_bytes();
  if (storage->set()) {
    Call call{{"zero", *storage->set(), {{Access::write, storage}}}, Call::Kind::built_in};
    call.body = [bytes](std::int32_t begin, std::int32_t end, void* const* data) {
      std::fill_n(static_cast<std::byte*>(data[0]) + begin * bytes, (end - begin) * bytes, std::byte{});
    };
    call.on_device = [dat = storage.get()](gpu::Device& device) {
      dat->to_device(device, Access::write, true).clear(dat->set()->size() * dat->element_bytes());
      return true;
    };
    return submit({&call, 1});
  }
  storage->check(Access::write, "zero");
  if (storage->is_queued()) leave_copy_in_queue(*storage);
  storage->to_host(Access::write, true);
  std::fill_n(storage->data(), bytes, std::byte{});
  storage->mark_overwritten();
  storage->close_written();
}

}  // namespace weft::op2

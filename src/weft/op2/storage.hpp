#pragma once

#include <weft/base/buffer.hpp>
#include <weft/kernels/access.hpp>
#include <weft/kernels/scalar_type.hpp>
#include <weft/op2/set.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace weft::gpu {
class Device;
class Memory;
}  // namespace weft::gpu

namespace weft::op2 {

using kernels::Access;
using kernels::ScalarType;

/// An outside library that holds a pointer to some data, and may read or write the owned values between Weft's calls.
class Borrower {
 public:
  virtual ~Borrower() = default;
  /// Whether the library has written on this rank since it was last asked.
  virtual bool take_writes() = 0;
  /// Tells the library that Weft has written, so that it drops what it has cached.
  virtual void notice_write() = 0;
};

/// The values behind a Dat or a Global, and the one gate that every access to them passes.
class Storage {
 public:
  /// `dim` zeros for each element of `set`, or just `dim` that all ranks share. Collective.
  Storage(std::optional<Set> set, ScalarType type, int dim, std::string name);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  const std::optional<Set>& set() const { return set_; }
  ScalarType type() const { return type_; }
  int dim() const { return dim_; }
  const std::string& name() const { return name_; }
  std::size_t element_bytes() const { return dim_ * kernels::byte_size(type_); }
  std::size_t owned_values() const { return static_cast<std::size_t>(dim_) * (set_ ? set_->size() : 1); }
  std::size_t all_values() const { return buffer_.bytes() / kernels::byte_size(type_); }

  /// Grows with every write, queued or not, so that derived data can tell when it is stale. Collective.
  std::uint64_t version();

  /// The gate. Runs the queued loops that `access` depends on, and throws if a live view conflicts with it; `user`
  /// names the caller for that message. Collective.
  void open(Access access, std::string_view user);
  /// The gate for a read on one rank alone.
  void open_locally() {
    if (queued_writes_ > 0 || is_lost()) complete_locally();
    to_host(Access::read);
  }
  /// The gate before lend(). Collective.
  void open_for_borrower();
  /// Ends an access that changed values.
  void close_written();

  /// The gate for a loop: check() before it joins the queue, which is collective, then enter(), and leave() once it has
  /// run or been dropped.
  void check(Access access, std::string_view user);
  void enter(Access access);
  void leave(Access access);
  bool is_queued() const { return queued_reads_ + queued_writes_ > 0; }
  bool has_been_queued() const { return has_been_queued_; }

  /// Makes every read throw until all values are set again.
  void mark_lost(std::string reason) { loss_ = std::move(reason); }
  void mark_overwritten() { loss_.clear(); }
  bool is_lost() const { return !loss_.empty(); }

  /// The values on the host, for use between open() and the end of the access, after to_host(), or by the Borrower.
  template <class T = std::byte>
  T* data() const {
    if (host_state_ != HostState::current) make_host_current();
    return buffer_.data<T>();
  }

  /// Running loops say with these where they use the values, which move only if the other side has newer ones, and not
  /// at all if the loop `overwrites` all that are owned. The gate does the same for the host.
  void to_host(Access access, bool overwrites = false) {
    if (host_state_ != HostState::current || device_is_current_) move_to_host(access, overwrites);
  }
  const gpu::Memory& to_device(gpu::Device& device, Access access, bool overwrites = false);
  bool is_current_on_device() const { return device_is_current_; }

  /// Copies in the owned values. Collective.
  void assign(std::span<const std::byte> values);

  /// Copies owned values to their ghosts, unless those are current. Collective.
  void update_ghosts();
  bool ghosts_are_current = true;  ///< the same on all ranks

  void count_view(Access access, int change) { (access == Access::read ? read_views_ : write_views_) += change; }

  Borrower* borrower() const { return borrower_.get(); }
  void lend(std::unique_ptr<Borrower> borrower) { borrower_ = std::move(borrower); }

 private:
  void notice_outside_writes();
  void require_values(std::string_view user) const;
  void complete_locally();
  void move_to_host(Access access, bool overwrites);
  void make_host_current() const;

  std::optional<Set> set_;
  ScalarType type_;
  int dim_;
  std::string name_;
  Buffer buffer_;
  std::unique_ptr<gpu::Memory> device_copy_;
  enum class HostState : std::uint8_t { untouched, current, stale };  // the first has only zeros
  mutable HostState host_state_ = HostState::untouched;
  bool device_is_current_ = false;
  std::uint64_t version_ = 0;
  int read_views_ = 0, write_views_ = 0;
  int queued_reads_ = 0, queued_writes_ = 0;
  bool has_been_queued_ = false;
  std::string loss_;
  std::unique_ptr<Borrower> borrower_;
};

/// These join the queue of loops, and need no compiler. A copy is between different Dats of one shape. Collective.
void zero(const std::shared_ptr<Storage>& storage);
void copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to);

}  // namespace weft::op2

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

  const std::optional<Set>& set() const { return set_; }
  ScalarType type() const { return type_; }
  int dim() const { return dim_; }
  const std::string& name() const { return name_; }
  std::size_t element_bytes() const { return dim_ * kernels::byte_size(type_); }
  std::size_t owned_values() const { return static_cast<std::size_t>(dim_) * (set_ ? set_->size() : 1); }
  std::size_t all_values() const { return buffer_.bytes() / kernels::byte_size(type_); }

  /// Grows with every write, so that derived data can tell when it is stale. Collective.
  std::uint64_t version();

  /// The gate. Throws if a live view conflicts with `access`; `user` names the caller for that message. Collective.
  void open(Access access, std::string_view user);
  /// Ends an access that changed values.
  void close_written();

  /// For use between open() and the end of the access, or by the Borrower.
  template <class T = std::byte>
  T* data() const {
    return buffer_.data<T>();
  }

  /// Copies in the owned values. Collective.
  void assign(std::span<const std::byte> values);
  void zero();

  /// Starts copying owned values to their ghosts, unless those are current. Collective.
  std::optional<Transfer> start_ghost_update();
  void finish_ghost_update(std::optional<Transfer>& transfer);

  /// Makes the ghosts ready for a loop that changes them by `access`, and afterwards carries those changes to their
  /// owners, which apply them in rank order. Collective.
  void prepare_ghosts(Access access);
  Transfer start_ghost_return();
  void finish_ghost_return(Transfer& transfer, Access access);

  void count_view(Access access, int change) { (access == Access::read ? read_views_ : write_views_) += change; }

  Borrower* borrower() const { return borrower_.get(); }
  void lend(std::unique_ptr<Borrower> borrower) { borrower_ = std::move(borrower); }

 private:
  void notice_outside_writes();

  std::optional<Set> set_;
  ScalarType type_;
  int dim_;
  std::string name_;
  Buffer buffer_;
  std::uint64_t version_ = 0;
  std::uint64_t ghost_version_ = 0;  // the ghosts are current when this is version_
  int read_views_ = 0, write_views_ = 0;
  std::unique_ptr<Borrower> borrower_;
};

}  // namespace weft::op2

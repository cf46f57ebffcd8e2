#pragma once

#include <weft/op2/view.hpp>

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::op2 {

/// What Dats and Globals have in common. Views have shape (elements, dim) and cover what this rank owns.
template <class T>
class Data {
 public:
  int dim() const { return storage_->dim(); }
  const std::string& name() const { return storage_->name(); }

  /// These four are collective.
  View<const T> read() const { return View<const T>(storage_); }
  View<T> write() const { return View<T>(storage_); }
  void zero() const { op2::zero(storage_); }
  std::uint64_t version() const { return storage_->version(); }

  /// The owned values, without communication, so that one rank alone may call it. Valid until the next write. On
  /// several ranks it throws while a queued loop has yet to change them.
  std::span<const T> local() const {
    storage_->open_locally();
    return {storage_->data<T>(), storage_->owned_values()};
  }

  const std::shared_ptr<Storage>& storage() const { return storage_; }
  bool operator==(const Data&) const = default;

 protected:
  Data(std::optional<Set> set, int dim, std::string name)
      : storage_(std::make_shared<Storage>(std::move(set), kernels::scalar_type_of<T>(), dim, std::move(name))) {}

 private:
  std::shared_ptr<Storage> storage_;
};

/// `dim` values for each element of a set. They start at zero unless given.
template <class T>
class Dat : public Data<T> {
 public:
  Dat(const Set& set, int dim, std::string name = "dat") : Data<T>(set, dim, std::move(name)) {}
  Dat(const Set& set, int dim, std::span<const T> values, std::string name = "dat") : Dat(set, dim, std::move(name)) {
    this->storage()->assign(std::as_bytes(values));
  }
  Dat(const Set& set, int dim, std::initializer_list<T> values, std::string name = "dat")
      : Dat(set, dim, std::span(values), std::move(name)) {}

  const Set& set() const { return *this->storage()->set(); }

  /// Like read(), with current ghost values after the owned ones.
  View<const T> read_with_ghosts() const { return View<const T>(this->storage(), true); }
};

/// `dim` values that are the same on all ranks: constants for loops, or the results of reductions.
template <class T>
class Global : public Data<T> {
 public:
  explicit Global(int dim, std::string name = "global") : Data<T>(std::nullopt, dim, std::move(name)) {}
  Global(int dim, std::span<const T> values, std::string name = "global") : Global(dim, std::move(name)) {
    this->storage()->assign(std::as_bytes(values));
  }
  Global(int dim, std::initializer_list<T> values, std::string name = "global")
      : Global(dim, std::span(values), std::move(name)) {}
};

}  // namespace weft::op2

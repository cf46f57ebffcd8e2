#pragma once

#include <weft/op2/storage.hpp>

#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace weft::op2 {

/// Values that the program reads (const T) or writes until the end of the scope. A loop that conflicts with it throws.
template <class T>
class View {
 public:
  /// Collective.
  explicit View(std::shared_ptr<Storage> storage, bool with_ghosts = false) : storage_(std::move(storage)) {
    storage_->open(access, access == Access::read ? "read()" : "write()");
    if (with_ghosts) storage_->update_ghosts();
    storage_->count_view(access, +1);
    values_ = {storage_->template data<T>(), with_ghosts ? storage_->all_values() : storage_->owned_values()};
  }
  View(View&&) noexcept = default;
  View& operator=(View&&) = delete;
  ~View() {
    if (!storage_) return;
    storage_->count_view(access, -1);
    if (access != Access::read) storage_->close_written();
  }

  T& operator[](std::size_t index) const { return values_[index]; }
  std::size_t size() const { return values_.size(); }
  T* data() const { return values_.data(); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }

 private:
  static constexpr Access access = std::is_const_v<T> ? Access::read : Access::rw;
  std::shared_ptr<Storage> storage_;
  std::span<T> values_;
};

}  // namespace weft::op2

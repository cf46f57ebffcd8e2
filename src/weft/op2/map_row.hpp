#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

namespace weft::op2 {

/// The targets of one element in a map, which must outlive this.
class MapRow {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = std::int32_t;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const std::int32_t* stored, const std::int32_t* offset, std::int32_t layer)
        : stored_(stored), offset_(offset), layer_(layer) {}

    std::int32_t operator*() const { return layer_ == 0 ? *stored_ : *stored_ + layer_ * *offset_; }
    Iterator& operator++() { return *this = advanced(1); }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    Iterator advanced(std::size_t steps) const {
      return {stored_ + steps, layer_ == 0 ? offset_ : offset_ + steps, layer_};
    }
    bool operator==(const Iterator& other) const { return stored_ == other.stored_; }

   private:
    const std::int32_t *stored_ = nullptr, *offset_ = nullptr;
    std::int32_t layer_ = 0;
  };

  MapRow() = default;
  /// The `stored` targets, each moved by `layer` times its offset.
  MapRow(std::span<const std::int32_t> stored, const std::int32_t* offsets = nullptr, std::int32_t layer = 0)
      : first_(stored.data(), offsets, layer), size_(stored.size()) {}

  std::size_t size() const { return size_; }
  std::int32_t operator[](std::size_t index) const { return *first_.advanced(index); }
  Iterator begin() const { return first_; }
  Iterator end() const { return first_.advanced(size_); }

  /// The row of just one of the targets.
  MapRow only(std::size_t index) const {
    MapRow one;
    one.first_ = first_.advanced(index);
    one.size_ = 1;
    return one;
  }

 private:
  Iterator first_;
  std::size_t size_ = 0;
};

}  // namespace weft::op2

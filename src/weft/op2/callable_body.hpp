#pragma once

#include <weft/op2/cursor.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::op2 {

/// The LoopBody of a plain callable. Dimensions and maps are known only at run time, so it holds a few copies of the
/// loop that each take some common facts for granted.
template <class Callable, class... Args>
class CallableBody {
 public:
  CallableBody(std::shared_ptr<const Callable> kernel, const Subset& elements, const Args&... args)
      : kernel_(std::move(kernel)),
        list_(elements.elements() != nullptr ? elements.elements()->data() : nullptr),
        run_length_(elements.run_length()),
        sources_(typename CursorFor<Args>::Source(args)...),
        climbs_((list_ != nullptr && run_length_ > 1) || (args.is_extruded() || ...)) {
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      // Filling a whole short row reads into the next ones.
      if ((CursorFor<Args>::is_short(std::get<K>(sources_)) && ...)) short_end_ = elements.size() - short_size;
      are_scalars_ = (CursorFor<Args>::is_scalar(std::get<K>(sources_)) && ...);
      rows_are_shared_ = (follows_last_row<K>() && ...);
    }(each);
  }

  void operator()(std::int32_t begin, std::int32_t end, void* const* data) const {
    if (climbs_) {
      return run<Assumption::none, false>(begin, end, data, each, [&](std::ptrdiff_t position) {
        return list_ ? list_[position / run_length_] + position % run_length_ : position;
      });
    }
    constexpr bool has_arrays = (CursorFor<Args>::has_arrays || ...);
    const std::int32_t middle = has_arrays ? std::clamp(short_end_, begin, end) : end;
    if (list_ != nullptr) {
      run<Assumption::short_arrays, false>(begin, middle, data, each,
                                           [list = list_](std::ptrdiff_t position) { return list[position]; });
    } else if (!rows_are_shared_) {
      if constexpr (row_count > 1) run<Assumption::short_arrays, false>(begin, middle, data, each, std::identity());
    } else if (are_scalars_) {
      run<Assumption::scalars, true>(begin, middle, data, each, std::identity());
    } else {
      run<Assumption::short_arrays, true>(begin, middle, data, each, std::identity());
    }
    if constexpr (has_arrays) {
      if (middle == end) return;
      run<Assumption::flat_maps, false>(middle, end, data, each,
                                        [&](std::ptrdiff_t position) { return list_ ? list_[position] : position; });
    }
  }

 private:
  static constexpr std::index_sequence_for<Args...> each{};

  // Arguments that take whole rows mostly take those of one map, but for coordinates that come first. A copy of the
  // loop that knows this loads each index once.
  static constexpr std::array<bool, sizeof...(Args)> takes_row{(Args::route == Route::map_row)...};
  static constexpr auto row_count = std::ranges::count(takes_row, true);
  static constexpr std::size_t last_row =
      std::find(takes_row.rbegin(), takes_row.rend(), true).base() - takes_row.begin() - 1;
  static constexpr bool may_share_row(std::size_t k) {
    return takes_row[k] && (row_count < 3 || std::count(takes_row.begin(), takes_row.begin() + k, true) > 0);
  }

  template <std::size_t K>
  bool follows_last_row() const {
    if constexpr (may_share_row(K)) {
      return std::get<K>(sources_).map == std::get<last_row>(sources_).map;
    } else {
      return true;
    }
  }

  template <std::size_t K, bool RowsAreShared>
  decltype(auto) source() const {
    if constexpr (RowsAreShared && may_share_row(K)) {
      Addressing shared = std::get<last_row>(sources_);
      shared.dim = std::get<K>(sources_).dim;
      return shared;
    } else {
      return std::get<K>(sources_);
    }
  }

  // The compiler can tell that no store changes a local copy, and so keeps the captures in registers.
  using Held = std::conditional_t<std::is_trivially_copy_constructible_v<Callable> && sizeof(Callable) <= 256,
                                  const Callable, const Callable&>;

  template <Assumption Known, bool RowsAreShared, std::size_t... K, class Element>
  [[gnu::flatten, gnu::noinline]] void run(std::ptrdiff_t begin, std::ptrdiff_t end, [[maybe_unused]] void* const* data,
                                           std::index_sequence<K...>, Element element_at) const {
    Held kernel = *kernel_;
    [&](CursorFor<Args, Known>&&... cursors) {
      for (std::ptrdiff_t position = begin; position < end; ++position) {
        [[maybe_unused]] const std::ptrdiff_t element = element_at(position);
        kernel(cursors.enter(element)...);
        (cursors.leave(element), ...);
      }
      (cursors.finish(), ...);
    }({source<K, RowsAreShared>(), data[K]}...);
  }

  std::shared_ptr<const Callable> kernel_;
  const std::int32_t* list_;
  int run_length_;
  std::tuple<typename CursorFor<Args>::Source...> sources_;
  std::int32_t short_end_ = 0;
  bool climbs_, are_scalars_, rows_are_shared_;
};

}  // namespace weft::op2

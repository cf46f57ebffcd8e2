#pragma once

#include <weft/op2/cursor.hpp>
#include <weft/op2/loop.hpp>

#include <algorithm>
#include <concepts>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::op2 {

class Kernel;

template <class T>
concept Descriptor = std::derived_from<T, Arg>;

/// The LoopBody of a plain callable.
template <class Callable, class... Args>
class CallableBody {
 public:
  CallableBody(std::shared_ptr<const Callable> kernel, const Subset& elements, const Args&... args)
      : kernel_(std::move(kernel)),
        list_(elements.elements() != nullptr ? elements.elements()->data() : nullptr),
        sources_(typename CursorFor<Args>::Source(args)...),
        short_end_(std::apply([](const auto&... source) { return (CursorFor<Args>::is_short(source) && ...); }, sources_)
                       ? elements.size() - short_size  // filling a whole short row reads into the next ones
                       : 0) {}

  void operator()(std::int32_t begin, std::int32_t end, void* const* data) const {
    constexpr bool has_arrays = (CursorFor<Args>::has_arrays || ...);
    const std::int32_t middle = has_arrays ? std::clamp(short_end_, begin, end) : end;
    constexpr std::index_sequence_for<Args...> each;
    if (list_ == nullptr) {
      run<true>(begin, middle, data, each, [](std::ptrdiff_t position) { return position; });
    } else {
      run<true>(begin, middle, data, each, [list = list_](std::ptrdiff_t position) { return list[position]; });
    }
    if constexpr (has_arrays) {
      if (middle == end) return;
      run<false>(middle, end, data, each, [&](std::ptrdiff_t position) { return list_ ? list_[position] : position; });
    }
  }

 private:
  // The compiler can tell that no store changes a local copy, and so keeps the captures in registers.
  using Held = std::conditional_t<std::is_trivially_copy_constructible_v<Callable> && sizeof(Callable) <= 256,
                                  const Callable, const Callable&>;

  template <bool IsShort, std::size_t... K, class Element>
  [[gnu::flatten, gnu::noinline]] void run(std::ptrdiff_t begin, std::ptrdiff_t end, [[maybe_unused]] void* const* data,
                                           std::index_sequence<K...>, Element element_at) const {
    Held kernel = *kernel_;
    [&](CursorFor<Args, IsShort>&&... cursors) {
      for (std::ptrdiff_t position = begin; position < end; ++position) {
        [[maybe_unused]] const std::ptrdiff_t element = element_at(position);
        kernel(cursors.enter(element)...);
        (cursors.leave(element), ...);
      }
      (cursors.finish(), ...);
    }({std::get<K>(sources_), data[K]}...);
  }

  std::shared_ptr<const Callable> kernel_;
  const std::int32_t* list_;
  std::tuple<typename CursorFor<Args>::Source...> sources_;
  std::int32_t short_end_;
};

/// Calls `kernel` for each element, with a pointer for each argument. Calls run on several threads at once, and in no
/// promised order. Collective.
template <class Callable, Descriptor... Args>
  requires(!std::same_as<Callable, Kernel>)
void par_loop(std::string name, const Callable& kernel, Subset elements, Args... args) {
  if constexpr (std::is_function_v<Callable>) {
    par_loop(std::move(name), &kernel, std::move(elements), std::move(args)...);
  } else {
    std::shared_ptr<const Callable> held(std::shared_ptr<void>(), &kernel);
    if constexpr (std::is_copy_constructible_v<Callable>) {
      if (is_chain_open()) held = std::make_shared<const Callable>(kernel);
    }
    const bool may_wait = held.use_count() > 0;
    LoopBody body = CallableBody<Callable, Args...>(std::move(held), elements, args...);
    launch(make_loop(std::move(name), std::move(elements), std::move(args)...), std::move(body), may_wait);
  }
}

template <class Callable, Descriptor... Args>
  requires(!std::same_as<Callable, Kernel>)
void par_loop(const Callable& kernel, Subset elements, Args... args) {
  par_loop("par_loop", kernel, std::move(elements), std::move(args)...);
}

}  // namespace weft::op2

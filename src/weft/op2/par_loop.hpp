#pragma once

#include <weft/op2/callable_body.hpp>
#include <weft/op2/loop.hpp>

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace weft::op2 {

class Kernel;

template <class T>
concept Descriptor = std::derived_from<T, Arg>;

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

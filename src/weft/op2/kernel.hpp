#pragma once

#include <weft/op2/par_loop.hpp>
#include <weft/op2/traced_maths.hpp>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace weft::op2 {

/// A generic lambda that is traced into the IR, and then runs with one element in each SIMD lane. It is traced and
/// compiled for each way in which loops shape its arguments. A handle.
class Kernel {
 public:
  template <class Lambda>
  Kernel(std::string name, const Lambda&) : Kernel(std::move(name), tracer_for<Lambda>(std::index_sequence<>())) {
    static_assert(std::is_empty_v<Lambda> && std::is_default_constructible_v<Lambda>,
                  "a Kernel's lambda must capture nothing: pass run-time values as an op2::Global");
  }

  const std::string& name() const;

  /// Validates a loop and queues it. Collective.
  void launch(Loop loop) const;

 private:
  static constexpr std::size_t max_arguments = 48;
  struct Tracer {
    void (*call)();
    std::size_t arguments;
  };
  template <std::size_t>
  using Argument = TracedArray;

  // Tries one argument more until the lambda takes them.
  template <class Lambda, std::size_t... K>
  static constexpr Tracer tracer_for(std::index_sequence<K...>) {
    if constexpr (std::is_invocable_v<const Lambda&, Argument<K>&...>) {
      return {[] { [](Argument<K>... arguments) { Lambda()(arguments...); }(TracedArray(K)...); }, sizeof...(K)};
    } else if constexpr (sizeof...(K) < max_arguments) {
      return tracer_for<Lambda>(std::make_index_sequence<sizeof...(K) + 1>());
    } else {
      static_assert(sizeof...(K) < max_arguments,
                    "each parameter of a Kernel's lambda is declared `auto`, and there are at most 48");
      return {};
    }
  }

  Kernel(std::string name, Tracer tracer);

  class State;
  std::shared_ptr<State> state_;
};

/// Queues a loop, which runs when something needs its results. Collective.
template <Descriptor... Args>
void par_loop(const Kernel& kernel, Subset elements, Args... args) {
  kernel.launch(make_loop(kernel.name(), std::move(elements), std::move(args)...));
}

}  // namespace weft::op2

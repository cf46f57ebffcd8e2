#include <weft/op2/scheduling.hpp>

#include <weft/base/fail.hpp>
#include <weft/op2/chains/queue.hpp>

#include <exception>

namespace weft::op2 {
namespace {

Scheduling chosen_scheduling;

void check(const Scheduling& setting) {
  if (setting.tile_size < 0) fail("the tile size must not be negative, but is {}", setting.tile_size);
  if (setting.chain_length < 0) fail("the chain length must not be negative, but is {}", setting.chain_length);
}

}  // namespace

const Scheduling& scheduling() { return chosen_scheduling; }

void set_scheduling(const Scheduling& setting) {
  check(setting);
  complete();
  chosen_scheduling = setting;
}

LoopChain::LoopChain(std::string name, const Scheduling& setting)
    : name_(std::move(name)), exceptions_at_start_(std::uncaught_exceptions()), is_outermost_(!is_chain_open()) {
  check(setting);
  if (is_outermost_) open_chain(setting);
}

LoopChain::~LoopChain() noexcept(false) {
  // What the callables refer to may be gone after this scope, so none may stay in the queue.
  const auto end = [&] {
    abandon_callables(fmt::format("an exception ended the loop chain '{}' before it had set them", name_));
    if (is_outermost_) close_chain();
  };
  // An exception may be on this rank alone, where running loops would hang.
  if (std::uncaught_exceptions() > exceptions_at_start_) {
    end();
    return;
  }
  try {
    complete();
  } catch (...) {
    end();
    throw;
  }
  if (is_outermost_) close_chain();
}

}  // namespace weft::op2

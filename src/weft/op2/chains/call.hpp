#pragma once

#include <weft/op2/ir_kernel.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace weft::op2 {

/// A valid loop with its kernel. It keeps its data alive.
struct Call {
  enum class Kind : std::uint8_t {
    generated,
    built_in,       ///< sets all values of what it writes, and has no other effect
    callable,       ///< may use state that no descriptor shows
    held_callable,  ///< the same, in a LoopChain
  };
  Loop loop;
  Kind kind;
  std::optional<IrKernel> kernel;  ///< if generated
  LoopBody body;                   ///< otherwise
  /// Of a built-in call: does all its work on a device, or returns false if the host is the better place.
  std::function<bool(gpu::Device&)> on_device{};

  bool is_callable() const { return kind >= Kind::callable; }

  /// Whether nothing is left of the earlier values of an argument's data.
  bool overwrites(std::size_t argument) const;

  /// Appends all that a plan depends on, but for which data are the same.
  void describe(std::string& key) const;

  /// An estimate for one element whose data are in the cache.
  double element_seconds() const;
};

/// Numbers the Dats, Globals and matrices of some calls in order of first use. Plans know data by these numbers only,
/// so they serve chains that swap their data or make new ones.
class DataNumbers {
 public:
  int operator()(const Arg& arg) {
    const auto known = std::ranges::find(identities_, arg.identity());
    if (known != identities_.end()) return static_cast<int>(known - identities_.begin());
    identities_.push_back(arg.identity());
    first_uses_.push_back(&arg);
    return size() - 1;
  }
  const Arg& first_use(int number) const { return *first_uses_[number]; }
  Storage& storage(int number) const { return *first_use(number).storage; }
  int size() const { return static_cast<int>(identities_.size()); }

  void clear() {
    identities_.clear();
    first_uses_.clear();
  }

 private:
  std::vector<const void*> identities_;
  std::vector<const Arg*> first_uses_;
};

/// The shortest distance at which the calls repeat, whatever their data; their count if they do not.
std::size_t period_of(std::span<const Call* const> calls);

}  // namespace weft::op2

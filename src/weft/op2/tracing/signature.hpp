#pragma once

#include <weft/kernels/kernel.hpp>
#include <weft/op2/loop.hpp>
#include <weft/op2/traced.hpp>

#include <string>
#include <vector>

namespace weft::op2 {

/// The shapes and types of a loop's arguments, as places that a lambda can read and assign to. Place k is argument k.
class Signature {
 public:
  explicit Signature(const Loop& loop);

  /// The same for all loops that have the same signature.
  static void describe(const Loop& loop, std::string& key);

  /// Runs a lambda, of which `call` makes the arguments. Throws a Tape::Fault if it is used wrongly.
  void trace(void (*call)(), Tape& tape);

  /// The kernel that the latest trace stands for. Throws likewise.
  kernels::Kernel lowered(const Tape& tape) const;

 private:
  void add_children(int parent, int count, int first_entry);

  std::vector<kernels::Parameter> parameters_;
  std::vector<bool> has_old_values_;  // for each argument
  std::vector<Tape::Place> places_;
  std::vector<Traced> contents_;
};

}  // namespace weft::op2

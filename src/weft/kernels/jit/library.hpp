#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/target.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace weft::kernels {

/// Generated code, compiled and loaded. Copies share it.
class Library {
 public:
  /// Loads from the cache, or has one rank compile for all that need the same code. A rank that needs nothing passes
  /// an empty source. Collective: all ranks get their library, or all get the error.
  Library(const std::string& source, const Target& target);

  /// Also fills the function's array of tables, if it has one.
  RangeFunction function(const std::string& name, std::span<const double> tables = {}) const;

 private:
  std::shared_ptr<void> handle_;
};

/// How often this rank has run the compiler.
std::int64_t compilation_count();

}  // namespace weft::kernels

#pragma once

#include <weft/kernels/target.hpp>

#include <string>
#include <vector>

namespace weft::kernels {

/// The C compiler that Weft was built with, and a digest of the sources that shape kernels. The build defines both.
const char* configured_compiler();
const char* generator_digest();

/// The compiler and its flags: WEFT_CC replaces the first, and WEFT_CFLAGS adds to the rest.
std::vector<std::string> compiler_command(const Target& target);

/// Compiles C text, and returns the bytes of the shared library. Throws with the compiler's message.
std::string compile(const std::vector<std::string>& command, const std::string& source);

}  // namespace weft::kernels

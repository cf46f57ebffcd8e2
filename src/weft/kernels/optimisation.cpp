#include <weft/kernels/optimisation.hpp>

#include <weft/base/fail.hpp>

#include <strings.h>

#include <cstdlib>

namespace weft {
namespace {
std::optional<Optimisation> level_set_in_code;
}

void set_optimisation(std::optional<Optimisation> level) { level_set_in_code = level; }

Optimisation resolve_optimisation(std::optional<Optimisation> requested) {
  if (requested) return *requested;
  if (level_set_in_code) return *level_set_in_code;
  const char* name = std::getenv("WEFT_OPTIMISATION");
  if (name == nullptr || *name == '\0' || strcasecmp(name, "advanced") == 0) return Optimisation::advanced;
  if (strcasecmp(name, "noop") == 0) return Optimisation::noop;
  fail("WEFT_OPTIMISATION is '{}', but must be 'noop' or 'advanced'", name);
}

}  // namespace weft

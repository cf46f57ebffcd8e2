#include <weft/kernels/emit/frame.hpp>

#include <weft/base/fail.hpp>

#include <xxhash.h>

#include <cmath>
#include <limits>
#include <span>

namespace weft::kernels {
namespace {
constexpr std::size_t max_stack_bytes = std::size_t{128} << 10;
constexpr std::size_t max_scratch_bytes = std::size_t{2} << 30;
constexpr int max_unrolled_team_trips = 5;
}  // namespace

std::string c_literal(double value, ScalarType type) {
  if (type == ScalarType::int32 && value == std::numeric_limits<std::int32_t>::lowest()) return "-2147483647 - 1";
  if (type <= ScalarType::int32) return fmt::format("{:.0f}", value);
  const char* suffix = type == ScalarType::float32 ? "f" : "";
  if (std::isnan(value)) return fmt::format("({})QUIET_NAN", c_name(type));
  if (std::isinf(value)) return fmt::format("{}({})INFINITE", value < 0 ? "-" : "", c_name(type));
  const std::string digits = fmt::format("{}", value);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
}

std::size_t checked_scratch(std::size_t bytes) {
  if (bytes <= max_scratch_bytes) return bytes;
  fail("a kernel needs more than {} GB of temporary memory; lower the degree of its elements or quadrature",
       max_scratch_bytes >> 30);
}

std::string Frame::pointer(int position, const std::string& element_type) {
  pointer_types_.emplace(position, element_type);
  return fmt::format("p{}", position);
}

int Frame::table_start(const Table& table) {
  for (const auto& [hash, start] : table_starts_) {
    const auto known = std::span<const double>(table_values_).subspan(start);
    if (hash == table.hash && known.size() >= table.values.size() &&
        std::equal(table.values.begin(), table.values.end(), known.begin()))
      return start;
  }
  // One that is read in whole vectors is aligned.
  if (table.values.size() % lanes_ == 0) table_values_.resize((table_values_.size() + lanes_ - 1) / lanes_ * lanes_);
  table_starts_.emplace_back(table.hash, table_values_.size());
  table_values_.insert(table_values_.end(), table.values.begin(), table.values.end());
  return table_starts_.back().second;
}

void Frame::declare_array(Code& code, const std::string& name, const std::string& element_type, std::int64_t size) {
  const std::size_t bytes = (size * lanes_ * sizeof(double) + 63) / 64 * 64;
  if (stack_bytes_ + bytes <= max_stack_bytes) {
    stack_bytes_ += bytes;
    return code.line("{} {}[{}];", element_type, name, size);
  }
  code.line("{0}* const {1} = ({0}*)(scratch + {2});", element_type, name, scratch_bytes_);
  scratch_bytes_ = checked_scratch(scratch_bytes_ + bytes);
}

Frame Frame::on_device(int team_size, const char* arena_space) {
  Frame frame(1);
  frame.team_size_ = team_size;
  frame.arena_space_ = arena_space;
  return frame;
}

void Frame::open_team_loop(Code& code, int begin, int end, bool waits_for_memory) const {
  const int trips = (end - begin - 1) / team_size_ + 1;
  code.line("#pragma unroll {}", waits_for_memory ? std::min(trips, max_unrolled_team_trips) : 1);
  code.open("for (int trip = 0; trip < {}; ++trip)", trips);
  code.line("const int w = {} + trip * {} + member;", begin, team_size_);
  if ((end - begin) % team_size_ != 0) code.line("if (w >= {}) continue;", end);
}

void Frame::declare_in_arena(Code& code, const std::string& name, const std::string& element_type, std::int64_t place) {
  code.line("{0} {1}* const {2} = ({0} {1}*)(arena + {3} * ELEMENTS) + l;", arena_space_, element_type, name, place);
  set_stride(name, "ELEMENTS");
}

std::string Frame::entry(const std::string& array, const std::string& index) const {
  const auto stride = strides_.find(array);
  return stride == strides_.end() ? fmt::format("{}[{}]", array, index)
                                  : fmt::format("{}[({}) * {}]", array, index, stride->second);
}

std::string Frame::function(const std::string& name, const Code& body) const {
  // Compilers honour `restrict` on parameters only, hence the inner function.
  std::string parameters, arguments;
  for (const auto& [position, type] : pointer_types_) {
    parameters += fmt::format(", {}* restrict p{}", type, position);
    arguments += fmt::format(", pointers[{}]", position);
  }
  Code code;
  // The values stay out of the text, since printing and parsing them would take longer than all the rest. Their digest
  // keeps libraries with different ones apart.
  if (!table_values_.empty()) {
    const XXH128_hash_t digest = XXH3_128bits(table_values_.data(), table_values_.size() * sizeof(double));
    code.line("double {}_tables[{}] __attribute__((aligned(64)));  // filled on loading; digest {:016x}{:016x}", name,
              table_values_.size(), digest.high64, digest.low64);
  }
  code.open("INLINE void {}_range(int begin, int end, char* restrict scratch{})", name, parameters);
  if (!table_values_.empty()) {
    // Hiding the address keeps GCC from carrying values out of the loops, and then all through the stack.
    code.line("const double* T = {}_tables;", name);
    code.line(R"(__asm__("" : "+r"(T));)");
  }
  code.append(body);
  code.close();
  code.open("void {}(int begin, int end, void* const* pointers, void* scratch)", name);
  code.line("{}_range(begin, end, scratch{});", name, arguments);
  code.close();
  return code.text();
}

}  // namespace weft::kernels

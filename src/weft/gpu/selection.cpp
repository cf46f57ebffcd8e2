#include <weft/gpu/selection.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/environment.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/lower_case.hpp>
#include <weft/base/machine.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

namespace weft::gpu {
namespace {

struct Request {
  std::string kind;
  std::optional<std::size_t> number;
};

Request parse_request(std::string_view name) {
  std::string text = lower_case(std::string(name));
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  const std::size_t colon = text.find(':');
  Request request{text.substr(0, colon)};
  const bool is_device = request.kind == "cuda" || request.kind == "opencl" || request.kind == "gpu";
  if (colon == std::string::npos && (is_device || text == "cpu")) return request;
  if (is_device) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, request.number.emplace());
    if (stop == end && error == std::errc()) return request;
  }
  fail("the names are cpu, gpu, cuda and opencl, the last three perhaps with a number, as in cuda:1");
}

struct Offers {
  std::string kind;
  std::vector<Offer> list;
};

Offers offers_of(const std::string& kind) {
  if (kind != "gpu") return {kind, kind == "cuda" ? cuda_devices() : opencl_devices()};
  std::string reasons;
  for (const char* other : {"cuda", "opencl"}) {
    try {
      Offers offers = offers_of(other);
      if (!offers.list[0].is_gpu) fail("OpenCL offers only '{}'", offers.list[0].name);
      std::erase_if(offers.list, [](const Offer& offer) { return !offer.is_gpu; });
      return offers;
    } catch (const Error& error) {
      reasons += fmt::format("; {}", error.what());
    }
  }
  fail("there is no GPU{}", reasons);
}

Device& opened(const Request& request, int turn) {
  // Never destroyed: static data may hold memory, and drivers may have ended by then.
  static auto& devices = *new std::map<std::string, Device>;
  const auto [kind, offers] = offers_of(request.kind);
  const std::size_t alike = std::ranges::count(offers, offers[0].is_gpu, &Offer::is_gpu);
  const std::size_t number = request.number.value_or(turn % alike);
  const auto name_of = [&, &kind = kind, &offers = offers](std::size_t k) {
    return fmt::format("{}:{} ({})", kind, k, offers[k].name);
  };
  if (number >= offers.size()) {
    std::vector<std::string> names(offers.size());
    for (std::size_t k = 0; k < names.size(); ++k) names[k] = name_of(k);
    fail("there is only {}", fmt::join(names, ", "));
  }
  const std::string name = name_of(number);
  if (!devices.contains(name)) devices.try_emplace(name, name, offers[number].open());
  return devices.at(name);
}

}  // namespace

Device* open_device(std::string_view name) {
  const auto naming_faults = [&](const auto& work) {
    world().fail_together([&] {
      try {
        work();
      } catch (const Error& error) {
        fail("cannot use the device '{}': {}", name, error.what());
      }
    });
  };
  Request request;
  naming_faults([&] { request = parse_request(name); });
  const bool is_host = request.kind == "cpu";
  if (world().any(is_host) && world().any(!is_host)) fail("either all ranks use a device, or none does");
  if (is_host) return nullptr;
  const int turn = ask_own_machine(world(), std::mem_fn(&Communicator::rank));
  Device* device = nullptr;
  naming_faults([&] { device = &opened(request, turn); });
  return device;
}

bool mpi_takes_memory_of(const Device& device) {
  if (device.dialect() != kernels::Dialect::cuda) return false;
  if (std::getenv("WEFT_GPU_AWARE_MPI") != nullptr) return is_switched_on("WEFT_GPU_AWARE_MPI");
  static const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
}

}  // namespace weft::gpu

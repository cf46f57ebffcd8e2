#include <weft/op2/offload/current_device.hpp>

#include <weft/base/environment.hpp>
#include <weft/base/runtime.hpp>
#include <weft/gpu/selection.hpp>
#include <weft/op2/scheduling.hpp>

namespace weft {
namespace {

DeviceSetting chosen_device_setting;
gpu::Device* chosen_device = nullptr;
int chosen_assignment = 0;

int assignment_of(const gpu::Device* device) {
  static std::map<std::vector<std::uintptr_t>, int> known;
  return known.try_emplace(world().all_gather(reinterpret_cast<std::uintptr_t>(device)), known.size()).first->second;
}

void follow_environment(int&, char**&) {
  const char* name = std::getenv("WEFT_DEVICE");
  set_device({name != nullptr && *name != '\0' ? name : "cpu", is_switched_on("WEFT_ATOMICS")});
}

const bool device_is_registered = Runtime::add_service({.start = follow_environment});

}  // namespace

const DeviceSetting& device_setting() { return chosen_device_setting; }

void set_device(const DeviceSetting& setting) {
  gpu::Device* device = gpu::open_device(setting.name);
  op2::complete();
  chosen_device = device;
  chosen_assignment = assignment_of(device);
  chosen_device_setting = {setting.name, world().any(setting.atomics)};
}

std::string device_name() { return chosen_device != nullptr ? chosen_device->name() : "cpu"; }

gpu::Device* op2::current_device() { return chosen_device; }
int op2::device_assignment() { return chosen_assignment; }

}  // namespace weft

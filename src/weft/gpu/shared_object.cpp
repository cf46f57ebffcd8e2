#include <weft/gpu/shared_object.hpp>

#include <weft/base/fail.hpp>

#include <dlfcn.h>

namespace weft::gpu {

SharedObject::SharedObject(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  if (handle_ == nullptr) fail("{}", dlerror());
}

SharedObject::Symbol SharedObject::operator[](const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail("{}; the library is too old", dlerror());
  return {address};
}

}  // namespace weft::gpu

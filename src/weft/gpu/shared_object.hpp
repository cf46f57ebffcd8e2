#pragma once

#include <string>
#include <vector>

namespace weft::gpu {

/// A library that is loaded at run time, so that Weft needs it neither to build nor to start. It is never unloaded.
class SharedObject {
 public:
  /// The first of `files` that loads. Throws with the loader's reason.
  explicit SharedObject(const std::vector<std::string>& files);

  /// Converts to any pointer to a function.
  struct Symbol {
    void* address;
    template <class Signature>
    operator Signature*() const {
      return reinterpret_cast<Signature*>(address);
    }
  };
  Symbol operator[](const char* name) const;

 private:
  void* handle_ = nullptr;
};

}  // namespace weft::gpu

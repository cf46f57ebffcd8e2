#pragma once

#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <utility>

namespace weft {

/// Lets higher layers keep what they derive from an object for as long as it lives. Nothing is dropped earlier, so
/// all ranks agree on what has to be made. A value must not hold the object that holds the cache.
class Cache {
 public:
  /// The value of type T under `key`, from `make()` the first time.
  template <class T, class Make>
  T& get(const std::string& key, const Make& make) {
    std::shared_ptr<void>& value = values_[{typeid(T), key}];
    if (!value) value = std::make_shared<T>(make());
    return *static_cast<T*>(value.get());
  }

 private:
  std::map<std::pair<std::type_index, std::string>, std::shared_ptr<void>> values_;
};

}  // namespace weft

#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

// Results of Weft's own passes in the disk cache. That checks that this build wrote the bytes, and that they are whole.
namespace weft::kernels {

class RecordWriter {
 public:
  template <class T>
  void put(T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class List>
  void put_list(const List& values) {
    put(std::ssize(values));
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
  }

  std::string bytes;
};

class RecordReader {
 public:
  explicit RecordReader(const std::string& bytes) : next_(bytes.data()) {}

  template <class T>
  T get() {
    T value;
    std::memcpy(&value, std::exchange(next_, next_ + sizeof value), sizeof value);
    return value;
  }
  std::ptrdiff_t count() { return get<std::ptrdiff_t>(); }
  template <class T, class List = std::vector<T>>
  List get_list() {
    List values(count(), T{});
    std::copy_n(next_, values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
    next_ += values.size() * sizeof(T);
    return values;
  }

 private:
  const char* next_;
};

/// Calls `read` with the record that an earlier run has left under `key`, or else `make`, whose record is kept. `key`
/// must tell apart all that it depends on besides Weft's own code. Not collective.
void recall_or_make(const std::string& key, const char* extension, const std::function<void(const std::string&)>& read,
                    const std::function<std::string()>& make);

}  // namespace weft::kernels

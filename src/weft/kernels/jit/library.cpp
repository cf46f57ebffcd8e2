#include <weft/kernels/jit/library.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/kernels/jit/compiler.hpp>
#include <weft/kernels/jit/disk_cache.hpp>

#include <dlfcn.h>

#include <algorithm>

namespace weft::kernels {
namespace {

std::int64_t compilations = 0;

std::int32_t lowest_rank_with(bool property) { return world().min(property ? world().rank() : world().size()); }

// Ranks may have caches, and even CPUs, of their own. Each round serves all that miss one key.
void fill_caches(const std::optional<CacheEntry>& entry, const std::vector<std::string>& command,
                 const std::string& source) {
  const Communicator& ranks = world();
  std::optional<std::string> library;
  ranks.fail_together([&] { library = entry ? entry->read() : ""; });
  for (int asker = 0; (asker = lowest_rank_with(!library)) < ranks.size();) {
    std::string key = entry ? entry->key() : "";
    ranks.broadcast(key, asker);
    const bool concerned = entry && entry->key() == key;
    const int holder = lowest_rank_with(concerned && library);
    const int supplier = holder < ranks.size() ? holder : asker;

    std::string bytes = library.value_or("");
    ranks.fail_together([&] {
      if (ranks.rank() != supplier || library) return;
      ++compilations;
      bytes = compile(command, source);
    });
    ranks.broadcast(bytes, supplier);
    ranks.fail_together([&] {
      if (!concerned || library) return;
      entry->write(bytes);
      library = bytes;
    });
  }
}

}  // namespace

Library::Library(const std::string& source, const Target& target) {
  const std::vector<std::string> command = compiler_command(target);
  std::optional<CacheEntry> entry;
  world().fail_together([&] {
    if (!source.empty()) entry.emplace(command, source);
  });
  fill_caches(entry, command, source);
  world().fail_together([&] {
    if (!entry) return;
    void* handle = dlopen(entry->path().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) fail("cannot load a compiled kernel: {}", dlerror());
    handle_ = std::shared_ptr<void>(handle, dlclose);
  });
}

RangeFunction Library::function(const std::string& name, std::span<const double> tables) const {
  if (!tables.empty())
    std::ranges::copy(tables, static_cast<double*>(dlsym(handle_.get(), (name + "_tables").c_str())));
  void* address = dlsym(handle_.get(), name.c_str());
  invariant(address != nullptr, "a library has the functions of its source");
  return reinterpret_cast<RangeFunction>(address);
}

std::int64_t compilation_count() { return compilations; }

}  // namespace weft::kernels

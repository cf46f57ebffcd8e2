#include <weft/op2/chains/carrier.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/gpu/selection.hpp>
#include <weft/kernels/emit/device/array_kernels.hpp>

#include <algorithm>
#include <numeric>

namespace weft::op2 {
namespace {

// One side of a halo as array_kernels.hpp wants it. Several ranks may copy one element, so it is also sorted by those.
struct SideTables {
  gpu::Memory elements, distinct, firsts, sources;
};

const SideTables& tables_of(gpu::Device& device, const Set& set, const Halo::Side& side) {
  return set.cache().get<SideTables>(key_of(&device, &side), [&] {
    const std::vector<std::int32_t>& elements = side.elements.values;
    std::vector<std::int32_t> sources(elements.size()), distinct, firsts;
    std::iota(sources.begin(), sources.end(), 0);
    std::ranges::stable_sort(sources, {}, [&](std::int32_t k) { return elements[k]; });
    for (std::int32_t k = 0; k < std::ssize(sources); ++k) {
      if (k > 0 && elements[sources[k]] == distinct.back()) continue;
      distinct.push_back(elements[sources[k]]);
      firsts.push_back(k);
    }
    firsts.push_back(static_cast<std::int32_t>(sources.size()));
    return SideTables{{device, elements}, {device, distinct}, {device, firsts}, {device, sources}};
  });
}

std::size_t bytes_on(const Halo::Side& side, const Storage& dat) {
  return side.elements.values.size() * dat.element_bytes();
}

class DeviceCarrier final : public Carrier {
 public:
  explicit DeviceCarrier(gpu::Device& device) : device_(device), is_direct_(mpi_takes_memory_of(device)) {}

  void open(Storage& dat, Access access) override {
    const Halo::Side& mirrors = dat.set()->halo().mirrors;
    if (!reduces(access))
      return pack(dat, mirrors, old_mirrors_.try_emplace(&dat, device_, bytes_on(mirrors, dat)).first->second, 0);
    run(emit_neutral_fill(dat.type(), access), dat.all_values() - dat.owned_values(),
        {&dat.to_device(device_, Access::rw), static_cast<std::int64_t>(dat.owned_values())});
  }

  void start(std::vector<Load> loads) override {
    // With the doubles first, all values are aligned.
    loads_ = std::move(loads);
    std::ranges::stable_partition(loads_,
                                  [](const Load& load) { return byte_size(load.dat->type()) == sizeof(double); });
    std::vector<Cargo> cargoes;
    cargoes.reserve(loads_.size());
    std::size_t sent_bytes = 0, received_bytes = 0;
    for (const Load& load : loads_) {
      cargoes.push_back({&load.from(), &load.to(), nullptr, load.dat->element_bytes()});
      sent_bytes += bytes_on(load.from(), *load.dat);
      received_bytes += bytes_on(load.to(), *load.dat);
    }

    received_start_ = (sent_bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    buffer_ = &device_.scratch(received_start_ + received_bytes);
    for (std::size_t start = 0; const Load& load : loads_) {
      pack(*load.dat, load.from(), *buffer_, start);
      start += bytes_on(load.from(), *load.dat);
    }
    auto* memory = static_cast<std::byte*>(buffer_->handle());
    if (is_direct_) {
      device_.finish();
    } else {
      on_host_.resize(received_start_ + received_bytes);
      memory = on_host_.data();
      buffer_->download({memory, sent_bytes});
    }
    messages_.emplace(cargoes, memory, memory + received_start_);
  }

  void finish() override {
    messages_->wait();
    if (!is_direct_) buffer_->upload(std::span(on_host_).subspan(received_start_), received_start_);
    for (std::size_t start = received_start_; const Load& load : loads_) {
      unpack(load, start);
      start += bytes_on(load.to(), *load.dat);
    }
  }

 private:
  static std::int64_t in_values(std::size_t bytes, const Storage& dat) { return bytes / byte_size(dat.type()); }

  void run(const std::string& text, std::size_t values, std::vector<gpu::Argument> arguments) const {
    if (values == 0) return;
    constexpr int threads = kernels::array_kernel_threads;
    arguments.insert(arguments.begin(), static_cast<std::int64_t>(values));
    device_.function(text, "run")
        .launch({{static_cast<int>((values - 1) / threads + 1), 1, 1}, {threads, 1, 1}}, arguments);
  }

  void pack(Storage& dat, const Halo::Side& side, const gpu::Memory& packed, std::size_t start) const {
    run(emit_pack(dat.type()), in_values(bytes_on(side, dat), dat),
        {dat.dim(), &tables_of(device_, *dat.set(), side).elements, &dat.to_device(device_, Access::read), &packed,
         in_values(start, dat)});
  }

  void unpack(const Load& load, std::size_t start) const {
    Storage& dat = *load.dat;
    const SideTables& tables = tables_of(device_, *dat.set(), load.to());
    const Access access = !load.access ? Access::write : reduces(*load.access) ? *load.access : Access::rw;
    std::vector<gpu::Argument> arguments{dat.dim(),      &tables.distinct,      &dat.to_device(device_, Access::rw),
                                         buffer_,        in_values(start, dat), &tables.firsts,
                                         &tables.sources};
    if (access == Access::rw) arguments.emplace_back(&old_mirrors_.at(&dat));
    run(emit_unpack(dat.type(), access), tables.distinct.bytes() / sizeof(std::int32_t) * dat.dim(),
        std::move(arguments));
  }

  gpu::Device& device_;
  bool is_direct_;
  std::vector<Load> loads_;
  const gpu::Memory* buffer_ = nullptr;  // what is sent, and then what is received
  std::size_t received_start_ = 0;
  std::vector<std::byte> on_host_;
  std::optional<Messages> messages_;
  std::map<const Storage*, gpu::Memory> old_mirrors_;
};

}  // namespace

std::unique_ptr<Carrier> device_carrier(gpu::Device& device) { return std::make_unique<DeviceCarrier>(device); }

}  // namespace weft::op2

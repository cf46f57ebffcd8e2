#include <weft/op2/chains/carrier.hpp>

#include <weft/kernels/reduction.hpp>

#include <cstring>
#include <map>

namespace weft::op2 {
namespace {

void apply_reductions(Storage& dat, Access access, const std::byte* received) {
  kernels::visit(dat.type(), [&]<class T>(T value) {
    for (const std::size_t element : dat.set()->halo().mirrors.elements.values) {
      for (T& target : std::span(dat.data<T>() + element * dat.dim(), dat.dim())) {
        std::memcpy(&value, received, sizeof value);
        received += sizeof value;
        kernels::reduce_into(target, value, access);
      }
    }
  });
}

void apply_writes(Storage& dat, const std::byte* received, const std::byte* old) {
  const std::size_t bytes = byte_size(dat.type());
  for (const std::size_t element : dat.set()->halo().mirrors.elements.values) {
    std::byte* target = dat.data() + element * dat.element_bytes();
    for (int c = 0; c < dat.dim(); ++c, target += bytes, received += bytes, old += bytes) {
      if (std::memcmp(received, old, bytes) != 0) std::memcpy(target, received, bytes);
    }
  }
}

class HostCarrier final : public Carrier {
 public:
  void open(Storage& dat, Access access) override {
    dat.to_host(Access::rw);
    if (!reduces(access)) return pack(dat.set()->halo().mirrors, dat.data(), dat.element_bytes(), old_mirrors_[&dat]);
    kernels::visit(dat.type(), [&]<class T>(T) {
      std::fill(dat.data<T>() + dat.owned_values(), dat.data<T>() + dat.all_values(),
                kernels::neutral_value<T>(access));
    });
  }

  void start(std::vector<Load> loads) override {
    loads_ = std::move(loads);
    std::vector<Cargo> cargoes;
    cargoes.reserve(loads_.size());
    for (const Load& load : loads_) {
      load.dat->to_host(Access::rw);
      cargoes.push_back({&load.from(), &load.to(), load.dat->data(), load.dat->element_bytes()});
    }
    transfer_.emplace(std::move(cargoes));
  }

  void finish() override {
    for (std::size_t k = 0; k < loads_.size(); ++k) {
      const auto& [dat, access] = loads_[k];
      if (!access) {
        transfer_->finish_into(dat->data(), k);
      } else if (reduces(*access)) {
        apply_reductions(*dat, *access, transfer_->finish(k).data());
      } else {
        apply_writes(*dat, transfer_->finish(k).data(), old_mirrors_.at(dat).data());
      }
    }
  }

 private:
  std::vector<Load> loads_;
  std::optional<Transfer> transfer_;
  std::map<const Storage*, std::vector<std::byte>> old_mirrors_;
};

}  // namespace

std::unique_ptr<Carrier> host_carrier() { return std::make_unique<HostCarrier>(); }

}  // namespace weft::op2

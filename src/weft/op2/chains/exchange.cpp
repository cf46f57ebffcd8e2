#include <weft/op2/chains/exchange.hpp>

#include <weft/kernels/reduction.hpp>

#include <cstring>
#include <utility>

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

}  // namespace

std::vector<Exchange> plan_exchanges(std::span<const Call> calls, DataNumbers& numbers) {
  struct History {
    int changed_in = -1;
    bool is_updated = false;
    std::optional<Access> collecting;  // what its ghosts did in that loop, if nothing else has used it since
  };
  std::vector<History> histories(numbers.size());
  std::vector<Exchange> exchanges(calls.size());
  const auto update = [&](int data, int loop) {
    if (std::exchange(histories[data].is_updated, true)) return;
    int host = loop;
    while (host > histories[data].changed_in && exchanges[host].updates.empty()) --host;
    exchanges[host > histories[data].changed_in ? host : loop].updates.push_back(data);
  };
  const auto collect = [&](int data, Access access, int loop) {
    History& history = histories[data];
    if (std::ranges::count(exchanges[loop].returns, data, &Exchange::Change::data) > 0) return;
    if (history.collecting == access && reduces(access)) {
      std::erase_if(exchanges[history.changed_in].returns, [&](const auto& change) { return change.data == data; });
    } else {
      exchanges[loop].openings.push_back({data, access});
    }
    exchanges[loop].returns.push_back({data, access});
  };

  for (int loop = 0; loop < std::ssize(calls); ++loop) {
    for (const Arg& arg : calls[loop].loop.args) {
      if (!arg.storage || !arg.map) continue;
      if (!reduces(arg.access)) update(numbers(arg), loop);
      if (arg.changes()) collect(numbers(arg), arg.access, loop);
    }
    for (const Arg& arg : calls[loop].loop.args) {
      if (!arg.storage || arg.is_global()) continue;
      histories[numbers(arg)].collecting.reset();
      if (!arg.changes()) continue;
      histories[numbers(arg)] = {.changed_in = loop};
      exchanges[loop].changed.push_back(numbers(arg));
    }
    for (const auto& [data, access] : exchanges[loop].returns) histories[data].collecting = access;
  }
  return exchanges;
}

void RunningExchange::start_updates() {
  std::vector<Cargo> cargoes;
  for (const int data : exchange_.updates) {
    Storage& dat = numbers_.storage(data);
    if (std::exchange(dat.ghosts_are_current, true)) continue;
    stale_.push_back(&dat);
    cargoes.push_back({&dat.set()->halo().mirrors, &dat.set()->halo().ghosts, dat.data(), dat.element_bytes()});
  }
  if (!cargoes.empty()) transfer_.emplace(std::move(cargoes));
  for (const Exchange::Change& change : exchange_.openings) {
    Storage& dat = numbers_.storage(change.data);
    if (!reduces(change.access)) {
      pack(dat.set()->halo().mirrors, dat.data(), dat.element_bytes(), old_mirrors_);
      continue;
    }
    kernels::visit(dat.type(), [&]<class T>(T) {
      std::fill(dat.data<T>() + dat.owned_values(), dat.data<T>() + dat.all_values(),
                kernels::neutral_value<T>(change.access));
    });
  }
}

void RunningExchange::finish_updates() {
  for (std::size_t k = 0; k < stale_.size(); ++k) transfer_->finish_into(stale_[k]->data(), k);
}

void RunningExchange::start_returns() {
  std::vector<Cargo> cargoes;
  for (const Exchange::Change& change : exchange_.returns) {
    const Storage& dat = numbers_.storage(change.data);
    cargoes.push_back({&dat.set()->halo().ghosts, &dat.set()->halo().mirrors, dat.data(), dat.element_bytes()});
  }
  if (!cargoes.empty()) transfer_.emplace(std::move(cargoes));
}

void RunningExchange::finish_returns() {
  const std::byte* old = old_mirrors_.data();
  for (std::size_t k = 0; const auto& [data, access] : exchange_.returns) {
    const std::span<const std::byte> received = transfer_->finish(k++);
    if (reduces(access)) {
      apply_reductions(numbers_.storage(data), access, received.data());
    } else {
      apply_writes(numbers_.storage(data), received.data(), old);
      old += received.size();
    }
  }
  for (const int data : exchange_.changed) numbers_.storage(data).ghosts_are_current = false;
}

}  // namespace weft::op2

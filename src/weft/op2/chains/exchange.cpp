#include <weft/op2/chains/exchange.hpp>

#include <utility>

namespace weft::op2 {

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
  std::vector<Carrier::Load> loads;
  for (const int data : exchange_.updates) {
    Storage& dat = numbers_.storage(data);
    if (!std::exchange(dat.ghosts_are_current, true)) loads.push_back({&dat});
  }
  start(std::move(loads));
  for (const auto& [data, access] : exchange_.openings) carrier_->open(numbers_.storage(data), access);
}

void RunningExchange::start_returns() {
  std::vector<Carrier::Load> loads;
  loads.reserve(exchange_.returns.size());
  for (const auto& [data, access] : exchange_.returns) loads.push_back({&numbers_.storage(data), access});
  start(std::move(loads));
}

void RunningExchange::start(std::vector<Carrier::Load> loads) {
  is_under_way_ = !loads.empty();
  if (is_under_way_) carrier_->start(std::move(loads));
}

void RunningExchange::finish_updates() {
  if (is_under_way_) carrier_->finish();
}

void RunningExchange::finish_returns() {
  if (is_under_way_) carrier_->finish();
  for (const int data : exchange_.changed) numbers_.storage(data).ghosts_are_current = false;
}

}  // namespace weft::op2

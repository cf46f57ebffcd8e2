#include <weft/op2/sparsity_state.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <algorithm>
#include <optional>

namespace weft::op2 {
namespace {

using State = Sparsity::State;

struct Block {
  std::int64_t row;     // local to its owner
  std::int64_t column;  // global
};

void stage_row(State& state, std::int32_t row) {
  state.staged_rows.emplace_back(row, state.staged_blocks);
  state.staged_blocks += state.local.row_lengths[row];
}

Halo::Side consecutive_blocks(const AdjacencyList<Block>& by_rank) {
  AdjacencyList<std::int32_t> positions{std::vector<std::int32_t>(by_rank.values.size()), by_rank.offsets};
  std::iota(positions.values.begin(), positions.values.end(), 0);
  return Halo::Side(std::move(positions));
}

// Stages the ghost rows and tells their owners. Returns the blocks that each rank will send here.
AdjacencyList<Block> exchange_ghost_rows(State& state, const Set& rows, const Set& columns) {
  const std::vector<std::int32_t>& ghost_rows = rows.halo().ghosts.elements.values;  // sorted by owner
  for (const std::int32_t row : ghost_rows) stage_row(state, row);
  const auto sent = bucket<Block>(world().size(), [&](auto add) {
    for (const std::int32_t row : ghost_rows) {
      const Owner& owner = rows.ghosts()[row - rows.size()];
      for (const std::int32_t column : state.local.columns[row]) {
        add(owner.rank, {owner.index, columns.global_index(column)});
      }
    }
  });
  AdjacencyList<Block> received = world().exchange(sent);
  state.block_halo = {.ghosts = consecutive_blocks(sent), .mirrors = consecutive_blocks(received)};
  return received;
}

// Lists the contributions, and returns all their blocks in the same order.
std::vector<Block> collect_contributions(State& state, const Set& rows, const Set& columns) {
  const AdjacencyList<Block> received = exchange_ghost_rows(state, rows, columns);
  std::vector<bool> receives(rows.size());
  for (const Block& block : received.values) receives[block.row] = true;

  std::vector<Block> blocks;
  for (std::int32_t row = 0; row < rows.size(); ++row) {
    const auto own = state.local.columns[row];
    if (!receives[row] && (own.empty() || own.back() < columns.size())) continue;
    state.contributions.push_back({row, state.local.row_lengths[row], state.staged_blocks});
    stage_row(state, row);
    for (const std::int32_t column : own) blocks.push_back({row, columns.global_index(column)});
  }
  for (std::size_t rank = 0; rank < received.size(); ++rank) {
    for (std::int64_t k = received.offsets[rank]; k < received.offsets[rank + 1]; ++k) {
      const auto row = static_cast<std::int32_t>(received.values[k].row);
      if (k == received.offsets[rank] || row != state.contributions.back().row) {
        state.contributions.push_back({row, 0, state.staged_blocks + k});
      }
      ++state.contributions.back().length;
    }
  }
  blocks.insert(blocks.end(), received.values.begin(), received.values.end());
  return blocks;
}

void distribute(State& state, const Set& rows, const Set& columns) {
  const std::vector<Block> blocks = collect_contributions(state, rows, columns);
  const auto owned = [&](std::int64_t column) -> std::optional<std::int32_t> {
    const std::int64_t local = column - columns.first_global_index();
    return local >= 0 && local < columns.size() ? std::optional<std::int32_t>(local) : std::nullopt;
  };
  const auto staged_columns = bucket<std::int64_t>(rows.size(), [&](auto add) {
    for (const Block& block : blocks) add(block.row, block.column);
  });

  std::vector<std::int32_t>& diagonal = state.diagonal.values;
  diagonal.reserve(state.local.columns.values.size() + blocks.size());
  for (std::int32_t row = 0; row < rows.size(); ++row) {
    std::vector<std::int64_t> all(staged_columns[row].begin(), staged_columns[row].end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    if (all.empty()) diagonal.insert(diagonal.end(), state.local.columns[row].begin(), state.local.columns[row].end());
    for (const std::int64_t column : all) {
      owned(column) ? diagonal.push_back(*owned(column)) : state.off_diagonal.values.push_back(column);
    }
    state.diagonal.end_row();
    state.off_diagonal.end_row();
  }

  const auto position = [](auto row, auto column) { return std::ranges::lower_bound(row, column) - row.begin(); };
  for (const auto& [row, column] : blocks) {
    state.places.push_back(owned(column) ? position(state.diagonal[row], *owned(column))
                                         : ~position(state.off_diagonal[row], column));
  }
  state.local.columns = {};
}

}  // namespace

Sparsity::Sparsity(std::vector<MapPair> couplings) {
  if (couplings.empty()) fail("a sparsity needs at least one pair of maps");
  const Set rows = couplings[0].rows.to(), columns = couplings[0].columns.to();
  for (const MapPair& pair : couplings) {
    if (pair.rows.from() == pair.columns.from() && pair.rows.to() == rows && pair.columns.to() == columns) continue;
    fail("the maps '{}' and '{}' of a sparsity must go from one set, to '{}' and to '{}'", pair.rows.name(),
         pair.columns.name(), rows.name(), columns.name());
  }
  const auto state = std::make_shared<State>(State{std::move(couplings)});
  {
    // Beside a matrix, all the rows of an extruded map take little room, and they are not kept.
    std::vector<MapPair> expanded = state->couplings;
    for (MapPair& pair : expanded) {
      const bool is_square = pair.rows == pair.columns;
      pair.rows = pair.rows.expanded();
      pair.columns = is_square ? pair.rows : pair.columns.expanded();
    }
    world().fail_together([&] { state->local = make_local_pattern(expanded); });
  }
  if (world().size() > 1) {
    distribute(*state, rows, columns);
  } else {
    state->diagonal = std::move(state->local.columns);
  }
  state_ = state;
}

const std::vector<MapPair>& Sparsity::couplings() const { return state_->couplings; }
const Set& Sparsity::rows() const { return state_->couplings[0].rows.to(); }
const Set& Sparsity::columns() const { return state_->couplings[0].columns.to(); }
const AdjacencyList<std::int32_t>& Sparsity::diagonal() const { return state_->diagonal; }
const AdjacencyList<std::int64_t>& Sparsity::off_diagonal() const { return state_->off_diagonal; }

const Buffer& Sparsity::State::offsets(const MapPair& pair) const {
  return local.offsets.at(std::ranges::find(couplings, pair) - couplings.begin());
}

}  // namespace weft::op2

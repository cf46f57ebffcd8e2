#pragma once

#include <weft/base/communicator.hpp>
#include <weft/mesh/part.hpp>

#include <cstdint>
#include <vector>

namespace weft::meshing {

/// A bijection after which each bit depends on all the others.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  return bits ^ (bits >> 32);
}

/// The rank where everything about a vertex meets, whoever holds it.
inline int meeting_rank(std::int64_t vertex_number) {
  return static_cast<int>(scramble(vertex_number) % world().size());
}

/// Sends each item to `destination(item)`, and returns what arrives, by sender. Collective.
template <class T, class Destination>
AdjacencyList<T> deliver(const std::vector<T>& items, const Destination& destination) {
  return world().exchange(bucket<T>(world().size(), [&](auto add) {
    for (const T& item : items) add(destination(item), item);
  }));
}

/// The lists of all ranks, one after the other. Collective.
template <class T>
std::vector<T> join_lists(const std::vector<T>& items) {
  std::vector<T> all = deliver(items, [](const T&) { return 0; }).values;
  world().broadcast(all);
  return all;
}

/// The positions in a list, grouped by `destination(position)`.
template <class Destination>
AdjacencyList<std::int32_t> rows_by_rank(std::size_t rows, const Destination& destination) {
  return bucket<std::int32_t>(world().size(), [&](auto add) {
    for (std::size_t row = 0; row < rows; ++row) add(destination(row), static_cast<std::int32_t>(row));
  });
}

/// Sends each rank the rows of `values` that `rows` lists for it, and returns what arrives, by sender. Collective.
template <class T>
AdjacencyList<T> send_rows(const std::vector<T>& values, int width, const AdjacencyList<std::int32_t>& rows) {
  AdjacencyList<T> outgoing{take_rows(values, width, rows.values), rows.offsets};
  for (std::int64_t& offset : outgoing.offsets) offset *= width;
  return world().exchange(outgoing);
}

/// Delivers questions and returns their answers, in the same order. `answer` gets all the questions that have come to
/// a rank, by sender, and returns a vector with one answer for each. Collective.
template <class Question, class Destination, class Answering>
auto ask(const std::vector<Question>& questions, const Destination& destination, const Answering& answer) {
  const AdjacencyList<Question> asked = deliver(questions, destination);
  auto given = answer(asked);
  using Answer = typename decltype(given)::value_type;
  auto replies = world().exchange(AdjacencyList<Answer>{std::move(given), asked.offsets});
  std::vector<Answer> answers;
  answers.reserve(questions.size());
  for (const Question& question : questions)
    answers.push_back(replies.values[replies.offsets[destination(question)]++]);
  return answers;
}

}  // namespace weft::meshing

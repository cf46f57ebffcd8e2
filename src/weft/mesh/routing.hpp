#pragma once

#include <weft/base/communicator.hpp>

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

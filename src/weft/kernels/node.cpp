#include <weft/kernels/node.hpp>

#include <weft/base/fail.hpp>

#include <xxhash.h>

#include <bit>
#include <mutex>
#include <unordered_set>

namespace weft::kernels {
namespace {

using Definition = Node::Definition;

std::size_t hash_of(const Definition& node) {
  std::uint64_t hash = static_cast<std::uint64_t>(node.op) << 8 | static_cast<std::uint64_t>(node.type);
  const auto mix = [&](std::uint64_t word) { hash = XXH3_64bits_withSeed(&word, sizeof word, hash); };
  for (const Node& operand : node.operands) mix(operand.hash());
  if (is_pointwise(node.op)) return hash;
  mix(std::bit_cast<std::uint64_t>(node.value));
  mix(node.number);
  mix(node.offset.constant);
  for (const auto& [index, stride] : node.offset.terms) mix(index.id() << 32 | static_cast<std::uint32_t>(stride));
  mix(node.table ? node.table->hash : std::bit_cast<std::uintptr_t>(node.referent.get()));
  return hash;
}

bool same(const Definition& a, const Definition& b) {
  return a.op == b.op && a.type == b.type && a.operands == b.operands &&
         std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value) && a.number == b.number &&
         a.offset == b.offset && a.referent == b.referent &&
         (a.table == b.table || (a.table->slices == b.table->slices && a.table->values == b.table->values &&
                                 a.table->factors == b.table->factors));
}

// Bit k of a set stands for terms that hold the arguments in the binary digits of k.
Arities product_arities(Arities a, Arities b) {
  Arities result = (a | b) & arity::nonlinear;
  for (int left = 0; left < 4; ++left) {
    for (int right = 0; right < 4; ++right) {
      if ((a >> left & b >> right & 1) != 0) result |= (left & right) != 0 ? arity::nonlinear : 1 << (left | right);
    }
  }
  return result;
}

Arities arities_of(const Definition& node) {
  const auto of = [&](int position) { return node.operands[position].arities(); };
  const auto misused = [](Arities operand) { return (operand & ~arity::constant) != 0 ? arity::nonlinear : 0; };
  switch (node.op) {
    case Op::literal:
      return node.value == 0 ? 0 : arity::constant;
    case Op::symbol:
      return node.referent->arities;
    case Op::label:
      return of(0) != 0 ? of(0) : arity::constant;
    case Op::sum:
    case Op::negate:
      return of(0);
    case Op::add:
    case Op::subtract:
      return of(0) | of(1);
    case Op::multiply:
      return product_arities(of(0), of(1));
    case Op::divide:
      return of(0) | misused(of(1));
    case Op::select:
      return misused(of(0)) | of(1) | of(2);
    default:
      Arities result = arity::constant;
      for (const Node& operand : node.operands) result |= misused(operand.arities());
      return result;
  }
}

Indices free_indices_of(const Definition& node) {
  if (node.op == Op::sum) return without(node.operands[0].free_indices(), node.offset.indices());
  Indices indices;
  for (const Node& operand : node.operands) indices = united(indices, operand.free_indices());
  if (!has_matrices(node.op)) return united(indices, node.offset.indices());
  const Offset outputs{0, {node.offset.terms.begin(), node.offset.terms.end() - 1}};
  return united(without(indices, {node.offset.terms.back().index}), outputs.indices());
}

}  // namespace

Table::Table(std::vector<double> values, int slices, std::vector<TableFactor> factors)
    : values(std::move(values)),
      slices(slices),
      factors(std::move(factors)),
      hash(XXH3_64bits(this->values.data(), this->values.size() * sizeof(double))) {}

// All live nodes. Each leaves as it dies, so memory stays flat however many expressions a program makes.
struct Node::Pool {
  struct Hash {
    std::size_t operator()(const Data* data) const noexcept { return data->hash; }
  };
  struct Equal {
    bool operator()(const Data* a, const Data* b) const { return a == b || same(a->definition, b->definition); }
  };

  static Pool& instance() {
    static Pool& pool = *new Pool;  // never destroyed: nodes in static objects may outlive any static pool
    return pool;
  }

  static void release(const Data* data) {
    {
      Pool& pool = instance();
      const std::scoped_lock lock(pool.mutex);
      if (const auto entry = pool.nodes.find(data); entry != pool.nodes.end() && *entry == data) {
        pool.nodes.erase(entry);
      }
    }
    // Operands wait their turn in the outermost call: recursion would overflow the stack on a deep expression.
    static thread_local std::vector<const Data*>* waiting = nullptr;
    if (waiting != nullptr) {
      waiting->push_back(data);
      return;
    }
    std::vector<const Data*> dead;
    waiting = &dead;
    delete data;
    while (!dead.empty()) {
      const Data* next = dead.back();
      dead.pop_back();
      delete next;
    }
    waiting = nullptr;
  }

  std::mutex mutex;
  std::unordered_set<const Data*, Hash, Equal> nodes;
};

Node::Node(Definition definition) {
  Data data;
  data.definition = std::move(definition);
  data.hash = hash_of(data.definition);

  Pool& pool = Pool::instance();
  const std::scoped_lock lock(pool.mutex);
  if (const auto entry = pool.nodes.find(&data); entry != pool.nodes.end()) {
    data_ = (*entry)->weak_from_this().lock();
    if (data_) return;
    pool.nodes.erase(entry);  // another thread is about to release it
  }

  for (const Node& operand : data.definition.operands) data.depth = std::max(data.depth, operand.data_->depth + 1);
  if (data.depth > max_expression_depth) {
    fail("an expression is nested more than {} operations deep; split it up", max_expression_depth);
  }
  data.free_indices = free_indices_of(data.definition);
  data.arities = arities_of(data.definition);
  data_ = std::shared_ptr<Data>(new Data(std::move(data)), Pool::release);
  pool.nodes.insert(data_.get());
}

}  // namespace weft::kernels

#include <weft/kernels/archive.hpp>

#include <weft/kernels/jit/record.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

// Indices keep their order of age, and so the kernel keeps its code.
class ArchiveWriter : public RecordWriter {
 public:
  explicit ArchiveWriter(const Optimised& optimised) {
    const Kernel& kernel = optimised.kernel;
    const std::vector<Node> nodes = post_order(kernel.values());
    for (const Node& node : nodes) indices_ = united(indices_, node->offset.indices());
    for (const Store& store : kernel.stores) indices_ = united(indices_, store.offset.indices());
    put_list(optimised.flops);
    put(std::ssize(indices_));
    for (const Index index : indices_) put(index.extent());
    put(std::ssize(nodes));
    for (const Node& node : nodes) put_node(node);
    put_list(kernel.parameters);
    put(std::ssize(kernel.stores));
    for (const Store& store : kernel.stores) {
      put(store.argument);
      put_offset(store.offset);
      put(nodes_.at(store.value));
    }
  }

 private:
  void put_offset(const Offset& offset) {
    put(offset.constant);
    put(std::ssize(offset.terms));
    for (const auto& [index, stride] : offset.terms) {
      put(std::ranges::lower_bound(indices_, index) - indices_.begin());
      put(stride);
    }
  }

  void put_node(const Node& node) {
    const auto& [op, type, operands, value, number, offset, shared_table, referent] = node.definition();
    const Table* table = shared_table.get();
    put(op);
    put(type);
    put(value);
    put(number);
    put(std::ssize(operands));
    for (const Node& operand : operands) put(nodes_.at(operand));
    put_offset(offset);
    const auto is_same = [&](const Table* known) {
      return known == table || (known != nullptr && table != nullptr && known->hash == table->hash &&
                                known->slices == table->slices && known->values == table->values);
    };
    const auto known = std::ranges::find_if(tables_, is_same);
    put(known - tables_.begin());
    if (known == tables_.end()) {
      tables_.push_back(table);
      put_list(table->values);
      put(table->slices);
    }
    nodes_.emplace(node, std::ssize(nodes_));
  }

  Indices indices_;
  NodeMap<std::ptrdiff_t> nodes_;
  std::vector<const Table*> tables_{nullptr};
};

class ArchiveReader : RecordReader {
 public:
  using RecordReader::RecordReader;

  Optimised read() && {
    Optimised result{.flops = get_list<std::int64_t>()};
    for (auto left = count(); left > 0; --left) indices_.emplace_back(get<int>());
    for (auto left = count(); left > 0; --left) nodes_.push_back(get_node());
    result.kernel.parameters = get_list<Parameter>();
    for (auto left = count(); left > 0; --left)
      result.kernel.stores.push_back({get<int>(), get_offset(), nodes_[count()]});
    return result;
  }

 private:
  Offset get_offset() {
    Offset offset{get<int>()};
    for (auto left = count(); left > 0; --left) offset.terms.push_back({indices_[count()], get<int>()});
    return offset;
  }

  Node get_node() {
    Node::Definition node{
        .op = get<Op>(), .type = get<ScalarType>(), .value = get<double>(), .number = get<std::int64_t>()};
    for (auto left = count(); left > 0; --left) node.operands.push_back(nodes_[count()]);
    node.offset = get_offset();
    const std::ptrdiff_t table = count();
    if (table == std::ssize(tables_)) {
      std::vector<double> values = get_list<double>();
      tables_.push_back(std::make_shared<const Table>(std::move(values), get<int>()));
    }
    node.table = tables_[table];
    return Node(std::move(node));
  }

  Indices indices_;
  std::vector<Node> nodes_;
  std::vector<std::shared_ptr<const Table>> tables_{nullptr};
};

}  // namespace

Optimised remembered(const std::string& key, const std::function<Optimised()>& make) {
  Optimised result;
  recall_or_make(
      key, ".ir", [&](const std::string& bytes) { result = ArchiveReader(bytes).read(); },
      [&] { return ArchiveWriter(result = make()).bytes; });
  return result;
}

}  // namespace weft::kernels

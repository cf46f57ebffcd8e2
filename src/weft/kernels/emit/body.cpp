#include <weft/kernels/emit/body.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/emit/lines.hpp>
#include <weft/kernels/emit/stages.hpp>
#include <weft/kernels/emit/tiled_product.hpp>
#include <weft/kernels/emit/values.hpp>
#include <weft/kernels/traversal.hpp>

#include <set>

namespace weft::kernels {
namespace {

// Roughly, in instructions.
std::int64_t work_of(const Statement& statement) {
  using enum Statement::Kind;
  std::int64_t work = 0;
  for (const Statement& inner : statement.body) work += work_of(inner);
  if (statement.kind == loop) return work * statement.indices[0].extent();
  return statement.kind == contract ? LineProduct(*statement.node).flops() : statement.kind == declare_array ? 0 : 1;
}

// A loop whose trips are shorter than this gets no share of a side job inside.
constexpr std::int64_t min_work_per_share = 24;

// The trips of a loop with less work than this are run several at a time.
constexpr std::int64_t min_work_per_trip = 8;
constexpr int short_loop_copies = 5;

// On a device, an array stays in registers only if the loops over it are written out.
constexpr std::int64_t max_unrolled_device_work = 1000;

bool takes_shares(const Statement& statement) {
  return statement.kind == Statement::Kind::loop &&
         work_of(statement) >= min_work_per_share * statement.indices[0].extent();
}

class BodyWriter {
 public:
  BodyWriter(Code& code, Frame& frame, const Kernel& kernel, const std::map<int, int>& globals,
             const VectorLoops& vector_loops)
      : code_(code), frame_(frame), kernel_(kernel), globals_(globals), vector_loops_(vector_loops) {
    if (frame.is_on_device()) return;
    for (const Node& node : post_order(kernel.values())) {
      invariant(node->op != Op::symbol && node->op != Op::label, "the front end has replaced its symbols");
      const auto has_lanes = [&](Index index) { return vector_loops.contains(index); };
      const bool varies =
          node->op == Op::load ? !globals.contains(node->number) && vector_loops.empty()
          : node->op == Op::table
              ? std::ranges::any_of(node.free_indices(), has_lanes)
              : std::ranges::any_of(node->operands, [&](const Node& x) { return varying_.contains(x); });
      if (varies || node->op == Op::matrix_product) varying_.insert(node);
      product_count_ += node->op == Op::matrix_product ? 1 : 0;
    }
  }

  void write_kernel(const SideJobs& side_jobs, const std::vector<Statement>& statements) {
    const auto busiest = std::ranges::max_element(statements, {}, work_of);
    side_jobs_ = &side_jobs;
    busiest_ = busiest == statements.end() ? nullptr : &*busiest;
    if (busiest_ == nullptr || busiest_->kind != Statement::Kind::loop) side_jobs.in_parts("0", 1);
    for (const Statement& statement : statements) whole_work_ += work_of(statement);
    write(statements, true);
  }

 private:
  void write(const std::vector<Statement>& statements, bool takes_share) {
    std::int64_t own_work = 0;
    for (const Statement& statement : statements) own_work += takes_shares(statement) ? 0 : work_of(statement);
    if (takes_share && own_work > 0)
      side_jobs_->in_shares(static_cast<double>(own_work) / static_cast<double>(whole_work_));
    scopes_.emplace_back();
    for (const Statement& statement : statements) write(statement);
    scopes_.pop_back();
  }

  struct Array {
    std::string name;
    Offset offset;
  };

  // Values for some indices, in place of their loops' variables.
  using Fixed = std::vector<std::pair<Index, int>>;

  struct Scope {
    NodeMap<std::string> variables;
    NodeMap<Array> arrays;
  };

  void write(const Statement& statement) {
    using enum Statement::Kind;
    if (statement.kind == loop) return write_loop(statement);
    if (statement.kind == team_loop) return write_team_loop(statement);
    if (statement.kind == store) return write_store(*statement.store);
    const Node& node = *statement.node;
    switch (statement.kind) {
      case evaluate: {
        std::vector<Value> operands;
        for (const Node& operand : node->operands) operands.push_back(value(operand));
        const std::string result = applied(node->op, operands, node->type);
        return code_.line("const {} {} = {};", type_of(node), new_variable(node), result);
      }
      case start_sum:
        return code_.line("{} {} = {{0}};", type_of(node), new_variable(node));
      case accumulate:
        return code_.line("{} += {};", value(node).text, value(node.operand(0)).text);
      case declare_array: {
        const bool is_reused = statement.reused && type_of(*statement.reused) == type_of(node);
        const std::string array = is_reused ? find(*statement.reused, &Scope::arrays)->name : frame_.new_name();
        if (statement.place) {
          frame_.declare_in_arena(code_, array, type_of(node), *statement.place);
        } else if (!is_reused) {
          frame_.declare_array(code_, array, type_of(node), volume(statement.indices));
        }
        scopes_.back().arrays[node] = {array, Offset::row_major(statement.indices)};
        return;
      }
      case start_product: {
        const TiledProduct& product = products_.try_emplace(node, frame_, node, product_count_).first->second;
        scopes_.back().arrays[node] = {product.result(), product.result_offset()};
        return product.start(code_, frame_);
      }
      case fill_panel:
        for (int k = 0; const Node& operand : node->operands) {
          const std::string column = name(products_.at(node).result_offset().terms[1].index);
          code_.line("{} = {};", products_.at(node).panel_entry(k++, name(node.summed_index()), column),
                     converted(value(operand), node->type, true));
        }
        return;
      case flush_panel:
        return products_.at(node).flush(code_, name(node.summed_index()));
      case finish_product:
        return products_.at(node).finish(code_);
      case contract:
        return write_line(node);
      default:
        return code_.line("{} = {};", array_entry(node), value(node).text);
    }
  }

  void write_store(const Store& store) {
    const std::string result =
        converted(value(store.value), kernel_.parameters[store.argument].type, !frame_.is_on_device());
    if (vector_loops_.empty())
      return code_.line("{} = {};", frame_.entry(fmt::format("out{}", store.argument), text(store.offset)), result);
    const auto [vector, stride] = store.offset.terms.back();
    const int lanes = frame_.lanes(), in_last = vector_loops_.at(vector) - (vector.extent() - 1) * lanes;
    for (int lane = 0; lane < lanes; ++lane) {
      code_.line("{}tensor[{} + {}] = ({})[{}];",
                 lane < in_last ? "" : fmt::format("if ({} < {}) ", name(vector), vector.extent() - 1),
                 text(store.offset), lane * stride / lanes, result, lane);
    }
  }

  void write_loop(const Statement& loop) {
    const Index index = loop.indices[0];
    const bool only_copies = loop.body.size() == 1 && loop.body[0].kind == Statement::Kind::store &&
                             loop.body[0].store->value->op == Op::transform;
    if (frame_.is_on_device()) {
      if (work_of(loop) <= max_unrolled_device_work) code_.line("#pragma unroll");
    } else if (only_copies) {
      code_.line("#pragma GCC unroll 12");
    } else if (work_of(loop) < min_work_per_trip * index.extent() && index.extent() >= 2 * short_loop_copies) {
      code_.line("#pragma GCC unroll {}", short_loop_copies);
    }
    code_.open("for ({2} {0} = 0; {0} < {1}; ++{0})", name(index), index.extent(), frame_.index_type());
    const std::size_t head = code_.text().size();
    strides_[index] = {};
    if (&loop == busiest_) side_jobs_->in_parts(name(index), index.extent());
    write(loop.body, takes_shares(loop));
    for (const auto used = strides_.extract(index); const int stride : used.mapped())
      code_.insert(head, fmt::format("const {2} {0}x{1} = {1} * {0};", name(index), stride, frame_.index_type()));
    code_.close();
  }

  void write_team_loop(const Statement& loop) {
    const auto is_stored_value = [&](const Node& node) {
      return node->op == Op::load && kernel_.parameters[node->number].is_interleaved;
    };
    const auto reads_stored_values = [&](const Statement& statement) {
      return statement.node && std::ranges::any_of((*statement.node)->operands, is_stored_value);
    };
    frame_.open_team_loop(code_, 0, static_cast<int>(volume(loop.indices)),
                          std::ranges::any_of(loop.body, reads_stored_values));
    for (const auto& [index, stride] : Offset::row_major(loop.indices).terms)
      code_.line("const int {} = (unsigned)w / {} % {};", name(index), stride, index.extent());
    write(loop.body, false);
    code_.close();
    code_.line("BARRIER;");
  }

  void write_line(const Node& node) {
    const LineProduct product(node);
    const auto operand = [&](int k, std::optional<int> column) {
      const Node& source = node.operand(k);
      const std::string entry = text(source, column ? Fixed{{product.input, *column}} : Fixed{});
      return converted({entry, source->type, varying_.contains(source)}, node->type, varying_.contains(node));
    };
    const auto result = [&](int row) {
      Fixed fixed;
      for (const auto& [index, stride] : Offset::row_major(product.outputs).terms)
        fixed.emplace_back(index, row / stride % index.extent());
      return array_entry(node, fixed);
    };
    emit_line_product(code_, frame_, product, {type_of(node), name(product.input), operand, result});
  }

  std::string type_of(const Node& node) const { return c_type(node->type, varying_.contains(node)); }

  const std::string& new_variable(const Node& node) { return scopes_.back().variables[node] = frame_.new_name(); }

  template <class T>
  const T* find(const Node& node, NodeMap<T> Scope::* names) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto entry = ((*scope).*names).find(node); entry != ((*scope).*names).end()) return &entry->second;
    }
    return nullptr;
  }

  Value value(const Node& node) { return {text(node), node->type, varying_.contains(node)}; }

  std::string array_entry(const Node& node, const Fixed& fixed = {}) {
    const Array& array = *find(node, &Scope::arrays);
    return frame_.entry(array.name, text(array.offset, fixed));
  }

  std::string text(const Node& node, const Fixed& fixed = {}) {
    if (node->op == Op::literal) {
      const std::string digits = c_literal(node->value, node->type);
      return node->value < 0 ? "(" + digits + ")" : digits;
    }
    if (node->op == Op::load) {
      const auto global = globals_.find(node->number);
      const std::string array = global != globals_.end() ? frame_.pointer(global->second, c_name(node->type))
                                                         : fmt::format("in{}", node->number);
      return frame_.entry(array, text(node->offset, fixed));
    }
    if (node->op == Op::table) {
      Offset offset = node->offset;
      offset.constant += frame_.table_start(*node->table);
      std::string position = text(offset, fixed);
      if (!node->operands.empty()) {
        invariant(!varying_.contains(node.operand(0)), "all elements of a loop use one slice of a table");
        position += fmt::format(" + {} * {}", node->table->slice_size(), text(node.operand(0)));
      }
      return varying_.contains(node) ? fmt::format("(*(const vdouble*)(T + {}))", position)
                                     : fmt::format("T[{}]", position);
    }
    const std::string* variable = find(node, &Scope::variables);
    return variable != nullptr ? *variable : array_entry(node, fixed);
  }

  std::string text(Offset offset, const Fixed& fixed = {}) {
    for (const auto& [index, value] : fixed) offset = offset.with_value(index, value);
    std::string result = std::to_string(offset.constant);
    for (const auto& [index, stride] : offset.terms) {
      // GCC is slow to analyse a product, and does so again for each mention.
      const auto open = strides_.find(index);
      const bool is_named = open != strides_.end() && stride > 1;
      if (is_named) open->second.insert(stride);
      result += fmt::format(" + {}{}{}", name(index), is_named ? "x" : " * ", stride);
    }
    return result;
  }

  // By first use, so that the text does not depend on how many indices the program has made before.
  std::string name(Index index) { return fmt::format("i{}", indices_.emplace(index, indices_.size()).first->second); }

  Code& code_;
  Frame& frame_;
  const Kernel& kernel_;
  const std::map<int, int>& globals_;
  const VectorLoops& vector_loops_;
  const SideJobs* side_jobs_ = nullptr;
  std::int64_t whole_work_ = 0;
  const Statement* busiest_ = nullptr;
  NodeMap<TiledProduct> products_;
  int product_count_ = 0;
  NodeSet varying_;
  std::vector<Scope> scopes_;
  std::map<Index, std::size_t> indices_;
  std::map<Index, std::set<int>> strides_;  // that the open loops' variables are used with
};

}  // namespace

void emit_body(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings, const SideJobs& side_jobs,
               const VectorLoops& vector_loops) {
  std::map<int, int> globals;
  for (int k = 0; k < std::ssize(bindings.parameters); ++k) {
    if (const auto* global = std::get_if<GlobalBinding>(&bindings.parameters[k])) globals[k] = global->pointer;
  }
  BodyWriter(code, frame, kernel, globals, vector_loops)
      .write_kernel(side_jobs, holds(kernel, Op::transform) ? schedule_stages(kernel) : schedule(kernel));
}

void emit_statements(Code& code, Frame& frame, const Kernel& kernel, const std::map<int, int>& globals,
                     const std::vector<Statement>& statements) {
  BodyWriter(code, frame, kernel, globals, {}).write_kernel({}, statements);
}

}  // namespace weft::kernels

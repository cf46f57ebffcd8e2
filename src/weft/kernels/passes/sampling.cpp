#include <weft/kernels/passes/sampling.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/denoise.hpp>

namespace weft::kernels {

bool has_known_factors(const Monomial& term) {
  return std::ranges::all_of(term.factors,
                             [](const Node& factor) { return factor->op == Op::table && factor->operands.empty(); });
}

bool Sampling::can_afford(std::int64_t table_entries) const {
  // With one point the saving is so large that even reading from the outer cache is faster.
  const std::int64_t max_table_entries = sample_.extent() == 1 ? 800'000 : 100'000;
  constexpr std::int64_t max_compile_time_flops = 300'000'000;
  return table_entries <= max_table_entries && table_entries * index_.extent() <= max_compile_time_flops;
}

Sampling::Sampling(Index summed, Interpolation interpolation)
    : index_(summed),
      interpolation_(std::move(interpolation)),
      sample_(static_cast<int>(interpolation_.points.size())) {}

std::int64_t Sampling::table_entries(std::span<const Monomial> terms) const {
  std::int64_t entries = 0;
  for (const Monomial& term : terms) entries += sample_.extent() * volume(arguments_of(term));
  return entries;
}

Indices Sampling::arguments_of(const Monomial& term) const {
  Indices indices;
  for (const Node& factor : term.factors) indices = united(indices, factor.free_indices());
  return without(indices, {index_});
}

std::vector<Monomial> Sampling::integrated(std::vector<Monomial> terms) const {
  std::vector<Monomial> result;
  while (!terms.empty()) {
    const Node coefficient = terms.front().coefficient;
    const auto alike =
        std::ranges::stable_partition(terms, [&](const Monomial& term) { return term.coefficient != coefficient; });
    result.push_back({{reference_tensor(alike)}, sampled(coefficient)});
    terms.erase(alike.begin(), alike.end());
  }
  return result;
}

Node Sampling::reference_tensor(std::span<const Monomial> terms) const {
  Indices arguments;
  for (const Monomial& term : terms) arguments = united(arguments, arguments_of(term));
  const std::int64_t size = volume(arguments);

  std::vector<double> tensor(sample_.extent() * size);
  for (int q = 0; q < index_.extent(); ++q) {
    std::vector<double> integrand(size);
    for (const Monomial& term : terms) {
      std::vector<double> product(size, 1);
      for (const Node& factor : term.factors) {
        const std::vector<int> positions = factor->offset.with_value(index_, q).positions(arguments);
        for (int k = 0; k < size; ++k) product[k] *= factor->table->values[positions[k]];
      }
      for (int k = 0; k < size; ++k) integrand[k] += product[k];
    }
    for (int s = 0; s < sample_.extent(); ++s) {
      for (int k = 0; k < size; ++k) tensor[s * size + k] += interpolation_.weights[s][q] * integrand[k];
    }
  }
  denoise(tensor);
  return sample_table(std::move(tensor), std::move(arguments));
}

Node Sampling::sampled(const Node& coefficient) const {
  const auto rule = [&](const Node& node, std::vector<Node> operands) {
    if (node->op != Op::table) return rebuilt(node, std::move(operands));
    const Indices others = without(node.free_indices(), {index_});
    std::vector<double> values;
    for (const int point : interpolation_.points) {
      for (const int position : node->offset.with_value(index_, point).positions(others)) {
        values.push_back(node->table->values[position]);
      }
    }
    return sample_table(std::move(values), others);
  };
  return rewrite({&coefficient, 1}, rule, [&](const Node& node) { return node.depends_on(index_); }).front();
}

// A table whose first axis counts the points, if there are several.
Node Sampling::sample_table(std::vector<double> values, std::vector<Index> axes) const {
  if (sample_.extent() > 1) axes.insert(axes.begin(), sample_);
  return axes.empty() ? literal(values[0]) : table(std::move(values), axes);
}

}  // namespace weft::kernels

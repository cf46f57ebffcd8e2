#include <weft/forms/assembly/degree_transfer.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/mesh/reference_cell.hpp>
#include <weft/op2/par_loop.hpp>

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

// The nodes of an element, counted by one index for each factor of its cell. The first factor runs fastest.
struct NodeGrid {
  NodeGrid(CellType cell, ScalarElement element) {
    const std::vector<CellType> simplices = meshing::factors(cell);
    for (const CellType simplex : simplices) {
      const bool is_last = extents.size() + 1 == simplices.size();
      extents.push_back(
          ReferenceElement::get(simplex, is_last ? element.vertical() : element.horizontal()).node_count());
      indices.emplace_back(extents.back());
      strides.push_back(size);
      size *= extents.back();
    }
  }

  kernels::Offset offset(int component, int components) const {
    kernels::Offset result{component};
    for (std::size_t k = indices.size(); k-- > 0;) result.terms.push_back({indices[k], strides[k] * components});
    return result;
  }

  std::vector<kernels::Index> indices;
  std::vector<int> extents, strides;
  int size = 1;
};

// The cell's part of P is a Kronecker product whose first entry is one, so its factors are slices of it.
std::vector<kernels::Node> transfer_tables(CellType cell, ScalarElement coarse, ScalarElement fine,
                                           const NodeGrid& columns, const NodeGrid& rows) {
  const std::vector<double> whole =
      ReferenceElement::get(cell, coarse).tabulate(ReferenceElement::get(cell, fine).nodes());
  invariant(std::abs(whole[0] - 1) < 1e-12, "Lagrange elements start at the same vertex");
  std::vector<kernels::Node> tables;
  tables.reserve(rows.indices.size());
  for (std::size_t k = 0; k < rows.indices.size(); ++k) {
    std::vector<double> slice;
    for (int i = 0; i < rows.extents[k]; ++i) {
      for (int j = 0; j < columns.extents[k]; ++j) {
        slice.push_back(whole[i * rows.strides[k] * columns.size + j * columns.strides[k]]);
      }
    }
    tables.push_back(kernels::table(std::move(slice), {rows.indices[k], columns.indices[k]}));
  }
  return tables;
}

// With `write` it prolongs, and with `inc` it restricts.
op2::IrKernel transfer_kernel(CellType cell, const Element& coarse, const Element& fine, op2::Access access) {
  static RecentCache<op2::IrKernel> known(64);
  const Optimisation level = resolve_optimisation({});
  const std::string key = fmt::format("{} {} {} {} {}", name(cell), to_string(coarse), to_string(fine),
                                      static_cast<int>(access), static_cast<int>(level));
  return known.get(key, [&] {
    const ScalarElement low = coarse.fields[0].scalar, high = fine.fields[0].scalar;
    const NodeGrid columns(cell, low), rows(cell, high);
    const std::vector<kernels::Node> tables = transfer_tables(cell, low, high, columns, rows);
    const NodeGrid &from = access == op2::Access::write ? columns : rows, &to = &from == &rows ? columns : rows;
    const int components = entry_count(fine.shape());
    kernels::Kernel kernel{{{access, to.size * components}, {op2::Access::read, from.size * components}}, {}};
    for (int component = 0; component < components; ++component) {
      kernels::Node value = kernels::load(1, from.offset(component, components));
      for (std::size_t k = tables.size(); k-- > 0;) value = sum(from.indices[k], tables[k] * value);
      kernel.stores.push_back({0, to.offset(component, components), value});
    }
    return op2::IrKernel(std::move(kernel), level);
  });
}

std::vector<double> shares_of_nodes(const FunctionSpace& space) {
  const op2::Dat<double> counts(space.layout().nodes, 1, "cells round a node");
  for (const op2::Map& nodes : space.layout().cell_nodes) {
    const auto count = [arity = nodes.arity()](double* const* round) {
      for (int k = 0; k < arity; ++k) *round[k] += 1;
    };
    op2::par_loop(count, nodes.from(), op2::inc(counts, nodes));
  }
  const auto cells = counts.read();
  std::vector<double> shares(cells.size());
  std::ranges::transform(cells, shares.begin(), [](double count) { return 1 / count; });
  return shares;
}

}  // namespace

DegreeTransfer::DegreeTransfer(const FunctionSpace& coarse, const FunctionSpace& fine)
    : coarse_(coarse.layout().nodes, coarse.layout().block_size, "coarse"),
      fine_(fine.layout().nodes, fine.layout().block_size, "fine"),
      shares_(shares_of_nodes(fine)) {
  for (std::size_t block = 0; block < fine.mesh().blocks().size(); ++block) {
    const CellBlock& cells = fine.mesh().blocks()[block];
    const op2::Map &low = coarse.layout().cell_nodes[block], &high = fine.layout().cell_nodes[block];
    prolongation_.push_back({transfer_kernel(cells.type, coarse.element(), fine.element(), op2::Access::write),
                             {"prolongation", cells.cells, {op2::write(fine_, high), op2::read(coarse_, low)}}});
    restriction_.push_back({transfer_kernel(cells.type, coarse.element(), fine.element(), op2::Access::inc),
                            {"restriction", cells.cells, {op2::inc(coarse_, low), op2::read(fine_, high)}}});
  }
}

void DegreeTransfer::prolong(std::span<const double> coarse, std::span<const std::int32_t> skipped,
                             std::span<double> fine) const {
  {
    const auto values = coarse_.write();
    std::ranges::copy(coarse, values.begin());
    for (const std::int32_t i : skipped) values[i] = 0;
  }
  op2::par_loops(prolongation_);
  std::ranges::copy(fine_.read(), fine.begin());
}

void DegreeTransfer::restrict(std::span<const double> fine, std::span<const std::int32_t> skipped,
                              std::span<double> coarse) const {
  {
    const auto values = fine_.write();
    for (std::size_t i = 0, components = fine_.dim(); const double share : shares_) {
      for (const std::size_t end = i + components; i < end; ++i) values[i] = share * fine[i];
    }
  }
  coarse_.zero();
  op2::par_loops(restriction_);
  std::ranges::copy(coarse_.read(), coarse.begin());
  for (const std::int32_t i : skipped) coarse[i] = 0;
}

}  // namespace weft

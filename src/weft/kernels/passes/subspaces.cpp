#include <weft/kernels/passes/subspaces.hpp>

#include <weft/kernels/algebra.hpp>

#include <Eigen/QR>

#include <map>

namespace weft::kernels {
namespace {

using Eigen::MatrixXd;
using PivotedQr = Eigen::ColPivHouseholderQR<MatrixXd>;

// A direction weaker than this is the noise of tabulation. Noise above it only costs points, never accuracy.
constexpr double noise = 1e-13;
// Bounds on the search: past either, an expression is taken to need all points.
constexpr Eigen::Index max_spanning_entries = 200'000;
constexpr std::size_t max_subspaces = 64;

constexpr Subspaces::Id everything = 0, constants = 1;

}  // namespace

// The subspaces met so far, each by an orthonormal basis in columns.
class Subspaces::Lattice {
 public:
  explicit Lattice(int points) : points_(points), bases_{MatrixXd(), MatrixXd::Ones(points, 1).normalized()} {}

  int dimension(Id id) const { return id == everything ? points_ : static_cast<int>(bases_[id].cols()); }
  const MatrixXd& basis(Id id) const { return bases_[id]; }

  Id spanned_by(const MatrixXd& columns) {
    if (columns.size() > max_spanning_entries || !columns.allFinite()) return everything;
    PivotedQr qr(columns);
    const Eigen::Index rank = std::max<Eigen::Index>(1, qr.setThreshold(noise).rank());
    if (rank == points_) return everything;
    const MatrixXd found = qr.householderQ() * MatrixXd::Identity(points_, rank);
    for (Id id = constants; id < std::ssize(bases_); ++id) {
      if (dimension(id) != rank) continue;
      const MatrixXd coordinates = bases_[id].transpose() * found;
      if ((found - bases_[id] * coordinates).lpNorm<Eigen::Infinity>() < noise) return id;
    }
    if (bases_.size() == max_subspaces) return everything;
    bases_.push_back(found);
    return static_cast<Id>(bases_.size()) - 1;
  }

  Id of_sums(Id a, Id b) {
    if (a == b) return a;
    return remembered(sums_, a, b, [&] {
      MatrixXd columns(points_, dimension(a) + dimension(b));
      columns << bases_[a], bases_[b];
      return spanned_by(columns);
    });
  }

  Id of_products(Id a, Id b) {
    if (a == constants || b == constants) return a == constants ? b : a;
    return remembered(products_, a, b, [&] {
      if (Eigen::Index{points_} * dimension(a) * dimension(b) > max_spanning_entries) return everything;
      MatrixXd columns(points_, dimension(a) * dimension(b));
      for (int k = 0; k < columns.cols(); ++k) {
        columns.col(k) = bases_[a].col(k / dimension(b)).cwiseProduct(bases_[b].col(k % dimension(b)));
      }
      return spanned_by(columns);
    });
  }

 private:
  using Results = std::map<std::pair<Id, Id>, Id>;

  template <class Compute>
  static Id remembered(Results& results, Id a, Id b, const Compute& compute) {
    if (a == everything || b == everything) return everything;
    const auto [entry, is_new] = results.try_emplace(std::minmax(a, b));
    if (is_new) entry->second = compute();
    return entry->second;
  }

  int points_;
  std::vector<MatrixXd> bases_;
  Results sums_, products_;
};

Subspaces::Subspaces(Index index) : index_(index), lattice_(std::make_unique<Lattice>(index.extent())) {}
Subspaces::~Subspaces() = default;

int Subspaces::dimension(Id subspace) const { return lattice_->dimension(subspace); }

Subspaces::Id Subspaces::of(const Node& node) {
  const auto children = [&](const Node& parent) {
    return parent.depends_on(index_) ? std::span(parent->operands) : std::span<const Node>();
  };
  for (const Node& part : post_order({&node, 1}, children, visited_)) known_.emplace(part, from_operands(part));
  return known_.at(node);
}

Subspaces::Id Subspaces::from_operands(const Node& node) {
  if (!node.depends_on(index_)) return constants;
  if (node->type != ScalarType::float64) return everything;
  const auto of = [&](int position) { return known_.at(node.operand(position)); };
  switch (node->op) {
    case Op::table: {
      if (!node->operands.empty()) return everything;
      std::vector<Index> axes = without(node.free_indices(), {index_});
      const std::int64_t columns = volume(axes);
      axes.push_back(index_);
      return lattice_->spanned_by(MatrixXd::Map(table_values(node, axes).data(), index_.extent(), columns));
    }
    case Op::sum:
    case Op::negate:
      return of(0);
    case Op::add:
    case Op::subtract:
      return lattice_->of_sums(of(0), of(1));
    case Op::multiply:
      return lattice_->of_products(of(0), of(1));
    case Op::divide:
      return node.operand(1).depends_on(index_) ? everything : of(0);
    case Op::select:
      return node.operand(0).depends_on(index_) ? everything : lattice_->of_sums(of(1), of(2));
    default:
      return everything;
  }
}

Interpolation Subspaces::interpolation(Id subspace) const {
  // Pivoting picks points at which the basis is well conditioned, and the solution uses only those.
  const MatrixXd by_point = lattice_->basis(subspace).transpose();
  const PivotedQr qr(by_point);
  const MatrixXd weights = qr.solve(by_point);
  Interpolation result;
  for (int s = 0; s < dimension(subspace); ++s) {
    const int point = result.points.emplace_back(qr.colsPermutation().indices()[s]);
    result.weights.emplace_back(weights.row(point).begin(), weights.row(point).end());
  }
  return result;
}

}  // namespace weft::kernels

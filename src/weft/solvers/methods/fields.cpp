#include <weft/solvers/methods/fields.hpp>

#include <weft/base/communicator.hpp>
#include <weft/solvers/backend/vectors.hpp>

#include <cmath>

namespace weft::solvers {

std::vector<FunctionSpace> fields_of(const FunctionSpace& space) {
  if (space.shape().empty() || (!space.element().is_mixed() && !space.element().is_nodal())) return {space};
  const int count = space.element().is_mixed() ? static_cast<int>(space.element().fields.size()) : space.shape()[0];
  std::vector<FunctionSpace> fields;
  fields.reserve(count);
  for (int i = 0; i < count; ++i) fields.push_back(space.sub(i));
  return fields;
}

FieldNorms::FieldNorms(const FunctionSpace& space) {
  const std::vector<FunctionSpace> fields = fields_of(space);
  count_ = static_cast<int>(fields.size());
  if (count_ == 1) return;
  field_of_unknown_.resize(static_cast<std::size_t>(space.layout().nodes.size()) * space.layout().block_size);
  for (int field = 1; field < count_; ++field) {
    for (const std::int32_t unknown : fields[field].owned_unknowns()) field_of_unknown_[unknown] = field;
  }
}

std::vector<double> FieldNorms::operator()(Vec vec) const {
  if (count_ == 1) return {norm(vec)};
  std::vector<double> norms(count_);
  const VecView<const double> values(vec);
  for (std::size_t i = 0; i < values.size(); ++i) norms[field_of_unknown_[i]] += values[i] * values[i];
  MPI_Allreduce(MPI_IN_PLACE, norms.data(), count_, MPI_DOUBLE, MPI_SUM, world().handle());
  for (double& sum : norms) sum = std::sqrt(sum);
  return norms;
}

void FieldNorms::clear(int field, Vec vec) const {
  const VecView<double> values(vec);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (count_ == 1 || field_of_unknown_[i] == field) values[i] = 0;
  }
}

}  // namespace weft::solvers

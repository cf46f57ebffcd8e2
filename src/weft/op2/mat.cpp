#include <weft/op2/mat_state.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/fill.hpp>
#include <weft/base/run_then.hpp>
#include <weft/op2/timer.hpp>

#include <algorithm>
#include <array>

namespace weft::op2 {

std::shared_ptr<MatStorage> (*make_mat_storage)(const Sparsity&, int, int) = nullptr;

namespace {

void check_block_shape(const std::string& name, int row_dim, int column_dim) {
  if (row_dim < 1 || column_dim < 1) fail("'{}' cannot have blocks of {} x {}", name, row_dim, column_dim);
}

}  // namespace

Mat::State::State(Sparsity sparsity, int row_dim, int column_dim, MatrixFormat format,
                  std::shared_ptr<MatStorage> storage, std::string name)
    : sparsity(std::move(sparsity)),
      row_dim(row_dim),
      column_dim(column_dim),
      format(format),
      name(std::move(name)),
      storage_(std::move(storage)),
      row_starts_(large_vector<double*>(this->sparsity.rows().size_with_ghosts())) {
  check_block_shape(this->name, row_dim, column_dim);
}

void Mat::State::borrow() {
  const MatStorage::Values values = storage_->borrow();
  const Sparsity::State& pattern = sparsity.state();
  if (values.diagonal.size() != pattern.diagonal.values.size() * block_size() ||
      values.off_diagonal.size() != pattern.off_diagonal.values.size() * block_size()) {
    storage_->give_back();
    fail("the storage of '{}' does not have the pattern that it was made with", name);
  }
  const bool moved = values.diagonal.empty() || values.diagonal.data() != values_.diagonal.data();
  values_ = values;
  staged_.resize(pattern.staged_blocks * block_size());
  clear(std::as_writable_bytes(std::span(staged_)));
  if (!moved) return;
  for (std::size_t row = 0; row < pattern.diagonal.size(); ++row) {
    row_starts_[row] = values.diagonal.data() + pattern.diagonal.offsets[row] * block_size();
  }
  for (const auto& [row, start] : pattern.staged_rows) row_starts_[row] = staged_.data() + start * block_size();
}

const gpu::Memory& Mat::State::values_on(gpu::Device& device) {
  if (!device_values_ || &device_values_->device() != &device) {
    add_device_values();
    device_values_.emplace(device, values_.diagonal.size_bytes() + staged_.size() * sizeof(double));
  }
  if (!std::exchange(device_has_values_, true)) device_values_->clear(device_values_->bytes());
  return *device_values_;
}

void Mat::State::add_device_values() {
  if (!std::exchange(device_has_values_, false)) return;
  const Timer timer(*this, "copy from the device", device_values_->bytes());
  constexpr std::size_t values_at_once = 1 << 18;
  std::vector<double> some;
  std::size_t offset = 0;
  for (const std::span<double> part : {values_.diagonal, std::span(staged_)}) {
    if (has_only_zeros_) device_values_->download(std::as_writable_bytes(part), offset);
    for (std::size_t first = 0; !has_only_zeros_ && first < part.size(); first += values_at_once) {
      some.resize(std::min(values_at_once, part.size() - first));
      device_values_->download(std::as_writable_bytes(std::span(some)), offset + first * sizeof(double));
      std::ranges::transform(some, part.subspan(first), part.begin() + first, std::plus());
    }
    offset += part.size_bytes();
  }
  has_only_zeros_ = false;
}

void Mat::State::change(bool from_zero, const std::function<void()>& loops) {
  if (borrowed_) return loops();
  borrow();
  borrowed_ = true;
  const auto give_back = [&] {
    borrowed_ = false;
    storage_->give_back();
  };
  if (from_zero) {
    const Timer timer(*this, "zeroing", values_.diagonal.size_bytes() + values_.off_diagonal.size_bytes());
    clear(std::as_writable_bytes(values_.diagonal));
    clear(std::as_writable_bytes(values_.off_diagonal));
  }
  has_only_zeros_ = from_zero;
  try {
    // What the loops before a failure have added stays, as it does on the host.
    run_then(loops, [&] { add_device_values(); });
  } catch (...) {
    give_back();
    throw;
  }
  Timer timer(*this, "ghost rows and hand-over", staged_.size() * sizeof(double));
  timer.communicating([&] { add_staged_rows(); });
  give_back();
}

void Mat::State::add_staged_rows() {
  const Sparsity::State& pattern = sparsity.state();
  Transfer transfer(pattern.block_halo.ghosts, pattern.block_halo.mirrors,
                    reinterpret_cast<const std::byte*>(staged_.data()), block_size() * sizeof(double));
  const auto* received = reinterpret_cast<const double*>(transfer.finish().data());
  const std::int32_t* places = pattern.places.data();
  for (const auto& contribution : pattern.contributions) {
    const std::int64_t past_staged = contribution.start - pattern.staged_blocks;
    add_row(
        past_staged < 0 ? staged_.data() + contribution.start * block_size() : received + past_staged * block_size(),
        contribution, places);
    places += contribution.length;
  }
}

void Mat::State::add_row(const double* source, const Sparsity::State::Contribution& contribution,
                         const std::int32_t* places) {
  // Entry (a, b) of block k lies at k * block_step + a * row_step + b * column_step.
  const bool by_blocks = format == MatrixFormat::blocks;
  const std::int64_t block_step = by_blocks ? block_size() : column_dim, column_step = by_blocks ? row_dim : 1;
  const auto row_step = [&](std::int64_t length) { return by_blocks ? 1 : length * column_dim; };
  const auto row_in = [&](const auto& pattern, std::span<double> values) {
    return std::pair(values.data() + pattern.offsets[contribution.row] * block_size(),
                     row_step(std::ssize(pattern[contribution.row])));
  };
  const auto [near, near_step] = row_in(sparsity.diagonal(), values_.diagonal);
  const auto [far, far_step] = row_in(sparsity.off_diagonal(), values_.off_diagonal);

  for (int a = 0; a < row_dim; ++a) {
    for (int b = 0; b < column_dim; ++b) {
      const double* from = source + a * row_step(contribution.length) + b * column_step;
      const std::array to{near + a * near_step + b * column_step, far + a * far_step + b * column_step};
      for (std::int32_t k = 0; k < contribution.length; ++k) {
        const std::int32_t flip = places[k] < 0 ? ~0 : 0;  // a branch here would be mispredicted
        to[flip & 1][(places[k] ^ flip) * block_step] += from[k * block_step];
      }
    }
  }
}

Mat::Mat(Sparsity sparsity, int row_dim, int column_dim, MatrixFormat format, std::shared_ptr<MatStorage> storage,
         std::string name)
    : state_(std::make_shared<State>(std::move(sparsity), row_dim, column_dim, format, std::move(storage),
                                     std::move(name))) {}

Mat::Mat(const Sparsity& sparsity, int row_dim, int column_dim, std::string name) {
  check_block_shape(name, row_dim, column_dim);
  *this = {
      sparsity,       row_dim, column_dim, MatrixFormat::scalar_rows, make_mat_storage(sparsity, row_dim, column_dim),
      std::move(name)};
  zero();
}

const Sparsity& Mat::sparsity() const { return state_->sparsity; }
int Mat::row_dim() const { return state_->row_dim; }
int Mat::column_dim() const { return state_->column_dim; }
MatrixFormat Mat::format() const { return state_->format; }
const std::string& Mat::name() const { return state_->name; }
MatStorage& Mat::storage() const { return state_->storage(); }

void Mat::zero() const {
  refill([] {});
}

void Mat::add(const std::function<void()>& loops) const { state_->change(false, loops); }
void Mat::refill(const std::function<void()>& loops) const { state_->change(true, loops); }

}  // namespace weft::op2

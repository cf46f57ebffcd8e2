#include "cusparse.hpp"

#include <weft/base/fail.hpp>

#include <limits>

namespace weft::bench::offloaded {
namespace {

// What is called of cusparse.h, declared here so that this builds without CUDA.
struct CusparseApi {
  using Handle = void*;
  using Owned = std::unique_ptr<void, int (*)(Handle)>;
  template <class Last>
  using Step = int(Handle session, int operation, const void* alpha, Handle matrix, Handle x, const void* beta,
                   Handle y, int type, int algorithm, Last);
  static constexpr int untransposed = 0, from_zero = 0, float64 = 1, int32 = 2, csr_alg1 = 2, csr_alg2 = 3;

  const gpu::SharedObject& library;
  const char* (*describe)(int status) = library["cusparseGetErrorString"];
  int (*new_session)(Handle*) = library["cusparseCreate"];
  int (*end_session)(Handle) = library["cusparseDestroy"];
  int (*new_matrix)(Handle*, std::int64_t rows, std::int64_t columns, std::int64_t entries, void* starts, void* indices,
                    void* values, int start_type, int index_type, int base, int type) = library["cusparseCreateCsr"];
  int (*end_matrix)(Handle) = library["cusparseDestroySpMat"];
  int (*new_vector)(Handle*, std::int64_t size, void* values, int type) = library["cusparseCreateDnVec"];
  int (*end_vector)(Handle) = library["cusparseDestroyDnVec"];
  Step<std::size_t*>* work_bytes = library["cusparseSpMV_bufferSize"];
  Step<void*>* multiply = library["cusparseSpMV"];

  // It came with CUDA 12.4.
  Step<void*>* preprocess_or_null() const {
    try {
      return library["cusparseSpMV_preprocess"];
    } catch (const Error&) {
      return nullptr;
    }
  }

  void check(int status) const {
    if (status != 0) fail("cuSPARSE failed: {}", describe(status));
  }

  template <class Make, class... Arguments>
  Owned made(Make* make, int (*end)(Handle), Arguments... arguments) const {
    Handle handle = nullptr;
    check(make(&handle, arguments...));
    return {handle, end};
  }
};

}  // namespace

void Cusparse::for_each_product(gpu::Device& device, const AdjacencyList<std::int32_t>& pattern,
                                const std::vector<double>& entries, const std::vector<double>& factor,
                                const std::function<void(const Product&)>& use) const {
  using Api = CusparseApi;
  invariant(entries.size() <= std::numeric_limits<std::int32_t>::max(), "32 bits index the matrix");
  const Api api{library_};
  const std::int64_t rows = std::ssize(factor);
  const gpu::Memory starts(device, std::vector<std::int32_t>(pattern.offsets.begin(), pattern.offsets.end())),
      indices(device, pattern.values), values(device, entries), x(device, factor), y(device, x.bytes());
  const Api::Owned session = api.made(api.new_session, api.end_session),
                   in = api.made(api.new_vector, api.end_vector, rows, x.handle(), Api::float64),
                   out = api.made(api.new_vector, api.end_vector, rows, y.handle(), Api::float64);
  const auto product_values = [&] {
    std::vector<double> result(rows);
    y.download(std::as_writable_bytes(std::span(result)));
    return result;
  };

  for (const int algorithm : {Api::csr_alg1, Api::csr_alg2}) {
    // A matrix's description remembers its preprocessing.
    const Api::Owned matrix =
        api.made(api.new_matrix, api.end_matrix, rows, rows, std::ssize(entries), starts.handle(), indices.handle(),
                 values.handle(), Api::int32, Api::int32, Api::from_zero, Api::float64);
    const double one = 1, zero = 0;
    const auto take = [&](auto* step, auto last) {
      api.check(step(session.get(), Api::untransposed, &one, matrix.get(), in.get(), &zero, out.get(), Api::float64,
                     algorithm, last));
    };
    std::size_t bytes = 0;
    take(api.work_bytes, &bytes);
    const gpu::Memory work(device, bytes);
    auto* preprocess = api.preprocess_or_null();
    if (preprocess != nullptr) take(preprocess, work.handle());
    y.clear(y.bytes());
    use({fmt::format("CSR_ALG{}{}", algorithm - Api::csr_alg1 + 1, preprocess != nullptr ? ", preprocessed" : ""),
         [&] { take(api.multiply, work.handle()); }, product_values});
  }
}

}  // namespace weft::bench::offloaded

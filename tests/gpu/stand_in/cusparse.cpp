// Stands in for cuSPARSE's product of a matrix in CSR with a vector, which the GPU benchmark calls.
#include <cusparse.h>

#include "device.hpp"

struct cusparseContext {};

struct cusparseSpMatDescr {
  int64_t rows, columns;
  const int *starts, *indices;
  const double* values;
};

struct cusparseDnVecDescr {
  int64_t size;
  double* values;
};

namespace stand_in {
namespace {

constexpr size_t sparse_work_bytes = 1000;

cusparseStatus_t valid_if(bool holds) { return holds ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE; }

}  // namespace
}  // namespace stand_in

using namespace stand_in;

extern "C" {

const char* cusparseGetErrorString(cusparseStatus_t) { return "the stand-in refuses the call"; }

cusparseStatus_t cusparseCreate(cusparseHandle_t* session) {
  *session = new cusparseContext;
  return valid_if(has_context());
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t session) {
  delete session;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t entries,
                                   void* starts, void* indices, void* values, cusparseIndexType_t start_type,
                                   cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type) {
  *matrix = new cusparseSpMatDescr{rows, columns, static_cast<int*>(starts), static_cast<int*>(indices),
                                   static_cast<double*>(values)};
  return valid_if(start_type == CUSPARSE_INDEX_32I && index_type == CUSPARSE_INDEX_32I &&
                  base == CUSPARSE_INDEX_BASE_ZERO && type == CUDA_R_64F &&
                  is_on_device(starts, (rows + 1) * sizeof(int)) && is_on_device(indices, entries * sizeof(int)) &&
                  is_on_device(values, entries * sizeof(double)));
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
  delete matrix;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, int64_t size, void* values, cudaDataType type) {
  *vector = new cusparseDnVecDescr{size, static_cast<double*>(values)};
  return valid_if(type == CUDA_R_64F && is_on_device(values, size * sizeof(double)));
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  delete vector;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t, cusparseOperation_t operation, const void*,
                                         cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x, const void*,
                                         cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t algorithm,
                                         size_t* bytes) {
  *bytes = sparse_work_bytes;
  return valid_if(operation == CUSPARSE_OPERATION_NON_TRANSPOSE && x->size == matrix->columns &&
                  y->size == matrix->rows && type == CUDA_R_64F &&
                  (algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2));
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t session, cusparseOperation_t operation, const void* alpha,
                                         cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x,
                                         const void* beta, cusparseDnVecDescr_t y, cudaDataType type,
                                         cusparseSpMVAlg_t algorithm, void* work) {
  size_t bytes = 0;
  return valid_if(cusparseSpMV_bufferSize(session, operation, alpha, matrix, x, beta, y, type, algorithm, &bytes) ==
                      CUSPARSE_STATUS_SUCCESS &&
                  is_on_device(work, bytes));
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t session, cusparseOperation_t operation, const void* alpha,
                              cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x, const void* beta,
                              cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t algorithm, void* work) {
  if (const auto status = cusparseSpMV_preprocess(session, operation, alpha, matrix, x, beta, y, type, algorithm, work))
    return status;
  enqueue([a = *matrix, in = x->values, out = y->values, scale = *static_cast<const double*>(alpha),
           kept = *static_cast<const double*>(beta)] {
    for (int64_t row = 0; row < a.rows; ++row) {
      double sum = 0;
      for (int k = a.starts[row]; k < a.starts[row + 1]; ++k) sum += a.values[k] * in[a.indices[k]];
      out[row] = scale * sum + (kept == 0 ? 0 : kept * out[row]);
    }
  });
  return CUSPARSE_STATUS_SUCCESS;
}

}  // extern "C"

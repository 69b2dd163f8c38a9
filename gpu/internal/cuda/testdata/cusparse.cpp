// A stand-in for the routines of cuSPARSE. The descriptors, which need no
// device, come from the real library, to which this one is linked.
#include <cusparse.h>

#include "standin/sparse.h"
using namespace standin;

using Status = cusparseStatus_t;
using Handle = cusparseHandle_t;
using Op = cusparseOperation_t;
using Mat = cusparseConstSpMatDescr_t;
using General = const cusparseMatDescr_t;

static Status require(bool condition) { return condition ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE; }
static Status size(size_t* bytes, size_t n = 0) { return require((*bytes = n, true)); }
static Elem elem(cudaDataType t) { return t == CUDA_R_32F ? S : t == CUDA_R_64F ? D : t == CUDA_C_32F ? C : ZZ; }

struct CSR {
  int64_t rows, cols, nnz;
  const void *ptr, *idx, *val;
  cudaDataType type;
  explicit CSR(Mat m) {
    cusparseIndexType_t index;
    cusparseIndexBase_t base;
    cusparseConstCsrGet(m, &rows, &cols, &nnz, &ptr, &idx, &val, &index, &index, &base, &type);
  }
  Rows read() const { return standin::read(elem(type), rows, (const int*)ptr, (const int*)idx, val); }
};

struct Block {
  int64_t rows, k = 1, stride = 1;
  const void* val;
  cudaDataType type;
  cusparseOrder_t order = CUSPARSE_ORDER_ROW;
  Block(cusparseConstDnVecDescr_t v) { cusparseConstDnVecGet(v, &rows, &val, &type); }
  Block(cusparseConstDnMatDescr_t m) { cusparseConstDnMatGet(m, &rows, &k, &stride, &val, &type, &order); }
  bool is(int64_t n, cudaDataType t) const { return rows == n && type == t && stride == k && order == CUSPARSE_ORDER_ROW; }
};

static Status product(const void* alpha, CSR a, Block x, const void* beta, Block y, cudaDataType t, void* work) {
  apply(elem(t), alpha, a.read(), x.val, beta, (void*)y.val, x.k);
  return require(a.type == t && x.is(a.cols, t) && y.is(a.rows, t) && work);
}

static Status solution(const void* alpha, Mat a, Block b, Block x, cudaDataType t) {
  cusparseFillMode_t fill;
  cusparseSpMatGetAttribute(a, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill);
  solve(elem(t), alpha, CSR(a).read(), fill == CUSPARSE_FILL_MODE_LOWER, b.val, (void*)x.val, b.k);
  return require(b.is(CSR(a).rows, t) && x.is(b.rows, t));
}

Status cusparseCreate(Handle* h) { return require(*h = Handle(new char)); }
Status cusparseDestroy(Handle h) { return require(h); }
Status cusparseSetStream(Handle h, cudaStream_t s) { return require(h && s); }

#define SPMV Handle, Op, const void* alpha, Mat a, cusparseConstDnVecDescr_t x, const void* beta, \
             cusparseDnVecDescr_t y, cudaDataType t, cusparseSpMVAlg_t
Status cusparseSpMV_bufferSize(SPMV, size_t* bytes) { return size(bytes); }
Status cusparseSpMV(SPMV, void* work) { return product(alpha, CSR(a), x, beta, y, t, work); }

#define SPMM Handle, Op, Op, const void* alpha, Mat a, cusparseConstDnMatDescr_t x, const void* beta, \
             cusparseDnMatDescr_t y, cudaDataType t, cusparseSpMMAlg_t
Status cusparseSpMM_bufferSize(SPMM, size_t* bytes) { return size(bytes); }
Status cusparseSpMM(SPMM, void* work) { return product(alpha, CSR(a), x, beta, y, t, work); }

#define SPSV Handle, Op, const void* alpha, Mat a, cusparseConstDnVecDescr_t b, cusparseDnVecDescr_t x, \
             cudaDataType t, cusparseSpSVAlg_t, cusparseSpSVDescr_t plan
Status cusparseSpSV_bufferSize(SPSV, size_t* bytes) { return size(bytes); }
Status cusparseSpSV_analysis(SPSV, void* work) { return require(plan && work); }
Status cusparseSpSV_solve(SPSV) { return solution(alpha, a, b, x, t); }

#define SPSM Handle, Op, Op, const void* alpha, Mat a, cusparseConstDnMatDescr_t b, cusparseDnMatDescr_t x, \
             cudaDataType t, cusparseSpSMAlg_t, cusparseSpSMDescr_t plan
Status cusparseSpSM_bufferSize(SPSM, size_t* bytes) { return size(bytes); }
Status cusparseSpSM_analysis(SPSM, void* work) { return require(plan && work); }
Status cusparseSpSM_solve(SPSM) { return solution(alpha, a, b, x, t); }

#define CSR2CSC Handle, int m, int n, int nnz, const void* val, const int* ptr, const int* idx, void* cscVal, \
                int* cscColPtr, int* cscRowInd, cudaDataType t, cusparseAction_t action, cusparseIndexBase_t base, \
                cusparseCsr2CscAlg_t
Status cusparseCsr2cscEx2_bufferSize(CSR2CSC, size_t* bytes) { return size(bytes); }
Status cusparseCsr2cscEx2(CSR2CSC, void* work) {
  int written = write(elem(t), transpose(read(elem(t), m, ptr, idx, val), n), cscColPtr, cscRowInd, cscVal);
  return require(written == nnz && action == CUSPARSE_ACTION_NUMERIC && base == CUSPARSE_INDEX_BASE_ZERO && work);
}

Status cusparseXcsrgeam2Nnz(Handle, int m, int n, General, int nnzA, const int* ptrA, const int* idxA, General, int nnzB,
                            const int* ptrB, const int* idxB, General, int* ptrC, int* nnzC, void* work) {
  *nnzC = write(S, add(1, read(S, m, ptrA, idxA, 0), 1, read(S, m, ptrB, idxB, 0)), ptrC, 0, 0);
  return require(ptrA[m] == nnzA && ptrB[m] == nnzB && work);
}

#define GEAM(T) Handle, int m, int n, const T* alpha, General, int nnzA, const T* valA, const int* ptrA, const int* idxA, \
                const T* beta, General, int nnzB, const T* valB, const int* ptrB, const int* idxB, General
#define DEFINE_GEAM(X, T, e)                                                                                    \
  Status cusparse##X##csrgeam2_bufferSizeExt(GEAM(T), const T*, const int*, const int*, size_t* bytes) {        \
    return size(bytes);                                                                                         \
  }                                                                                                             \
  Status cusparse##X##csrgeam2(GEAM(T), T* valC, int* ptrC, int* idxC, void* work) {                            \
    Rows c = add(get(e, alpha), read(e, m, ptrA, idxA, valA), get(e, beta), read(e, m, ptrB, idxB, valB));      \
    return require(write(e, c, 0, idxC, valC) == ptrC[m] && ptrA[m] == nnzA && ptrB[m] == nnzB && work);        \
  }
DEFINE_GEAM(S, float, S)
DEFINE_GEAM(D, double, D)
DEFINE_GEAM(C, cuComplex, C)
DEFINE_GEAM(Z, cuDoubleComplex, ZZ)

// SpGEMM takes ALG1 for real types and gives up until ALG3 for complex ones, so
// that both series of calls are tried. Each phase has a workspace of its own size.
static Rows result;
#define SPGEMM Handle, Op, Op, const void* alpha, Mat a, Mat b, const void* beta, cusparseSpMatDescr_t c, \
               cudaDataType t, cusparseSpGEMMAlg_t alg, cusparseSpGEMMDescr_t plan

Status cusparseSpGEMM_workEstimation(SPGEMM, size_t* bytes, void* work) {
  if (!work) return size(bytes, 100);
  if (elem(t) >= C && alg != CUSPARSE_SPGEMM_ALG3) return CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
  return require(*bytes == 100 && plan);
}

Status cusparseSpGEMM_estimateMemory(SPGEMM, float chunk, size_t* bytes, void* work, size_t* computeBytes) {
  if (!work) return size(bytes, 300);
  *computeBytes = 200;
  return require(*bytes == 300 && chunk == 0.2f && alg != CUSPARSE_SPGEMM_ALG1);
}

Status cusparseSpGEMM_compute(SPGEMM, size_t* bytes, void* work) {
  if (!work) return alg == CUSPARSE_SPGEMM_ALG1 ? size(bytes, 200) : require(false);
  result = multiply(get(elem(t), alpha), CSR(a).read(), CSR(b).read());
  return require(*bytes == 200 && get(elem(t), beta) == 0. && CSR(c).rows == CSR(a).rows && CSR(c).cols == CSR(b).cols);
}

Status cusparseSpMatGetSize(Mat c, int64_t* rows, int64_t* cols, int64_t* nnz) {
  *rows = CSR(c).rows, *cols = CSR(c).cols, *nnz = write(S, result, 0, 0, 0);
  return CUSPARSE_STATUS_SUCCESS;
}

Status cusparseSpGEMM_copy(SPGEMM) {
  CSR out(c);
  return require(write(elem(t), result, (int*)out.ptr, (int*)out.idx, (void*)out.val));
}

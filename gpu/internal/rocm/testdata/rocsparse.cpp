// A stand-in for the routines of rocSPARSE. The descriptors, which need no
// device, come from the real library, to which this one is linked.
#include <rocsparse/rocsparse.h>

#include "standin/sparse.h"
using namespace standin;

using Status = rocsparse_status;
using Handle = rocsparse_handle;
using Op = rocsparse_operation;
using Mat = const rocsparse_spmat_descr;
using General = const rocsparse_mat_descr;

static Status require(bool condition) { return condition ? rocsparse_status_success : rocsparse_status_invalid_value; }
static Status size(size_t* bytes) { return require((*bytes = 0, true)); }
static bool plain(Op op) { return op == rocsparse_operation_none; }

static Elem elem(rocsparse_datatype t) {
  return t == rocsparse_datatype_f32_r ? S : t == rocsparse_datatype_f64_r ? D : t == rocsparse_datatype_f32_c ? C : ZZ;
}

struct CSR {
  int64_t rows, cols, nnz;
  void *ptr, *idx, *val;
  rocsparse_datatype type;
  explicit CSR(Mat m) {
    rocsparse_indextype index;
    rocsparse_index_base base;
    rocsparse_csr_get(m, &rows, &cols, &nnz, &ptr, &idx, &val, &index, &index, &base, &type);
  }
  Rows read() const { return standin::read(elem(type), rows, (int*)ptr, (int*)idx, val); }
};

struct Block {
  int64_t rows, k, stride;
  void* val;
  rocsparse_datatype type;
  rocsparse_order order;
  explicit Block(rocsparse_dnmat_descr m) { rocsparse_dnmat_get(m, &rows, &k, &stride, &val, &type, &order); }
  bool is(int64_t n, rocsparse_datatype t) const { return rows == n && type == t && stride == k && order == rocsparse_order_row; }
};

Status rocsparse_create_handle(Handle* h) { return require(*h = Handle(new char)); }
Status rocsparse_destroy_handle(Handle h) { return require(h); }
Status rocsparse_set_stream(Handle h, hipStream_t s) { return require(h && s); }
Status rocsparse_get_version(Handle, int* version) { return require(*version = 300102); }

Status rocsparse_spmm(Handle, Op opA, Op opX, const void* alpha, Mat a, const rocsparse_dnmat_descr matX, const void* beta,
                      const rocsparse_dnmat_descr matY, rocsparse_datatype t, rocsparse_spmm_alg alg,
                      rocsparse_spmm_stage stage, size_t* bytes, void* work) {
  if (stage == rocsparse_spmm_stage_buffer_size) return size(bytes);
  Block x(matX), y(matY);
  if (stage == rocsparse_spmm_stage_compute) apply(elem(t), alpha, CSR(a).read(), x.val, beta, y.val, x.k);
  return require(plain(opA) && plain(opX) && x.is(CSR(a).cols, t) && y.is(CSR(a).rows, t) &&
                 alg == rocsparse_spmm_alg_csr_row_split && work);
}

static int counted;

Status rocsparse_spgemm(Handle, Op opA, Op opB, const void* alpha, Mat a, Mat b, const void* beta, Mat d,
                        rocsparse_spmat_descr c, rocsparse_datatype t, rocsparse_spgemm_alg, rocsparse_spgemm_stage stage,
                        size_t* bytes, void* work) {
  if (stage == rocsparse_spgemm_stage_buffer_size) return size(bytes);
  Rows result = multiply(get(elem(t), alpha), CSR(a).read(), CSR(b).read());
  CSR out(c);
  if (stage == rocsparse_spgemm_stage_nnz) counted = write(S, result, (int*)out.ptr, 0, 0);
  if (stage == rocsparse_spgemm_stage_compute) write(elem(t), result, 0, (int*)out.idx, out.val);
  return require(plain(opA) && plain(opB) && !beta && CSR(d).type == t && !CSR(d).nnz && work);
}

Status rocsparse_spmat_get_size(rocsparse_spmat_descr c, int64_t* rows, int64_t* cols, int64_t* nnz) {
  *rows = CSR(c).rows, *cols = CSR(c).cols, *nnz = counted;
  return rocsparse_status_success;
}

Status rocsparse_csrgeam_nnz(Handle, int m, int n, General, int nnzA, const int* ptrA, const int* idxA, General, int nnzB,
                             const int* ptrB, const int* idxB, General, int* ptrC, int* nnzC) {
  *nnzC = write(S, add(1, read(S, m, ptrA, idxA, 0), 1, read(S, m, ptrB, idxB, 0)), ptrC, 0, 0);
  return require(ptrA[m] == nnzA && ptrB[m] == nnzB);
}

Status rocsparse_csr2csc_buffer_size(Handle, int m, int n, int nnz, const int* ptr, const int*, rocsparse_action, size_t* bytes) {
  return ptr[m] == nnz ? size(bytes) : require(false);
}

#define CSRSM(T) Handle, Op opA, Op opB, int m, int k, int nnz, const T* alpha, General a, const T* val, const int* ptr, \
                 const int* idx
#define DEFINE(X, T, e)                                                                                                 \
  Status rocsparse_##X##csrmv(Handle, Op op, int m, int n, int nnz, const T* alpha, General, const T* val,              \
                              const int* ptr, const int* idx, rocsparse_mat_info info, const T* x, const T* beta, T* y) { \
    apply(e, alpha, read(e, m, ptr, idx, val), x, beta, y, 1);                                                          \
    return require(plain(op) && ptr[m] == nnz && !info);                                                                \
  }                                                                                                                     \
  Status rocsparse_##X##csrgeam(Handle, int m, int n, const T* alpha, General, int nnzA, const T* valA, const int* ptrA, \
                                const int* idxA, const T* beta, General, int nnzB, const T* valB, const int* ptrB,      \
                                const int* idxB, General, T* valC, const int* ptrC, int* idxC) {                        \
    Rows c = add(get(e, alpha), read(e, m, ptrA, idxA, valA), get(e, beta), read(e, m, ptrB, idxB, valB));              \
    return require(write(e, c, 0, idxC, valC) == ptrC[m] && ptrA[m] == nnzA && ptrB[m] == nnzB);                        \
  }                                                                                                                     \
  Status rocsparse_##X##csr2csc(Handle, int m, int n, int nnz, const T* val, const int* ptr, const int* idx, T* cscVal, \
                                int* cscRowInd, int* cscColPtr, rocsparse_action action, rocsparse_index_base base,     \
                                void* work) {                                                                           \
    int written = write(e, transpose(read(e, m, ptr, idx, val), n), cscColPtr, cscRowInd, cscVal);                      \
    return require(written == nnz && action == rocsparse_action_numeric && base == rocsparse_index_base_zero && work);  \
  }                                                                                                                     \
  Status rocsparse_##X##csrsm_buffer_size(CSRSM(T), const T* b, int, rocsparse_mat_info, rocsparse_solve_policy,        \
                                          size_t* bytes) {                                                              \
    return size(bytes);                                                                                                 \
  }                                                                                                                     \
  Status rocsparse_##X##csrsm_analysis(CSRSM(T), const T* b, int, rocsparse_mat_info info, rocsparse_analysis_policy,   \
                                       rocsparse_solve_policy policy, void* work) {                                     \
    return require(b && info && policy == rocsparse_solve_policy_auto && work);                                         \
  }                                                                                                                     \
  Status rocsparse_##X##csrsm_solve(CSRSM(T), T* b, int stride, rocsparse_mat_info info, rocsparse_solve_policy,        \
                                    void* work) {                                                                       \
    solve(e, alpha, read(e, m, ptr, idx, val), rocsparse_get_mat_fill_mode(a) == rocsparse_fill_mode_lower, b, b, k);   \
    return require(plain(opA) && opB == rocsparse_operation_transpose && stride == k && ptr[m] == nnz && info && work); \
  }
DEFINE(s, float, S)
DEFINE(d, double, D)
DEFINE(c, rocsparse_float_complex, C)
DEFINE(z, rocsparse_double_complex, ZZ)

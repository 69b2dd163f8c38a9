// y = alpha·a·x + beta·y for blocks of k vectors and a in slices, stored as S. A
// group of lanes takes a row, and each lane N adjacent columns.

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) == 8 ? 6 : 4)

template <int N> DEVICE void sum_blocks(T* y, Scalar alpha, Sliced<S> a, const T* __restrict__ x, Scalar beta, u32 k, int shift, int run) {
  for_each_sliced_row(a, shift, run, [&](u32 row, auto walk) {
#pragma unroll 1
    for (u32 c = (threadIdx.x & ((1 << shift) - 1)) * N; c < k; c += N << shift) {
      Columns<T, N> sum = {};
      walk([&](u32 j) { return *(const Columns<T, N>*)(x + c + (u64)j * k); }, [&](S v, Columns<T, N> in) { sum.add(v, in); });
      sum.store(y + (u64)row * k + c, alpha, beta);
    }
  });
}

KERNEL sliced_spmm(T* y, Scalar alpha, Sliced<S> a, const T* x, Scalar beta, i64 k, i64 shift, i64 run) {
  sum_blocks<1>(y, alpha, a, x, beta, k, shift, run);
}

// For blocks whose rows are whole 16-byte words.
KERNEL sliced_spmm_words(T* y, Scalar alpha, Sliced<S> a, const T* x, Scalar beta, i64 k, i64 shift, i64 run) {
  sum_blocks<16 / sizeof(T)>(y, alpha, a, x, beta, k, shift, run);
}

#undef BOUNDS
#define BOUNDS BLOCK, 3

// For long rows, whose entries then serve twice as many columns in each lane.
KERNEL sliced_spmm_pairs(T* y, Scalar alpha, Sliced<S> a, const T* x, Scalar beta, i64 k, i64 shift, i64 run) {
  sum_blocks<32 / sizeof(T)>(y, alpha, a, x, beta, k, shift, run);
}

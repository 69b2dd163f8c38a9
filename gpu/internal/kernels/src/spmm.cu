// y = alpha·a·x + beta·y for row-major blocks of k vectors and a stored as S.
// A group of lanes takes a row, each lane a few adjacent columns of the block.
// Stretches of SPAN entries inside one row are summed apart first, so that no
// group has much more to do than the others.

#define SPAN 512

template <int N> DEVICE void add_entries(Columns<T, N>& sum, const Rows<S>& a, i64 e, i64 end, const T* x, i64 k) {
#pragma unroll 4
  for (; e < end; e++) {
    S v = a.val[e];
    Columns<T, N> row = *(const Columns<T, N>*)(x + a.col(e) * k);
#pragma unroll
    for (int c = 0; c < N; c++) sum.v[c] = sum.v[c] + times(v, row.v[c]);
  }
}

KERNEL sum_spans(T* spans, Rows<S> a, const T* x, i64 k, i64 shift) {
  FOR_EACH_GROUP(span, a.len / SPAN, shift) {
    if (span >= a.len / SPAN || a.ptr[a.row_of(span * SPAN) + 1] < (span + 1) * SPAN) continue;
    for (i64 c = threadIdx.x & ((1 << shift) - 1); c < k; c += 1 << shift) {
      Columns<T, 1> sum = {};
      add_entries(sum, a, span * SPAN, (span + 1) * SPAN, x + c, k);
      spans[span * k + c] = sum.v[0];
    }
  }
}

template <int N> DEVICE void sum_rows(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, int shift, const T* spans) {
  FOR_EACH_GROUP(row, a.rows, shift) {
    if (row >= a.rows) continue;
    i64 first = a.ptr[row], end = a.ptr[row + 1], first_span = (first + SPAN - 1) / SPAN, end_span = end / SPAN;
    for (i64 c = (threadIdx.x & ((1 << shift) - 1)) * N; c < k; c += N << shift) {
      Columns<T, N> sum = {};
      i64 e = first;
      if (spans && first_span < end_span) {
        add_entries(sum, a, first, first_span * SPAN, x + c, k);
        for (i64 span = first_span; span < end_span; span++)
          for (int i = 0; i < N; i++) sum.v[i] = sum.v[i] + spans[span * k + c + i];
        e = end_span * SPAN;
      }
      add_entries(sum, a, e, end, x + c, k);
      sum.store(y + row * k + c, alpha, beta);
    }
  }
}

KERNEL spmm(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, i64 shift, const T* spans) {
  sum_rows<1>(y, alpha, a, x, beta, k, shift, spans);
}

// For blocks whose rows are whole 16-byte words.
KERNEL spmm_words(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, i64 shift, const T* spans) {
  sum_rows<16 / sizeof(T)>(y, alpha, a, x, beta, k, shift, spans);
}

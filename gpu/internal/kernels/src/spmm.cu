// y = alpha·a·x + beta·y for row-major blocks of k vectors and a stored as S.
// A group of lanes takes a row, each lane a few adjacent columns of the block.
// Spans of 2^span_bits entries inside one row are summed apart first, which spreads
// a long row over many groups.

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 6 : 8)
#define BATCH 2

// Adds entries e to end of one row.
template <int N> DEVICE void add_entries(Columns<T, N>& sum, const Rows<S>& a, i64 e, i64 end, const T* __restrict__ x, u32 k) {
  const S* val = a.val + e;
  const int* idx = a.idx ? a.idx + e : nullptr;
  u32 next = idx || e == end ? 0 : a.col(e);
#pragma unroll 1
  for (int left = end - e; left > 0; left -= BATCH, next += BATCH, val += BATCH) {
    Columns<T, N> in[BATCH] = {};
    S v[BATCH] = {};
#pragma unroll
    for (int b = 0; b < BATCH; b++)
      if (b < left) v[b] = val[b], in[b] = *(const Columns<T, N>*)(x + (u64)(idx ? (u32)__ldg(idx + next + b) : next + b) * k);
#pragma unroll
    for (int b = 0; b < BATCH; b++) sum.add(v[b], in[b]);
  }
}

template <int N> DEVICE void sum_each_span(T* spans, Rows<S> a, const T* x, i64 k, int shift, int span_bits) {
  FOR_EACH_GROUP(span, a.len >> span_bits, shift) {
    i64 first = span << span_bits, end = (span + 1) << span_bits;
    if (end > a.len || a.ptr[a.row_of(first) + 1] < end) continue;
    for (i64 c = (threadIdx.x & ((1 << shift) - 1)) * N; c < k; c += N << shift) {
      Columns<T, N> sum = {};
      add_entries(sum, a, first, end, x + c, k);
      *(Columns<T, N>*)(spans + span * k + c) = sum;
    }
  }
}

template <int N> DEVICE void sum_rows(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, int shift, const T* spans, i64 span_bits) {
  FOR_EACH_GROUP(row, a.rows, shift) {
    if (row >= a.rows) continue;
    i64 first = a.ptr[row], end = a.ptr[row + 1], first_span = ((first - 1) >> span_bits) + 1, end_span = end >> span_bits;
    for (i64 c = (threadIdx.x & ((1 << shift) - 1)) * N; c < k; c += N << shift) {
      Columns<T, N> sum = {};
      i64 e = first;
      if (spans && first_span < end_span) {
        add_entries(sum, a, first, first_span << span_bits, x + c, k);
        for (i64 span = first_span; span < end_span; span++)
          for (int i = 0; i < N; i++) sum.v[i] = sum.v[i] + spans[span * k + c + i];
        e = end_span << span_bits;
      }
      add_entries(sum, a, e, end, x + c, k);
      sum.store(y + row * k + c, alpha, beta);
    }
  }
}

KERNEL sum_spans(T* spans, Rows<S> a, const T* x, i64 k, i64 shift, i64 span_bits) { sum_each_span<1>(spans, a, x, k, shift, span_bits); }

KERNEL spmm(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, i64 shift, const T* spans, i64 span_bits) {
  sum_rows<1>(y, alpha, a, x, beta, k, shift, spans, span_bits);
}

// For blocks whose rows are whole 16-byte words.
KERNEL sum_spans_words(T* spans, Rows<S> a, const T* x, i64 k, i64 shift, i64 span_bits) {
  sum_each_span<16 / sizeof(T)>(spans, a, x, k, shift, span_bits);
}

KERNEL spmm_words(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, i64 shift, const T* spans, i64 span_bits) {
  sum_rows<16 / sizeof(T)>(y, alpha, a, x, beta, k, shift, spans, span_bits);
}

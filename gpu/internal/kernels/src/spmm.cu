// y = alpha·a·x + beta·y for row-major blocks of k vectors and a stored as S.
// A group of lanes takes a row, each lane a few adjacent columns of the block.
// Spans of 2^span_bits entries inside one row are summed apart first, which spreads
// a long row over many groups, and then runs of 2^run_bits spans inside one row.

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 6 : 8)
#define BATCH 2

// FOR_EACH_LANE gives each i to 2^shift lanes, which may be many blocks of them.
#define FOR_EACH_LANE(i, lane, n, shift) \
  for (i64 t = thread_index(), i, lane; i = t >> (shift), lane = t - (i << (shift)), i < (n); t += thread_count())

DEVICE bool is_in_one_row(const Rows<S>& a, i64 first, i64 end) { return a.ptr[a.row_of(first) + 1] >= end; }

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
  FOR_EACH_LANE(span, lane, a.len >> span_bits, shift) {
    i64 first = span << span_bits, end = (span + 1) << span_bits;
    if (!is_in_one_row(a, first, end)) continue;
    for (i64 c = lane * N; c < k; c += N << shift) {
      Columns<T, N> sum = {};
      add_entries(sum, a, first, end, x + c, k);
      *(Columns<T, N>*)(spans + span * k + c) = sum;
    }
  }
}

// The sum of a run takes the place of its first span.
KERNEL sum_runs(T* spans, Rows<S> a, i64 k, i64 span_bits, i64 run_bits) {
  int run = 1 << run_bits;
  FOR_EACH(t, (a.len >> span_bits >> run_bits) * k) {
    i64 first = t / k * run;
    if (!is_in_one_row(a, first << span_bits, (first + run) << span_bits)) continue;
    T sum = T(), *column = spans + first * k + t % k;
#pragma unroll 8
    for (int span = 0; span < run; span++) sum = sum + column[span * k];
    *column = sum;
  }
}

template <int N> DEVICE void sum_rows(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, int shift, const T* spans, i64 span_bits, i64 run_bits) {
  FOR_EACH_LANE(row, lane, a.rows, shift) {
    i64 first = a.ptr[row], end = a.ptr[row + 1], first_span = ((first - 1) >> span_bits) + 1, end_span = end >> span_bits;
    for (i64 c = lane * N; c < k; c += N << shift) {
      Columns<T, N> sum = {};
      i64 e = first;
      if (spans && first_span < end_span) {
        add_entries(sum, a, first, first_span << span_bits, x + c, k);
        const T* span = spans + first_span * k + c;
        for (int run = 1 << run_bits, left = end_span - first_span, ahead = -first_span & (run - 1); left > 0;) {
          int step = ahead <= 0 && left >= run ? run : 1;
          UNROLLED(i, N) sum.v[i] = sum.v[i] + span[i];
          span += step * k, left -= step, ahead--;
        }
        e = end_span << span_bits;
      }
      add_entries(sum, a, e, end, x + c, k);
      sum.store(y + row * k + c, alpha, beta);
    }
  }
}

KERNEL sum_spans(T* spans, Rows<S> a, const T* x, i64 k, i64 shift, i64 span_bits) { sum_each_span<1>(spans, a, x, k, shift, span_bits); }

KERNEL spmm(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, i64 shift, const T* spans, i64 span_bits, i64 run_bits) {
  sum_rows<1>(y, alpha, a, x, beta, k, shift, spans, span_bits, run_bits);
}

// For blocks whose rows are whole 16-byte words.
KERNEL sum_spans_words(T* spans, Rows<S> a, const T* x, i64 k, i64 shift, i64 span_bits) {
  sum_each_span<16 / sizeof(T)>(spans, a, x, k, shift, span_bits);
}

KERNEL spmm_words(T* y, Scalar alpha, Rows<S> a, const T* x, Scalar beta, i64 k, i64 shift, const T* spans, i64 span_bits, i64 run_bits) {
  sum_rows<16 / sizeof(T)>(y, alpha, a, x, beta, k, shift, spans, span_bits, run_bits);
}

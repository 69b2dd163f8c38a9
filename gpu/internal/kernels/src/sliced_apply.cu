// y = alpha·a·x + beta·y for a in slices, stored as S.

#define BATCH (sizeof(T) > 8 ? 4 : 8)

KERNEL sliced_spmv(T* y, Scalar alpha, Sliced<S> a, const T* x, Scalar beta) {
  FOR_EACH(row, a.rows) {
    T sum[1] = {};
    const T* const in[1] = {x};
    add_row<BATCH>(sum, a, row, in, 1);
    y[row] = scale_add(alpha, sum[0], beta, y + row);
  }
}

// For blocks of k vectors, a group of lanes takes DEPTH rows of a slice, and
// each lane N adjacent columns.
#define DEPTH 4
#define SPACING (SLICE / DEPTH)

template <int N, int MODE> DEVICE void add_rows(Columns<T, N> (&sum)[DEPTH], SliceReader<MODE, S> reader, u32 first, const T* x, i64 k) {
#pragma unroll 2
  for (Slot slot = reader.peek(0); reader.more();) {
    Slot next = reader.peek(1);
    S val[DEPTH];
    Columns<T, N> in[DEPTH];
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
      u32 row = first + d * SPACING;
      if (slot.has(row % SLICE)) val[d] = reader.value(slot, row), in[d] = *(const Columns<T, N>*)(x + reader.column(slot, row) * k);
    }
#pragma unroll
    for (int d = 0; d < DEPTH; d++)
#pragma unroll
      for (int c = 0; c < N; c++)
        if (slot.has((first + d * SPACING) % SLICE)) sum[d].v[c] = add_product(sum[d].v[c], val[d], in[d].v[c]);
    reader.pass(slot);
    slot = next;
  }
}

template <int N> DEVICE void sum_blocks(T* y, Scalar alpha, Sliced<S> a, const T* x, Scalar beta, i64 k, int shift) {
  i64 groups = (a.rows + SLICE - 1) / SLICE * SPACING;
  FOR_EACH_GROUP(group, groups, shift) {
    if (group >= groups) continue;
    u32 first = group / SPACING * SLICE + group % SPACING;
    SliceHead head = a.heads[group / SPACING];
    for (i64 c = (threadIdx.x & ((1 << shift) - 1)) * N; c < k; c += N << shift) {
      Columns<T, N> sum[DEPTH] = {};
      if (head.mode() == DIAGONAL) add_rows(sum, SliceReader<DIAGONAL, S>(a, head), first, x + c, k);
      else if (head.mode() == NEAR) add_rows(sum, SliceReader<NEAR, S>(a, head), first, x + c, k);
      else add_rows(sum, SliceReader<FAR, S>(a, head), first, x + c, k);
#pragma unroll
      for (int d = 0; d < DEPTH; d++)
        if (first + d * SPACING < a.rows) sum[d].store(y + (first + d * SPACING) * k + c, alpha, beta);
    }
  }
}

KERNEL sliced_spmm(T* y, Scalar alpha, Sliced<S> a, const T* x, Scalar beta, i64 k, i64 shift) {
  sum_blocks<1>(y, alpha, a, x, beta, k, shift);
}

// For blocks whose rows are whole 16-byte words.
KERNEL sliced_spmm_words(T* y, Scalar alpha, Sliced<S> a, const T* x, Scalar beta, i64 k, i64 shift) {
  sum_blocks<16 / sizeof(T)>(y, alpha, a, x, beta, k, shift);
}

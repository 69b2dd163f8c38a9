// y = alpha·(Σ left_t ⊗ right_t)·x + beta·y, without forming the sum. x and y
// are seen as matrices with a row for each column and row of the left factors.
// A lane takes one column of DEPTH rows of y, so that what it reads of the right
// factors serves several rows, and its reads of x coalesce.

#define DEPTH 4
#define BATCH 2

struct Shape {
  i64 terms, left_only; // left_only is the term whose right factor is the identity
  i64 left_rows, left_cols, right_rows, right_cols, right_stride;
  i64 vectors;
  i64 across; // log₂ of the slices side by side in a block; its other lanes stack down
};

// Round is entry p of each of DEPTH rows of a left factor, where they have one.
struct Round {
  u32 rows = 0;
  S weight[DEPTH];
  const T* x[DEPTH];

  DEVICE Round(const int* idx, const S* val, const u32 (&start)[DEPTH + 1], u32 p, const T* in, u32 width) {
#pragma unroll
    for (int d = 0; d < DEPTH; d++)
      if (start[d] + p < start[d + 1]) rows |= 1 << d, weight[d] = val[start[d] + p], x[d] = in + (u64)(u32)idx[start[d] + p] * width;
  }
  DEVICE bool has(int d) const { return rows >> d & 1; }
  DEVICE void add(T (&sum)[DEPTH], const T (&part)[DEPTH]) const {
#pragma unroll
    for (int d = 0; d < DEPTH; d++)
      if (has(d)) sum[d] = add_product(sum[d], weight[d], part[d]);
  }
};

// The right factors come in slices or, if their rows are too uneven, as CSR.
KERNEL apply_kron_sum(T* y, Scalar alpha, const T* x, Scalar beta, Rows<S> left, Sliced<S> right, Rows<S> uneven, Shape shape) {
  int width = SLICE << shape.across, height = BLOCK / width * DEPTH;
  u32 down = (shape.left_rows + height - 1) / height;
  i64 tiles = down * ((shape.right_rows + width - 1) / width);
  FOR_EACH_BLOCK(turn, tiles * shape.vectors) {
    // Tiles run down a strip of columns, which then stays in the cache.
    i64 vector = turn < tiles ? 0 : turn / tiles, tile = turn - vector * tiles;
    i64 top = tile % down * height + threadIdx.x / width * DEPTH, k = tile / down * width + threadIdx.x % width;
    if (k >= shape.right_rows || top >= shape.left_rows) continue;
    const T* in = x + vector * shape.left_cols * shape.right_cols;
    int depth = least(shape.left_rows - top, (i64)DEPTH);
    T sum[DEPTH] = {};
    for (int t = 0; t < shape.terms; t++) {
      i64 first = left.ptr[t * shape.left_rows + top];
      const int* idx = left.idx + first;
      const S* val = left.val + first;
      u32 start[DEPTH + 1] = {}, rounds = 0;
#pragma unroll
      for (int d = 0; d < DEPTH; d++) {
        start[d + 1] = left.ptr[t * shape.left_rows + top + least(d + 1, depth)] - first;
        rounds = most(rounds, start[d + 1] - start[d]);
      }
      if (t == shape.left_only) {
#pragma unroll 2
        for (u32 p = 0; p < rounds; p++) {
          Round round(idx, val, start, p, in, shape.right_cols);
          T part[DEPTH];
#pragma unroll
          for (int d = 0; d < DEPTH; d++)
            if (round.has(d)) part[d] = round.x[d][k];
          round.add(sum, part);
        }
        continue;
      }
      u32 row = t * shape.right_stride + k;
      for (u32 p = 0; p < rounds; p++) {
        Round round(idx, val, start, p, in, shape.right_cols);
        T part[DEPTH] = {};
        if (right.heads) add_row<BATCH>(part, right, row, round.x, round.rows);
        for (i64 q = right.heads ? 0 : uneven.ptr[row], end = right.heads ? 0 : uneven.ptr[row + 1]; q < end; q++)
#pragma unroll
          for (int d = 0; d < DEPTH; d++)
            if (round.has(d)) part[d] = add_product(part[d], uneven.val[q], round.x[d][uneven.idx[q]]);
        round.add(sum, part);
      }
    }
    T* out = y + (vector * shape.left_rows + top) * shape.right_rows + k;
#pragma unroll
    for (int d = 0; d < DEPTH; d++)
      if (d < depth) out[d * shape.right_rows] = scale_add(alpha, sum[d], beta, out + d * shape.right_rows);
  }
}

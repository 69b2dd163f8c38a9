// y = alpha·(Σ left_t ⊗ right_t)·x + beta·y, without forming the sum. x and y
// are seen as matrices with a row for each column and row of the left factors.
// A lane takes one column of DEPTH rows of y, so that what it reads of the right
// factors serves several rows, and its reads of x coalesce.

#undef BOUNDS
#define BOUNDS BLOCK, 4
#define DEPTH (sizeof(T) > 8 ? 2 : 4)
#define LEFT_BATCH 4
#define RIGHT_BATCH 2

struct Shape {
  i64 terms, left_only, right_only; // the terms whose other factor is the identity
  i64 left_rows, left_cols, right_rows, right_cols, right_stride;
  i64 across;     // log₂ of the lanes side by side in a block; its other lanes stack down
  i64 strip;      // how many tiles are side by side in a strip, which is taken from top to bottom
  i64 vectors;
};

// RightRow is a row of the right factors, which come in FAR slices or as CSR.
struct RightRow {
  const u32* codes;
  const S* val;
  u32 origin;
  int length, step;

  DEVICE RightRow(const Sliced<S>& even, const Rows<S>& uneven, u32 row) {
    if (even.heads) {
      SliceHead head = even.heads[row / SLICE];
      codes = even.codes + (u64)head.codes * SLICE + row % SLICE, val = even.val + (u64)head.values * SLICE + row % SLICE;
      origin = row + head.base, length = head.width(), step = SLICE;
    } else {
      i64 first = uneven.ptr[row];
      codes = (const u32*)uneven.idx + first, val = uneven.val + first, origin = 0, length = uneven.ptr[row + 1] - first, step = 1;
    }
  }

  // Adds the row's product with row rows[d] of x to sum[d], where that is not negative.
  template <int BATCH> DEVICE void add_to(T (&sum)[DEPTH], const T* x, const int (&rows)[DEPTH], u32 width) const {
#pragma unroll 1
    for (int j = 0; j < length; j += BATCH) {
      u32 code[BATCH];
      S v[BATCH] = {};
      T in[BATCH][DEPTH] = {};
#pragma unroll
      for (int b = 0; b < BATCH; b++) {
        code[b] = ~0u;
        if (j + b < length) code[b] = __ldg(codes + (j + b) * step), v[b] = val[(j + b) * step];
      }
#pragma unroll
      for (int b = 0; b < BATCH; b++)
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
          if (code[b] != ~0u && rows[d] >= 0) in[b][d] = x[(u64)(u32)rows[d] * width + (origin + code[b])];
#pragma unroll
      for (int b = 0; b < BATCH; b++) // factors are finite, so a zero in place of x adds nothing
#pragma unroll
        for (int d = 0; d < DEPTH; d++) sum[d] = add_product(sum[d], v[b], in[b][d]);
    }
  }
};

// Adds the product of count entries of a left factor with a column of x to sum.
DEVICE void add_left(T& sum, const int* idx, const S* val, int count, const T* column, u32 width) {
#pragma unroll 1
  for (; count > 0; count -= LEFT_BATCH, idx += LEFT_BATCH, val += LEFT_BATCH) {
    T in[LEFT_BATCH] = {};
#pragma unroll
    for (int b = 0; b < LEFT_BATCH; b++)
      if (b < count) in[b] = column[(u64)(u32)__ldg(idx + b) * width];
#pragma unroll
    for (int b = 0; b < LEFT_BATCH; b++)
      if (b < count) sum = add_product(sum, val[b], in[b]);
  }
}

KERNEL apply_kron_sum(T* y, Scalar alpha, const T* __restrict__ x, Scalar beta, Rows<S> left, Sliced<S> even, Rows<S> uneven, Shape shape) {
  u32 width = 1 << shape.across, height = (BLOCK >> shape.across) * DEPTH, left_rows = shape.left_rows, cols = shape.right_cols;
  u32 strip = shape.strip, in_strip = strip * ((left_rows + height - 1) / height), strips = ((u32)shape.right_rows + width * strip - 1) / (width * strip);
  FOR_EACH_BLOCK(turn, (i64)in_strip * strips * shape.vectors) {
    u32 which = turn / in_strip, tile = turn - (i64)which * in_strip, vector = which / strips;
    u32 top = tile / strip * height + (threadIdx.x >> shape.across) * DEPTH;
    u32 k = (which % strips * strip + tile % strip) * width + (threadIdx.x & (width - 1));
    if (k >= shape.right_rows || top >= left_rows) continue;
    const T* in = x + vector * shape.left_cols * cols;
    int depth = least(left_rows - top, (u32)DEPTH);
    T sum[DEPTH] = {};
#pragma unroll 1
    for (int t = 0; t < shape.terms; t++) {
      int rows[DEPTH], start[DEPTH + 1], rounds = 0;
      if (t == shape.right_only) {
#pragma unroll
        for (int d = 0; d < DEPTH; d++) rows[d] = top + least(d, depth - 1) & 0x7fffffff;
        RightRow(even, uneven, t * shape.right_stride + k).add_to<RIGHT_BATCH>(sum, in, rows, cols);
        continue;
      }
      i64 first = left.ptr.read(start, t * left_rows + top, depth);
      const int* idx = left.idx + first;
      const S* val = left.val + first;
      if (t == shape.left_only) {
#pragma unroll
        for (int d = 0; d < DEPTH; d++) add_left(sum[d], idx + start[d], val + start[d], start[d + 1] - start[d], in + k, cols);
        continue;
      }
#pragma unroll
      for (int d = 0; d < DEPTH; d++) rounds = most(rounds, start[d + 1] - start[d]);
      RightRow right(even, uneven, t * shape.right_stride + k);
#pragma unroll 1
      for (int p = 0; p < rounds && right.length; p++) {
        T part[DEPTH] = {};
#pragma unroll
        for (int d = 0; d < DEPTH; d++) rows[d] = start[d] + p < start[d + 1] ? __ldg(idx + start[d] + p) : -1;
        right.add_to<1>(part, in, rows, cols);
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
          if (rows[d] >= 0) sum[d] = add_product(sum[d], val[start[d] + p], part[d]);
      }
    }
    T* out = y + ((u64)vector * left_rows + top) * shape.right_rows + k;
#pragma unroll
    for (int d = 0; d < DEPTH; d++)
      if (d < depth) out[d * shape.right_rows] = scale_add(alpha, sum[d], beta, out + d * shape.right_rows);
  }
}

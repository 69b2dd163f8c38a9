// y = alpha·(Σ left_t ⊗ right_t)·x + beta·y, without forming the sum. x and y
// are seen as matrices with a row for each column and row of the left factors.
// A lane takes DEPTH rows of y and WIDTH columns, so that each entry of a factor
// serves several sums. Adjacent lanes take adjacent columns.

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 2 : 3)
#define DEPTH 4
#define WIDTH 2
#define LEFT_BATCH 4

struct Shape {
  i64 terms, left_only, right_only; // the terms whose other factor is the identity
  i64 left_rows, left_cols, right_rows, right_cols, right_stride;
  i64 across;                         // log₂ of the lanes side by side in a block; its other lanes stack down
  i64 strip, in_strip, strips, tiles; // tiles are taken down a strip of this many side by side
};

// RightRows is a lane's rows of the right factors, which come in FAR slices or as CSR.
struct RightRows {
  const u32* codes[WIDTH];
  const S* val[WIDTH];
  u32 origin[WIDTH], step, last_column;
  int length[WIDTH], longest = 0;

  DEVICE RightRows(const Sliced<S>& even, const Rows<S>& uneven, u32 top, const u32 (&k)[WIDTH], u32 columns) {
    step = even.heads ? SLICE : 1, last_column = columns - 1;
    UNROLLED(w, WIDTH) {
      u32 row = top + k[w];
      if (even.heads) {
        SliceHead head = even.heads[row / SLICE];
        codes[w] = even.codes + (u64)head.codes * SLICE + row % SLICE, val[w] = even.val + (u64)head.values * SLICE + row % SLICE;
        origin[w] = row + head.base, length[w] = head.width();
      } else {
        i64 first = uneven.ptr[row];
        codes[w] = (const u32*)uneven.idx + first, val[w] = uneven.val + first, origin[w] = 0, length[w] = uneven.ptr[row + 1] - first;
      }
      longest = most(longest, length[w]);
    }
  }

  // Entries is one entry of each row. Those that are absent have a column that is safe to read.
  struct Entries {
    bool present[WIDTH];
    u32 col[WIDTH];
    S val[WIDTH];
  };
  DEVICE Entries operator[](int j) const {
    Entries e = {};
    UNROLLED(w, WIDTH) {
      u32 code = ~0u;
      if (j < length[w]) code = __ldg(codes[w] + j * step), e.val[w] = val[w][j * step];
      e.present[w] = code != ~0u, e.col[w] = least(origin[w] + code, last_column);
    }
    return e;
  }
};

typedef T Sums[DEPTH][WIDTH];

// Source is x as a matrix.
struct Source {
  const T* x;
  u32 pitch;
  DEVICE const T* row(u32 i) const { return settled(x + (u64)i * pitch); }
};

// Adds count entries of a left factor's row, times the identity, BATCH at a time and then fewer.
template <int BATCH> DEVICE void add_left_only(T (&sum)[WIDTH], const int* idx, const S* val, int count, Source in, const u32 (&k)[WIDTH]) {
#pragma unroll 1
  for (; count >= BATCH; count -= BATCH, idx += BATCH, val += BATCH) {
    T v[BATCH][WIDTH];
    UNROLLED(b, BATCH) {
      const T* from = in.row(__ldg(idx + b));
      UNROLLED(w, WIDTH) v[b][w] = from[k[w]];
    }
    UNROLLED(b, BATCH) UNROLLED(w, WIDTH) sum[w] = add_product(sum[w], val[b], v[b][w]);
  }
  if constexpr (BATCH > 1) add_left_only<BATCH / 2>(sum, idx, val, count, in, k);
}

// Adds the identity times the right rows.
DEVICE void add_right_only(Sums& sum, const RightRows& right, Source in, u32 top, u32 last_row) {
  const T* rows[DEPTH];
  UNROLLED(d, DEPTH) rows[d] = in.row(least(top + d, last_row));
  auto next = right[0];
#pragma unroll 1
  for (int j = 0; j < right.longest;) {
    auto e = next;
    Sums v;
    UNROLLED(d, DEPTH) UNROLLED(w, WIDTH) v[d][w] = rows[d][e.col[w]];
    next = right[++j];
    UNROLLED(d, DEPTH) UNROLLED(w, WIDTH) if (e.present[w]) sum[d][w] = add_product(sum[d][w], e.val[w], v[d][w]);
  }
}

// LeftRows is a lane's rows of a left factor.
struct LeftRows {
  const int* idx;
  const S* val;
  u32 start[DEPTH + 1] = {};

  DEVICE LeftRows(const Rows<S>& left, u32 top, u32 count) {
    i64 first = left.ptr[top];
    idx = left.idx + first, val = left.val + first;
    UNROLLED(d, DEPTH) start[d + 1] = left.ptr[top + least(d + 1u, count)] - first;
  }
  DEVICE u32 length(int d) const { return start[d + 1] - start[d]; }
};

// Adds the left rows times one entry of each right row.
DEVICE void add_crossing(Sums& sum, const LeftRows& left, RightRows::Entries e, Source in) {
  u32 longest = 0;
  UNROLLED(d, DEPTH) longest = most(longest, left.length(d));
#pragma unroll 1
  for (u32 p = 0; p < longest; p++) {
    Sums v = {};
    UNROLLED(d, DEPTH) {
      if (p >= left.length(d)) continue;
      const T* from = in.row(__ldg(left.idx + (left.start[d] + p)));
      UNROLLED(w, WIDTH) v[d][w] = from[e.col[w]];
    }
    UNROLLED(d, DEPTH) {
      if (p >= left.length(d)) continue;
      S a = left.val[left.start[d] + p];
      UNROLLED(w, WIDTH) if (e.present[w]) sum[d][w] = add_product(sum[d][w], a, times(e.val[w], v[d][w]));
    }
  }
}

// apply_tiles calls write(i, value) for each value of the sum times x.
template <class F>
DEVICE void apply_tiles(const T* x, const Rows<S>& left, const Sliced<S>& even, const Rows<S>& uneven, const Shape& shape, F write) {
  u32 lanes = 1 << shape.across, left_rows = shape.left_rows, right_rows = shape.right_rows, pitch = shape.right_cols, strip = shape.strip;
  FOR_EACH_BLOCK(turn, shape.tiles) {
    u32 which = (u32)turn / (u32)shape.in_strip, tile = (u32)turn % (u32)shape.in_strip, vector = which / (u32)shape.strips;
    u32 top = (tile / strip * (BLOCK >> shape.across) + (threadIdx.x >> shape.across)) * DEPTH;
    u32 first = (which % (u32)shape.strips * strip + tile % strip) * lanes * WIDTH + (threadIdx.x & (lanes - 1)), k[WIDTH];
    if (first >= right_rows || top >= left_rows) continue;
    // Rows and columns past the end are computed from the last, and not stored.
    UNROLLED(w, WIDTH) k[w] = least(first + w * lanes, right_rows - 1);
    Source in = {settled(x + vector * shape.left_cols * pitch), pitch};
    auto left_of = [&](u32 t) { return LeftRows(left, t * left_rows + top, left_rows - top); };
    auto right_of = [&](u32 t) { return RightRows(even, uneven, t * shape.right_stride, k, pitch); };
    Sums sum = {};
    if (shape.right_only >= 0) add_right_only(sum, right_of(shape.right_only), in, top, left_rows - 1);
    if (shape.left_only >= 0) {
      LeftRows l = left_of(shape.left_only);
      UNROLLED(d, DEPTH) add_left_only<LEFT_BATCH>(sum[d], l.idx + l.start[d], l.val + l.start[d], l.length(d), in, k);
    }
#pragma unroll 1
    for (int t = 0; t < (int)shape.terms; t++) {
      if (t == (int)shape.left_only || t == (int)shape.right_only) continue;
      LeftRows l = left_of(t);
      RightRows r = right_of(t);
#pragma unroll 1
      for (int j = 0; j < r.longest; j++) add_crossing(sum, l, r[j], in);
    }
    UNROLLED(d, DEPTH) {
      u64 row = ((u64)vector * left_rows + top + d) * right_rows;
      UNROLLED(w, WIDTH) if (top + d < left_rows && first + w * lanes < right_rows) write(row + k[w], sum[d][w]);
    }
  }
}

KERNEL apply_kron_sum(T* y, Scalar alpha, const T* x, Scalar beta, Rows<S> left, Sliced<S> even, Rows<S> uneven, Shape shape) {
  auto write = [&](u64 at, T sum) { store_once(y + at, scale_add(alpha, sum, beta, y + at)); };
  favour_narrow([&] { apply_tiles(x, left, even, uneven, shape, write); }, left.ptr);
}

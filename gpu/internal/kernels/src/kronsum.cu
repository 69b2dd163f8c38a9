// Assembles Σ left_t ⊗ right_t + extra straight into sorted CSR, a thread for
// each row, with no term formed.

struct KronSum {
  Rows<T> left;  // entry (i, j) of term t is at column (j << shift) + t
  Rows<T> right; // row k of term t is row t·right_rows + k
  Rows<T> extra; // has the rows of the result
  i64 shift, right_rows;
  Window window;
  double tol;
};

#define CURSORS 3
#define NONE 0x7fffffff

// Calls visit(column, value) along row k of the sum of left's entries p to end,
// which share a position, each times its right factor.
template <class F> DEVICE void for_each_in_block(const KronSum& s, i64 p, i64 end, u32 k, F visit) {
  auto row_for = [&](i64 p) { return (u32)(s.left.idx[p] & ((1 << s.shift) - 1)) * (u32)s.right_rows + k; };
  const int* idx = s.right.idx;
  // The first few terms have cursors in registers. Any others search.
  i64 q[CURSORS];
  int left[CURSORS], col[CURSORS];
  T weight[CURSORS];
#pragma unroll
  for (int c = 0; c < CURSORS; c++) {
    left[c] = 0;
    if (p + c < end) {
      u32 row = row_for(p + c);
      q[c] = s.right.ptr[row], left[c] = s.right.ptr[row + 1] - q[c], weight[c] = s.left.val[p + c];
    }
    col[c] = left[c] ? idx[q[c]] : NONE;
  }
  for (int from = 0;;) {
    int next = NONE;
#pragma unroll
    for (int c = 0; c < CURSORS; c++) next = least(next, col[c]);
    T sum = T();
    for (i64 other = p + CURSORS; other < end; other++) {
      u32 row = row_for(other);
      i64 last = s.right.ptr[row + 1], at = s.right.find(s.right.ptr[row], last, from);
      if (at == last || idx[at] > next) continue;
      if (idx[at] < next) next = idx[at], sum = T();
      sum = sum + s.left.val[other] * s.right.val[at];
    }
    if (next == NONE) return;
#pragma unroll
    for (int c = 0; c < CURSORS; c++) {
      if (col[c] != next) continue;
      sum = sum + weight[c] * s.right.val[q[c]++];
      col[c] = --left[c] ? idx[q[c]] : NONE;
    }
    visit(next, sum);
    from = next + 1;
  }
}

// Calls visit(column, value) along a row of the result. PLAIN says that no
// entry is dropped and none is extra.
template <bool PLAIN, class F> DEVICE void for_each_in_row(const KronSum& s, i64 result_row, F visit) {
  i64 row = s.window.r0 + result_row, i = (u64)row / (u64)s.right_rows;
  u32 k = row - i * s.right_rows;
  i64 lo = s.window.first_column(row), hi = s.window.end_column(row);
  i64 e = PLAIN ? 0 : s.extra.ptr[result_row], extra_end = PLAIN ? 0 : s.extra.ptr[result_row + 1];
  auto keep = [&](int j, T v) {
    if (PLAIN || s.tol < 0 || exceeds(v, s.tol)) visit(j, v);
  };
  for (i64 p = s.left.ptr[i], end = s.left.ptr[i + 1], next; p < end; p = next) {
    int block = s.left.idx[p] >> s.shift;
    for (next = p + 1; next < end && s.left.idx[next] >> s.shift == block;) next++;
    for_each_in_block(s, p, next, k, [&](int l, T v) {
      i64 col = block * s.right.cols + l;
      if (!PLAIN && (col < lo || col >= hi)) return;
      int j = PLAIN ? col : col - s.window.c0;
      for (; e < extra_end && s.extra.col(e) <= j; e++) {
        if (s.extra.col(e) == j) v = v + s.extra.val[e];
        else keep(s.extra.col(e), s.extra.val[e]);
      }
      keep(j, v);
    });
  }
  for (; e < extra_end; e++) keep(s.extra.col(e), s.extra.val[e]);
}

template <bool PLAIN> DEVICE void count_rows(Offsets counts, i64 rows, const KronSum& s) {
  FOR_EACH(row, rows) {
    int count = 0;
    for_each_in_row<PLAIN>(s, row, [&](int, T) { count++; });
    counts.set(row, count);
  }
}

#define STAGE_BYTES (176 * WAVE)

struct alignas(16) Stage {
  char bytes[STAGE_BYTES];
};

// A wave's rows pass through shared memory, as far as they fit, so that its stores coalesce.
template <bool PLAIN> DEVICE void write_rows(const Rows<T>& c, const KronSum& s) {
  __shared__ Stage stages[WAVES];
  char* stage = stages[wave_id()].bytes;
  FOR_EACH_GROUP(row, c.rows, 0) {
    i64 top = row - lane_id(), first = c.ptr[top], size = c.ptr[least(top + WAVE, c.rows)] - first;
    bool stage_idx = size * 4 <= STAGE_BYTES, stage_val = size * (4 + sizeof(T)) <= STAGE_BYTES;
    T* val = stage_val ? (T*)stage : c.val + first;
    int* idx = stage_idx ? (int*)(stage + (stage_val ? size * sizeof(T) : 0)) : c.idx + first;
    if (row < c.rows) {
      int* next_idx = idx + (c.ptr[row] - first);
      T* next_val = val + (c.ptr[row] - first);
      for_each_in_row<PLAIN>(s, row, [&](int j, T v) { *next_idx++ = j, *next_val++ = v; });
    }
    wave_sync();
    for (int e = lane_id(); stage_idx && e < size; e += WAVE) {
      c.idx[first + e] = idx[e];
      if (stage_val) c.val[first + e] = val[e];
    }
    wave_sync();
  }
}

KERNEL count_kron_sum(Offsets counts, i64 rows, KronSum s) { count_rows<false>(counts, rows, s); }
KERNEL write_kron_sum(Rows<T> c, KronSum s) { write_rows<false>(c, s); }
KERNEL count_kron_sum_plain(Offsets counts, i64 rows, KronSum s) { count_rows<true>(counts, rows, s); }
KERNEL write_kron_sum_plain(Rows<T> c, KronSum s) { write_rows<true>(c, s); }

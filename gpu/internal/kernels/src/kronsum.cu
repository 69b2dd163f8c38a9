// Assembles Σ left_t ⊗ right_t + extra straight into sorted CSR, a thread for
// each row, with no term formed.

struct KronSum {
  Rows<T> left;  // entry (i, j) of term t is at column (j << shift) + t
  Rows<T> right; // row k of term t is row t·right_rows + k
  Rows<T> extra; // has the rows of the result
  i64 shift, right_rows;
  i64 left_only; // the term whose right factor is the identity, or -1
  Window window;
  double tol;
};

#define CURSORS 3

DEVICE int term_of(const KronSum& s, i64 p) { return s.left.idx[p] & ((1 << s.shift) - 1); }
DEVICE u32 right_row(const KronSum& s, i64 p, u32 k) { return term_of(s, p) * (u32)s.right_rows + k; }

// Calls visit(valid, column, value) along row k of the sum of left's entries p
// to end, which share a position, each times its right factor.
template <class Out, class F> DEVICE void for_each_in_block(const KronSum& s, i64 p, i64 end, u32 k, Out& out, F visit) {
  const int* idx = s.right.idx;
  if (!out.any(end - p > 1)) {
    T weight = p < end ? s.left.val[p] : T();
    if (!out.any(p < end && term_of(s, p) != (int)s.left_only)) return visit(p < end, k, weight);
    u32 row = p < end ? right_row(s, p, k) : 0;
    i64 q = s.right.ptr[row];
    for (int left = p < end ? s.right.ptr[row + 1] - q : 0; out.any(left > 0); left--, q++)
      visit(left > 0, left > 0 ? idx[q] : 0, left > 0 ? weight * s.right.val[q] : T());
    return;
  }
  // The first few terms have cursors. Any others search.
  Cursors<CURSORS, i64, T> cursors;
  UNROLLED(c, CURSORS) {
    u32 row = p + c < end ? right_row(s, p + c, k) : 0;
    cursors.open(c, s.right, s.right.ptr[row], s.right.ptr[row + (p + c < end)], p + c < end ? s.left.val[p + c] : T());
  }
  for (int from = 0;;) {
    int next = cursors.lowest();
    T sum = T();
    for (i64 other = p + CURSORS; other < end; other++) {
      u32 row = right_row(s, other, k);
      i64 last = s.right.ptr[row + 1], at = s.right.find(s.right.ptr[row], last, from);
      if (at == last || idx[at] > next) continue;
      if (idx[at] < next) next = idx[at], sum = T();
      sum = sum + s.left.val[other] * s.right.val[at];
    }
    bool valid = next != NO_COLUMN;
    if (!out.any(valid)) return;
    if (valid) cursors.pass(s.right, next, sum), from = next + 1;
    visit(valid, next, sum);
  }
}

// Puts a row of the result, if it is one of its rows. PLAIN says that no entry
// is dropped and none is extra.
template <bool PLAIN, class Out> DEVICE void make_row(const KronSum& s, i64 result_row, i64 rows, Out& out) {
  bool is_row = result_row < rows;
  i64 row = s.window.r0 + result_row, i = (u64)row / (u64)s.right_rows;
  u32 k = row - i * s.right_rows;
  i64 lo = s.window.first_column(row), hi = s.window.end_column(row), p = 0, end = 0, e = 0, extra_end = 0;
  if (is_row) p = s.left.ptr[i], end = s.left.ptr[i + 1];
  if (is_row && !PLAIN) e = s.extra.ptr[result_row], extra_end = s.extra.ptr[result_row + 1];
  auto keep = [&](bool valid, int j, T v) { out.put(valid && (PLAIN || s.tol < 0 || exceeds(v, s.tol)), j, v); };
  auto keep_extra_before = [&](int j) {
    for (bool due; !PLAIN && out.any(due = e < extra_end && s.extra.col(e) < j); e += due)
      keep(due, due ? s.extra.col(e) : 0, due ? s.extra.val[e] : T());
  };
  for (i64 next = p; out.any(p < end); p = next) {
    int block = p < end ? s.left.idx[next++] >> s.shift : 0;
    while (next < end && s.left.idx[next] >> s.shift == block) next++;
    for_each_in_block(s, p, next, k, out, [&](bool valid, int l, T v) {
      i64 col = block * s.right.cols + l;
      valid &= PLAIN || (col >= lo && col < hi);
      int j = PLAIN ? col : col - s.window.c0;
      keep_extra_before(valid ? j : 0);
      if (!PLAIN && valid && e < extra_end && s.extra.col(e) == j) v = v + s.extra.val[e++];
      keep(valid, j, v);
    });
  }
  keep_extra_before(NO_COLUMN);
}

template <bool PLAIN> DEVICE void count_rows(Offsets counts, i64 rows, KronSum& s) {
  favour_narrow([&] {
    FOR_EACH(row, rows) {
      RowCounter out;
      make_row<PLAIN>(s, row, rows, out);
      counts.set(row, out.count);
    }
  }, s.left.ptr, s.right.ptr);
}

template <bool PLAIN> DEVICE void write_rows(const Rows<T>& c, KronSum& s) {
  favour_narrow([&] {
    FOR_EACH_GROUP(row, c.rows, 0) {
      RowWriter<T> out(c, row);
      make_row<PLAIN>(s, row, c.rows, out);
      out.finish();
    }
  }, s.left.ptr, s.right.ptr);
}

KERNEL count_kron_sum(Offsets counts, i64 rows, KronSum s) { count_rows<false>(counts, rows, s); }
KERNEL write_kron_sum(Rows<T> c, KronSum s) { write_rows<false>(c, s); }
KERNEL count_kron_sum_plain(Offsets counts, i64 rows, KronSum s) { count_rows<true>(counts, rows, s); }
KERNEL write_kron_sum_plain(Rows<T> c, KronSum s) { write_rows<true>(c, s); }

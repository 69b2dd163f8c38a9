// c = a·b where no row of a has more than CURSORS entries, and their offsets have 32 bits.
// A lane merges the rows of b that one row of a names, adding in the order of a's row.

#define CURSORS 8

template <class Out> DEVICE void merge_row(const Rows<T>& a, const Rows<T>& b, i64 row, Out& out) {
  const int *a_ptr = (const int*)a.ptr.word, *b_ptr = (const int*)b.ptr.word;
  int first = a_ptr[least(row, a.rows)], length = a_ptr[least(row + 1, a.rows)] - first;
  Cursors<CURSORS, u32, T> cursors;
  UNROLLED(c, CURSORS) {
    const int* run = b_ptr + (c < length ? a.idx[first + c] : 0);
    cursors.open(c, b, run[0], run[c < length], c < length ? a.val[first + c] : T());
  }
  for (int j; out.any((j = cursors.lowest()) != NO_COLUMN);) {
    T sum = T();
    if (j != NO_COLUMN) cursors.pass(b, j, sum);
    out.put(j != NO_COLUMN, j, sum);
  }
}

KERNEL count_merged(Offsets counts, Rows<T> a, Rows<T> b) {
  FOR_EACH(row, a.rows) {
    RowCounter out;
    merge_row(a, b, row, out);
    counts.set(row, out.count);
  }
}

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 2 : 3)

KERNEL write_merged(Rows<T> c, Rows<T> a, Rows<T> b) {
  FOR_EACH_GROUP(row, a.rows, 0) {
    RowWriter<T> out(c, row);
    merge_row(a, b, row, out);
    out.finish();
  }
}

// c = a·b where every row of a is short and every offset has 32 bits. A lane merges
// the rows of b that one row of a names, and adds their terms in the order of a's row.

template <int N, class Out> DEVICE void merge_row(const Rows<T>& a, const Rows<T>& b, i64 row, Out& out) {
  const int *a_ptr = (const int*)a.ptr.word, *b_ptr = (const int*)b.ptr.word;
  int first = a_ptr[least(row, a.rows)], length = a_ptr[least(row + 1, a.rows)] - first;
  Cursors<N, u32, T> cursors;
  UNROLLED(c, N) {
    const int* run = b_ptr + (c < length ? a.idx[first + c] : 0);
    cursors.open(c, b, run[0], run[c < length], c < length ? a.val[first + c] : T());
  }
  for (int j; out.any((j = cursors.lowest()) != NO_COLUMN);) {
    T sum = T();
    if (j != NO_COLUMN) cursors.pass(b, j, sum);
    out.put(j != NO_COLUMN, j, sum);
  }
}

template <int N> DEVICE void count_rows(Offsets counts, const Rows<T>& a, const Rows<T>& b) {
  FOR_EACH(row, a.rows) {
    RowCounter out;
    merge_row<N>(a, b, row, out);
    counts.set(row, out.count);
  }
}

template <int N> DEVICE void write_rows(const Rows<T>& c, const Rows<T>& a, const Rows<T>& b) {
  FOR_EACH_GROUP(row, a.rows, 0) {
    RowWriter<T> out(c, row);
    merge_row<N>(a, b, row, out);
    out.finish();
  }
}

KERNEL count_merged_8(Offsets counts, Rows<T> a, Rows<T> b) { count_rows<8>(counts, a, b); }
KERNEL write_merged_8(Rows<T> c, Rows<T> a, Rows<T> b) { write_rows<8>(c, a, b); }
KERNEL count_merged_16(Offsets counts, Rows<T> a, Rows<T> b) { count_rows<16>(counts, a, b); }
KERNEL write_merged_16(Rows<T> c, Rows<T> a, Rows<T> b) { write_rows<16>(c, a, b); }

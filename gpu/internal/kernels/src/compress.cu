// Dropping and merging entries.

KERNEL mark_large(Marks marks, const T* val, i64 n, double tol) {
  mark_each(marks, n, [&](i64 e) { return exceeds(val[e], tol); });
}

// out gets the marked entries of m. With sum set, each also takes the sum of the
// unmarked ones after it, in order.
KERNEL keep_marked(Rows<T> out, Rows<T> m, Marks marks, i64 sum) {
  FOR_EACH(e, m.len) {
    if (!marks.has(e)) continue;
    T v = m.val[e];
    i64 end = sum ? marks.next(e + 1, m.len) : 0;
#pragma unroll 8
    for (i64 next = e + 1; next < end; next++) v = v + m.val[next];
    i64 at = marks.before(e);
    out.idx[at] = m.col(e);
    out.val[at] = v;
  }
}

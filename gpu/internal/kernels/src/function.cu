// A user's function over each layout. Before this file the host generates
// formula::evaluate and the type Argument, which is or points to the parameters.

DEVICE T apply(i64 i, i64 j, T v, const Argument& p) { return formula::evaluate(i, j, formula::load(v), parameters(p)); }

// map_cells takes row-major values, a vector being one column, or a diagonal.
// Multiplying by inverse, ⌊(2⁶⁴−1)/width⌋, saves a division that is slower than memory.
KERNEL map_cells(T* y, const T* x, i64 n, i64 width, u64 inverse, i64 diagonal, Argument p) {
  map_each(y, n, [&](i64 e) {
    i64 i = __umul64hi(e, inverse);
    if (e - i * width >= width) i++;
    return apply(i, diagonal ? i : e - i * width, x[e], p);
  });
}

// The compiler drops the load of an index that the function does not use.
KERNEL map_triplets(T* y, const T* x, i64 n, const int* row, const int* col, Argument p) {
  map_each(y, n, [&](i64 e) { return apply(row[e], col[e], x[e], p); });
}

KERNEL map_rows(T* y, Rows<T> m, i64 transposed, Argument p) {
  for_each_entry(m, [&](int row, i64 e, bool valid) {
    if (valid) y[e] = apply(transposed ? m.idx[e] : row, transposed ? row : m.idx[e], m.val[e], p);
  });
}

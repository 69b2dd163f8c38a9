// Operations that leave a pattern as it is.

KERNEL set_values(T* y, i64 n, Scalar c) {
  map_each(y, n, [&](i64) { return Number<T>::of(c.re, c.im); });
}

struct Scalars {
  Scalar s[64];
};

KERNEL set_each(T* y, i64 first, i64 n, Scalars values) {
#pragma unroll
  for (int i = 0; i < 64; i++)
    if (i == thread_index() && i < n) y[first + i] = Number<T>::of(values.s[i].re, values.s[i].im);
}

KERNEL axpby(T* y, Scalar alpha, const T* x, Scalar beta, i64 n) {
  map_each(y, n, [&](i64 i) { return scale_add(alpha, x[i], beta, y + i); });
}

KERNEL zip(T* y, const T* a, const T* b, i64 n, i64 multiply) {
  map_each(y, n, [&](i64 i) { return multiply ? a[i] * b[i] : a[i] + b[i]; });
}

KERNEL scale_rows(T* y, const T* d, Rows<T> m) {
  for_each_entry(m, [&](int row, i64 e, bool valid) {
    if (valid) y[e] = d[row] * m.val[e];
  });
}

KERNEL scale_cols(T* y, Rows<T> m, const T* d) {
  map_each(y, m.len, [&](i64 e) { return m.val[e] * d[m.col(e)]; });
}

KERNEL scatter(T* dense, Rows<T> m, i64 add) {
  for_each_entry(m, [&](int row, i64 e, bool valid) {
    if (!valid) return;
    T* cell = dense + row * m.cols + m.idx[e];
    *cell = add ? *cell + m.val[e] : m.val[e];
  });
}

#define SIDE 32
KERNEL transpose_dense(T* out, const T* in, i64 rows, i64 cols) {
  __shared__ T tile[SIDE][SIDE + 1];
  i64 across = (cols + SIDE - 1) / SIDE;
  int x = threadIdx.x % SIDE;
  FOR_EACH_BLOCK(t, (rows + SIDE - 1) / SIDE * across) {
    i64 top = t / across * SIDE, left = t % across * SIDE;
    for (int y = threadIdx.x / SIDE; y < SIDE; y += BLOCK / SIDE)
      if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    for (int y = threadIdx.x / SIDE; y < SIDE; y += BLOCK / SIDE)
      if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
    __syncthreads();
  }
}

// The values of c = a·b, whose pattern is known. A group of lanes owns a run of
// c's entries and adds the terms in the order of a's row, as the host does.

#define LANE_SUMS (sizeof(T) > 8 ? 8 : 12) // how many sums a group holds for each lane

#define FEWEST 32 // columns that search takes

// search returns the place of j among n sorted columns. The whole wave has the same n,
// so that it skips the same steps.
DEVICE int search(const int* cols, int n, int j) {
  int span = 1 << (31 - __clz(n)), bytes = cols[n - span] <= j ? 4 * (n - span) : 0;
  auto halve = [&](int step) {
    if (((const int*)((const char*)cols + bytes))[step] <= j) bytes += 4 * step;
  };
  if (span > 64) {
    if (WAVE > 32 && span > 256) halve(256);
    if (span > 128) halve(128);
    halve(64);
  }
  if (span > 32) halve(32);
  halve(16), halve(8), halve(4), halve(2), halve(1);
  return bytes / 4u;
}

DEVICE void sum_run(const Rows<T>& c, const Rows<T>& a, const Rows<T>& b, i64 row, i64 first, int n, bool whole_row, int width) {
  __shared__ int shared_cols[BLOCK * (LANE_SUMS + 1)]; // the groups then start in different banks
  __shared__ T shared_sums[BLOCK * LANE_SUMS];
  int member = threadIdx.x & (width - 1), *cols = shared_cols + (threadIdx.x - member) * (LANE_SUMS + 1), padded = group_max(most(n, FEWEST));
  T* sums = shared_sums + (threadIdx.x - member) * LANE_SUMS;
  for (int i = member; i < padded; i += width) cols[i] = i < n ? c.idx[first + i] : NO_COLUMN, sums[i] = T();
  wave_sync();
  i64 lo = whole_row || !n ? 0 : cols[0], hi = whole_row || !n ? b.cols : cols[n - 1] + 1;
  for_each_term(a, n ? a.ptr[row] : 0, n ? a.ptr[row + 1] : 0, b, lo, hi, width, [&](i64 p) { return a.val[p]; }, [&](T factor, i64 q, int count) {
    const int* idx = settled(b.idx + q);
    const T* val = settled(b.val + q);
#pragma unroll 1
    for (int i = member; i < count; i += width) {
      T term = factor * val[i], &sum = sums[search(cols, padded, __ldg(idx + i))];
      sum = sum + term;
    }
    wave_sync();
  });
  for (int i = member; i < n; i += width) c.val[first + i] = sums[i];
  wave_sync();
}

// Rows too long for a group go to long_rows, in pieces that a wave can hold.
KERNEL short_row_values(Rows<T> c, Rows<T> a, Rows<T> b, i64 shift, Tasks long_rows) {
  int width = 1 << shift, piece = WAVE * LANE_SUMS;
  FOR_EACH_GROUP(row, c.rows, shift) {
    i64 first = row < c.rows ? c.ptr[row] : 0, n = row < c.rows ? c.ptr[row + 1] - first : 0;
    bool fits = n <= width * LANE_SUMS;
    if (!fits && threadIdx.x % width == 0) long_rows.add(row, (n + piece - 1) / piece);
    sum_run(c, a, b, row, first, fits ? n : 0, true, width);
  }
}

KERNEL long_row_values(Rows<T> c, Rows<T> a, Rows<T> b, Tasks long_rows) {
  i64 piece = WAVE * LANE_SUMS;
  FOR_EACH_WAVE(t, (i64)*long_rows.count) {
    Task task = long_rows.list[t];
    i64 first = c.ptr[task.row] + task.piece * piece;
    sum_run(c, a, b, task.row, first, least(piece, c.ptr[task.row + 1] - first), false, WAVE);
  }
}

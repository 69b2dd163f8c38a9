// Joins, slices and other moves that leave values as they are.

// Block is a CSR matrix with its first column in a join.
struct Block {
  Rows<T> m;
  i64 left;
};

// Copies a block that has its rows to itself to c, from entry base on. The
// empty rows between the offsets written before and the block get base too.
KERNEL place_block(Rows<T> c, i64 written, i64 top, i64 base, Block b) {
  FOR_EACH(i, top + b.m.rows + 1 - written) c.ptr.set(written + i, base + (written + i > top ? b.m.ptr[written + i - top] : 0));
  map_each(c.idx + base, b.m.len, [&](i64 e) { return b.m.idx[e] + (int)b.left; });
  map_each(c.val + base, b.m.len, [&](i64 e) { return b.m.val[e]; });
}

// For blocks side by side, writes c's offsets and those of the band, in which
// each row of each block is a row of its own.
KERNEL band_offsets(Rows<T> c, i64 top, i64 base, Pattern band, const Block* blocks, i64 count) {
  i64 rows = band.rows / count;
  FOR_EACH(i, rows + 1) {
    i64 at = 0;
    for (int b = 0; b < count; b++) at += blocks[b].m.ptr[i];
    c.ptr.set(top + i, base + at);
    band.ptr.set(i * count, at);
    for (int b = 1; b < count && i < rows; b++) {
      at += blocks[b - 1].m.ptr[i + 1] - blocks[b - 1].m.ptr[i];
      band.ptr.set(i * count + b, at);
    }
  }
}

KERNEL place_band(Rows<T> c, i64 base, Pattern band, const Block* blocks, i64 count) {
  for_each_entry(band, [&](i64 piece, i64 e, bool valid) {
    if (!valid) return;
    i64 row = (u64)piece / (u64)count;
    const Block& b = blocks[piece - row * count];
    i64 from = b.m.ptr[row] + e - band.ptr[piece];
    int j = b.m.idx[from] + (int)b.left;
    T v = b.m.val[from];
    c.idx[base + e] = j, c.val[base + e] = v;
  });
}

// Finds the run of m's entries that each row of the result takes: from the
// listed rows, or with no list from those of the window.
KERNEL find_runs(Offsets firsts, Offsets counts, i64 n, Pattern m, const int* rows, Window w) {
  FOR_EACH(i, n) {
    i64 row = rows ? rows[i] : w.r0 + i, lo = w.first_column(row), hi = w.end_column(row);
    i64 first = m.ptr[row], end = m.ptr[row + 1];
    if (lo > 0) first = m.find(first, end, lo);
    if (hi < m.cols) end = m.find(first, end, hi);
    firsts.set(i, first), counts.set(i, end - first);
  }
}

// Finds the run of sorted keys that equals each of the n wanted ones.
KERNEL search_runs(Offsets firsts, Offsets counts, i64 n, const int* wanted, const int* keys, i64 len) {
  FOR_EACH(i, n) {
    i64 first = first_where((i64)0, len, [&](i64 e) { return keys[e] >= wanted[i]; });
    firsts.set(i, first), counts.set(i, first_where(first, len, [&](i64 e) { return keys[e] > wanted[i]; }) - first);
  }
}

KERNEL copy_runs(Rows<T> c, Rows<T> m, Offsets firsts, i64 left) {
  for_each_entry(c, [&](int row, i64 e, bool valid) {
    if (!valid) return;
    i64 from = firsts[row] + e - c.ptr[row];
    int j = m.idx[from] - (int)left;
    T v = m.val[from];
    c.idx[e] = j, c.val[e] = v;
  });
}

// places[j] is one more than the position of j in the list. A repeat sets *repeats.
KERNEL find_places(int* places, u64* repeats, const int* list, i64 n) {
  FOR_EACH(q, n) if (atomicMax(places + list[q], (int)q + 1)) *repeats = 1;
}

KERNEL mark_placed(Marks marks, const int* places, i64 n) {
  mark_each(marks, n, [&](i64 e) { return places[e] > 0; });
}

KERNEL pick_cells(Rows<T> c, Rows<T> m, const int* rows, const int* cols) {
  map_each(c.val, c.len, [&](i64 e) { return m.val[rows[e / c.cols] * m.cols + cols[e % c.cols]]; });
}

KERNEL crop_dense(Rows<T> c, Rows<T> m, Window w) {
  map_each(c.val, c.len, [&](i64 e) {
    i64 i = w.r0 + e / c.cols, j = w.c0 + e % c.cols;
    return j >= w.first_column(i) && j < w.end_column(i) ? m.val[i * m.cols + j] : T();
  });
}

KERNEL paste(Rows<T> y, Rows<T> m, i64 top, i64 left) {
  FOR_EACH(e, m.len) y.val[(top + e / m.cols) * y.cols + left + e % m.cols] = m.val[e];
}

struct Run {
  i64 first, end, column;
};

KERNEL take_diagonal(T* out, Rows<T> m, i64 top, i64 left, i64 n) {
  auto look_up = [&](Run r) {
    if (!m.idx) return r.first < r.end ? m.val[r.first + r.column] : T(); // dense, or with no entries
    i64 e = m.find(r.first, r.end, r.column);
    return e < r.end && m.idx[e] == r.column ? m.val[e] : T();
  };
  favour_narrow([&] { map_each(out, n, [&](i64 s) { return Run{m.ptr[top + s], m.ptr[top + s + 1], left + s}; }, look_up); }, m.ptr);
}

// Value e is the sum of those that row e of sources names, counted through a and then b.
KERNEL gather(T* out, Pattern sources, const T* a, i64 a_len, const T* b) {
  map_each(out, sources.rows, [&](i64 e) {
    auto value = [&](i64 s) { return sources.idx[s] < a_len ? a[sources.idx[s]] : b[sources.idx[s] - a_len]; };
    i64 s = sources.ptr[e], end = sources.ptr[e + 1];
    T sum = value(s);
    while (++s < end) sum = sum + value(s);
    return sum;
  });
}

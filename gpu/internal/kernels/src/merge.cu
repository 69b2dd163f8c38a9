// Sums and elementwise products of sparse matrices, spread over entries however skewed the rows are.
// Each entry of b is looked up in a's row once; the rest is streaming.

// Lookup says where each entry of b stands among a's, and marks some of them.
struct Lookup {
  Offsets place;
  Marks marks;
  // in_sum is the position in a + b, when the marks are the entries that a lacks.
  DEVICE i64 in_sum(i64 e) const { return place[e] + marks.before(e); }
};

// Marks the entries of b that a has, or those that it lacks.
KERNEL look_up(Lookup lookup, Pattern a, Pattern b, i64 mark_shared) {
  auto visit = [&](int row, i64 e, bool valid) {
    bool shared = false;
    if (valid) {
      int j = __ldg(b.idx + e);
      i64 end = a.ptr[row + 1], place = a.find(a.ptr[row], end, j);
      shared = place < end && a.idx[place] == j;
      lookup.place.set(e, place);
    }
    lookup.marks.record(e, valid && shared == (bool)mark_shared);
  };
  favour_narrow([&] { for_each_entry(b, visit); }, a.ptr, b.ptr, lookup.place, lookup.marks.counts);
}

// c gets the products of the marked entries of b with their twins in a.
KERNEL write_products(Rows<T> c, Rows<T> a, Rows<T> b, Lookup lookup) {
  FOR_EACH(e, b.len) {
    if (!lookup.marks.has(e)) continue;
    i64 at = lookup.marks.before(e);
    T product = a.val[lookup.place[e]] * b.val[e];
    c.idx[at] = b.idx[e], c.val[at] = product;
  }
}

KERNEL times_dense(T* y, Rows<T> m, const T* dense) {
  for_each_entry(m, [&](int row, i64 e, bool valid) {
    if (valid) y[e] = m.val[e] * dense[row * m.cols + m.idx[e]];
  });
}

#define ITEMS 4
#define TILE (ITEMS * BLOCK)

// firsts[t] is the first entry of b that lands in tile t of the sum, or later.
KERNEL split_sum(Offsets firsts, i64 tiles, Lookup lookup, i64 b_len) {
  FOR_EACH(t, tiles + 1) firsts.set(t, first_where((i64)0, b_len, [&](i64 e) { return lookup.in_sum(e) >= t * TILE; }));
}

DEVICE void sum_tiles(const Rows<T>& c, const Rows<T>& a, const Rows<T>& b, const Lookup& lookup, Offsets firsts) {
  enum { IN_A = 1, IN_B = 2 };
  __shared__ unsigned char origin[TILE];
  int mine = wave_id() * ITEMS * WAVE + lane_id();
  FOR_EACH_BLOCK(tile, (c.len + TILE - 1) / TILE) {
    i64 first = tile * TILE, b_first = firsts[tile], b_end = firsts[tile + 1];
    i64 a_first = first - lookup.marks.before(b_first);
    for (int i = threadIdx.x; i < TILE; i += BLOCK) origin[i] = first + i < c.len ? IN_A : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      i64 e = b_first + k * BLOCK + threadIdx.x;
      if (e < b_end) origin[lookup.in_sum(e) - first] = lookup.marks.has(e) ? IN_B : IN_A | IN_B;
    }
    __syncthreads();

    // The low half of a count is of a's entries, and the high half of b's.
    int from[ITEMS], before[ITEMS], seen = 0, total;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      from[k] = origin[mine + k * WAVE];
      Mask in_a = ballot(from[k] & IN_A), in_b = ballot(from[k] & IN_B), below = lanes_below(lane_id());
      before[k] = seen + count_bits(in_a & below) + (count_bits(in_b & below) << 16);
      seen += count_bits(in_a) + (count_bits(in_b) << 16);
    }
    int earlier = sum_waves_before(seen, total), col[ITEMS];
    T u[ITEMS], v[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      i64 p = a_first + ((earlier + before[k]) & 0xffff), q = b_first + ((earlier + before[k]) >> 16);
      if (from[k] & IN_A) u[k] = a.val[p];
      if (from[k] & IN_B) v[k] = b.val[q];
      if (from[k] && c.idx) col[k] = *(from[k] & IN_A ? a.idx + p : b.idx + q);
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      if (!from[k]) continue;
      c.val[first + mine + k * WAVE] = from[k] == IN_A ? u[k] : from[k] == IN_B ? v[k] : u[k] + v[k];
      if (c.idx) c.idx[first + mine + k * WAVE] = col[k];
    }
  }
}

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 4 : 5)

// Writes the values of c = a + b, and its columns if c.idx is set.
KERNEL write_sum(Rows<T> c, Rows<T> a, Rows<T> b, Lookup lookup, Offsets firsts) {
  favour_narrow([&] { sum_tiles(c, a, b, lookup, firsts); }, lookup.place, lookup.marks.counts, firsts);
}

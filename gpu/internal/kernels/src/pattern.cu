// Offsets and indices, with no values.

#define SCAN_ITEMS 8
#define SCAN_TILE (SCAN_ITEMS * BLOCK)

KERNEL scan_totals(Offsets totals, Offsets counts, i64 n) {
  FOR_EACH_BLOCK(tile, n / SCAN_TILE + 1) {
    i64 sum = 0;
#pragma unroll
    for (int k = 0; k < SCAN_ITEMS; k++) {
      i64 i = tile * SCAN_TILE + k * BLOCK + threadIdx.x;
      if (i < n) sum += counts[i];
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) totals.set(tile, sum);
  }
}

// sums[i] is the sum of the counts before i, for i up to and including n.
KERNEL scan(Offsets sums, Offsets counts, i64 n, Offsets tile_sums) {
  FOR_EACH_BLOCK(tile, n / SCAN_TILE + 1) {
    i64 first = tile * SCAN_TILE + threadIdx.x * SCAN_ITEMS, count[SCAN_ITEMS], mine = 0, total;
#pragma unroll
    for (int k = 0; k < SCAN_ITEMS; k++) mine += count[k] = first + k < n ? counts[first + k] : 0;
    i64 sum = block_scan(mine, total) + (tile ? tile_sums[tile] : 0);
#pragma unroll
    for (int k = 0; k < SCAN_ITEMS; k++) {
      if (first + k <= n) sums.set(first + k, sum);
      sum += count[k];
    }
  }
}

// out holds in[first] onwards, counted from zero.
KERNEL copy_offsets(Offsets out, Offsets in, i64 first, i64 n) {
  FOR_EACH(i, n) out.set(i, in[first + i] - in[first]);
}

// out spells out the pattern of a dense or diagonal matrix.
KERNEL write_pattern(Pattern out, Pattern m) {
  FOR_EACH(i, m.rows + 1) out.ptr.set(i, m.ptr[i]);
  FOR_EACH(e, m.len) out.idx[e] = m.col(e);
}

KERNEL expand_rows(int* rows, Pattern m) {
  favour_narrow([&] { list_rows(rows, m); }, m.ptr);
}

KERNEL longest_row(u64* longest, Pattern m) {
  i64 length = 0;
  FOR_EACH(i, m.rows) length = most(length, m.ptr[i + 1] - m.ptr[i]);
  length = group_max(length);
  if (lane_id() == 0) atomicMax(longest, (u64)length);
}

// The offsets of m, from the sorted rows of its entries. A block takes a range of
// rows, and searches only among their entries.
KERNEL compress_rows(Pattern m, const int* rows) {
  auto offset = [&](i64 i, i64 lo, i64 hi) { return first_where(lo, hi, [&](i64 e) { return __ldg(rows + e) >= i; }); };
  i64 share = (m.rows / thread_count() + 1) * BLOCK, first = blockIdx.x * share, end = least(first + share, m.rows + 1), lo = 0, hi = m.len;
  if (share > 2 * BLOCK) lo = offset(first, lo, hi), hi = offset(end, lo, hi);
  for (i64 i = first + threadIdx.x; i < end; i += BLOCK) m.ptr.set(i, offset(i, lo, hi));
}

// out's offsets count the marked entries of m, on top of the offsets in base.
KERNEL marked_offsets(Pattern out, Pattern m, Marks marks, Offsets base) {
  FOR_EACH(i, m.rows + 1) out.ptr.set(i, base[i] + marks.before(m.ptr[i]));
}

// Takes one of every step triplets, and counts the pairs of those whose rows share a bucket.
KERNEL count_sampled_pairs(u64* pairs, int* counts, i64 buckets, const int* rows, i64 samples, i64 step) {
  i64 found = 0;
  FOR_EACH(s, samples) found += atomicAdd(counts + (u32)rows[s * step + ((u32)s * 0x9e3779b1u >> 16) % (u32)step] % (u32)buckets, 1);
  found = block_sum(found);
  if (threadIdx.x == 0) atomicAdd(pairs, (u64)found);
}

// Marks the first entry of each run of equal positions in sorted triplets.
KERNEL mark_unique(Marks marks, const int* rows, const int* cols, i64 n) {
  mark_each(marks, n, [&](i64 e) { return e == 0 || cols[e] != cols[e - 1] || rows[e] != rows[e - 1]; });
}

KERNEL count_up(int* out, i64 n) {
  map_each(out, n, [](i64 i) { return (int)i; });
}

KERNEL mark_jumps(Marks marks, const int* list, i64 n, i64 far) {
  mark_each(marks, n, [&](i64 e) { return e > 0 && abs(list[e] - list[e - 1]) > far; });
}

KERNEL invert(int* out, const int* permutation, i64 n) {
  FOR_EACH(i, n) out[permutation[i]] = i;
}

KERNEL count_uses(int* uses, Pattern m) {
  FOR_EACH(e, m.len) atomicAdd(uses + m.idx[e], 1);
}

// A rank is below 256, and falls by 8 as the uses double.
KERNEL rank_uses(int* ranks, const int* uses, i64 n) {
  map_each(ranks, n, [&](i64 j) { return 255 - (int)((__float_as_uint(uses[j] + 1.0f) - __float_as_uint(1.0f)) >> 20); });
}

// starts lists the marked positions below n, and then n.
KERNEL list_marked(Offsets starts, Marks marks, i64 n) {
  FOR_EACH(e, n + 1) if (e == n || marks.has(e)) starts.set(marks.before(e), e);
}

// Sets *differ unless two patterns of equal shape and length are the same.
KERNEL compare_patterns(i64* differ, Pattern a, Pattern b) {
  bool same = true;
  for (i64 i = thread_index(); same && i < a.rows; i += thread_count()) same = a.ptr[i] == b.ptr[i];
  const int *x = a.idx, *y = b.idx;
  for (i64 e = thread_index(); same && e < a.len; e += 4 * thread_count()) {
#pragma unroll
    for (int k = 0; k < 4; k++) {
      i64 at = least(e + k * thread_count(), a.len - 1);
      same &= __ldg(x + at) == __ldg(y + at);
    }
  }
  if (ballot(!same) && lane_id() == 0) atomicOr((u64*)differ, 1ull);
}

// Adds a hash of each entry's column in t to *balance, and takes off one of each entry's row in m.
// That comes to zero if t is m's transpose.
KERNEL balance_rows(u64* balance, Pattern m, Pattern t) {
  auto hash = [](u32 i) { return i *= 0x9e3779b1u, (u64)((i ^ i >> 15) * 0x85ebca6bu) + 1; };
  u64 sum = 0;
#pragma unroll 4
  FOR_EACH(i, m.rows) sum -= hash(i) * (m.ptr[i + 1] - m.ptr[i]);
  for (i64 e = thread_index(); e < t.len; e += 8 * thread_count()) {
    int j[8];
    UNROLLED(k, 8) j[k] = t.idx[least(e + k * thread_count(), t.len - 1)];
    UNROLLED(k, 8) sum += e + k * thread_count() < t.len ? hash(j[k]) : 0;
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(balance, sum);
}

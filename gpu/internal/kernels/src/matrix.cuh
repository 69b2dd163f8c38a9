// How kernels see matrices. The host packs these structs word by word.

// Offsets is an array of 32-bit or 64-bit integers, or the multiples of a
// stride. The low bits of its one word say which.
struct Offsets {
  u64 word;
  enum { WIDE = 1, STRIDED = 2 };
  DEVICE i64 operator[](i64 i) const {
    if (word & STRIDED) return i * (i64)(word >> 2);
    return word & WIDE ? __ldg((const i64*)(word - WIDE) + i) : __ldg((const int*)word + i);
  }
  DEVICE void set(i64 i, i64 v) const {
    if (word & WIDE) ((i64*)(word - WIDE))[i] = v;
    else ((int*)word)[i] = (int)v;
  }
};

// favour_narrow calls body, in a copy that is compiled for 32-bit arrays alone
// if all the offsets are such. body must capture them by reference.
template <class F, class... O> DEVICE void favour_narrow(F body, O&... offsets) {
  if ((offsets.word | ...) & 3) return body();
  ((offsets.word &= ~3ull), ...);
  body();
}

// Rows is a CSR matrix, or a dense or diagonal one, which has no idx.
template <class V> struct Rows {
  Offsets ptr;
  int* idx;
  V* val;
  i64 rows, cols, len;
  DEVICE int col(i64 e) const { return idx ? __ldg(idx + e) : (int)(e < cols ? e : e % cols); }
  // row_of returns the row of entry e, which is not before row first.
  DEVICE i64 row_of(i64 e, i64 first = 0) const {
    return first_where(first, rows, [&](i64 i) { return ptr[i + 1] > e; });
  }
  // find returns the first position in [lo, hi) of a CSR row whose column is at least j.
  DEVICE i64 find(i64 lo, i64 hi, i64 j) const {
    const int* row = idx + lo;
    return lo + first_where(0, (int)(hi - lo), [&](int e) { return __ldg(row + e) >= j; });
  }
};
typedef Rows<void> Pattern;

// Window is the cells (i, j) of a rectangle with lowest ≤ j − i ≤ highest.
struct Window {
  i64 r0, r1, c0, c1, lowest, highest;
  DEVICE i64 first_column(i64 row) const { return most(c0, row + lowest); }
  DEVICE i64 end_column(i64 row) const { return least(c1, row + highest + 1); }
};

// for_each_entry calls visit(row, e, true) for every entry, spread evenly
// however long the rows are. Lanes past the end get false, so that visit may
// use the whole wave; lane l always has an e that is l modulo WAVE.
template <class V, class F> DEVICE void for_each_entry(const Rows<V>& m, F visit) {
  i64 waves = thread_count() / WAVE, share = (m.len + waves * WAVE - 1) / (waves * WAVE) * WAVE;
  i64 first = thread_index() / WAVE * share, end = least(first + share, m.len);
  if (first >= end) return;
  for (i64 base = m.row_of(first); first < end; first += WAVE) {
    // Each lane holds the end of one of the next rows, and they search each other's.
    int row_end = (int)least(m.ptr[least(base + 1 + lane_id(), m.rows)] - first, (i64)WAVE);
    int offset = least(lane_id(), (int)least(end - 1 - first, (i64)WAVE)), ahead = 0;
    for (int step = WAVE / 2; step > 0; step /= 2)
      if (from_lane(row_end, ahead + step - 1) <= offset) ahead += step;
    i64 row = base + ahead;
    if (ahead == WAVE - 1 && m.ptr[row + 1] <= first + offset) row = m.row_of(first + offset, row);
    visit(row, first + lane_id(), first + lane_id() < end);
    base = from_lane(row, WAVE - 1);
  }
}

// list_rows writes the row of each entry.
DEVICE void list_rows(int* rows, const Pattern& m) {
  for_each_entry(m, [&](int row, i64 e, bool valid) {
    if (valid) rows[e] = row;
  });
}

// Marks is a set of positions that can count its members before any position.
// Kernels fill it with record; the host then turns the counts into running sums.
struct Marks {
  Mask* bits;
  Offsets counts;
  // record takes a whole wave, in which lane l has position e = l modulo WAVE.
  DEVICE void record(i64 e, bool member) const {
    Mask members = ballot(member);
    if (lane_id() != 0) return;
    bits[e / WAVE] = members;
    counts.set(e / WAVE, count_bits(members));
  }
  DEVICE bool has(i64 e) const { return __ldg(bits + (u64)e / WAVE) >> ((u64)e % WAVE) & 1; }
  // next returns the first member from e on, or the number of positions n.
  DEVICE i64 next(i64 e, i64 n) const {
    for (; e < n; e = (e | (WAVE - 1)) + 1)
      if (Mask ahead = __ldg(bits + (u64)e / WAVE) >> ((u64)e % WAVE)) return e + lowest_lane(ahead);
    return n;
  }
  DEVICE i64 before(i64 e) const {
    u64 word = (u64)e / WAVE, lane = (u64)e % WAVE;
    return counts[word] + (lane ? count_bits(__ldg(bits + word) & lanes_below(lane)) : 0);
  }
};

template <class F> DEVICE void mark_each(Marks marks, i64 n, F member) {
  FOR_EACH_GROUP(e, n, 0) marks.record(e, e < n && member(e));
}

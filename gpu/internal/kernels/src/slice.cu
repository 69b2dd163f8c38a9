// Packs a CSR matrix of type S into slices. A group of 32 lanes takes a slice,
// each lane a row. It walks the slice once to measure it and once to write it.

DEVICE u32 slice_ballot(bool p) { return (u32)(ballot(p) >> (lane_id() & ~(SLICE - 1))); }
DEVICE u32 slice_min(u32 v) {
  return group_reduce(v, SLICE, [](u32 a, u32 b) { return least(a, b); });
}

// same_bits reports whether all of the rows have one value, bit for bit.
DEVICE bool same_bits(S v, u32 rows) {
  union {
    u32 words[(sizeof(S) + 3) / 4];
    S value;
  } bits = {};
  bits.value = v;
  bool differs = false;
  for (u32 word : bits.words) differs |= word != from_lane(word, (__ffs(rows) - 1) & (SLICE - 1), SLICE);
  return rows && !(slice_ballot(differs) & rows);
}

struct Size {
  i64 slots, values, entries;
  bool far; // an index needs 32 bits
};

// walk forms the slots of a slice, up to most of them, and calls
// visit(size so far, slot, has an entry, column, value) for each.
template <class F> DEVICE Size walk(const Rows<S>& m, i64 row, bool diagonal, bool coded, i64 most_slots, F visit) {
  i64 e = row < m.rows ? m.ptr[row] : 0, end = row < m.rows ? m.ptr[row + 1] : 0;
  u32 col = e < end ? m.idx[e] : 0, origin = diagonal ? (u32)row - 0x7fffffffu : 0;
  S v = e < end ? m.val[e] : S();
  Size size = {};
  for (bool open = e < end && most_slots > 0; ballot(open); open = e < end && size.slots < most_slots) {
    u32 key = open ? col - origin : ~0u, base = slice_min(key);
    bool taken = open && (key == base || !diagonal);
    Slot slot = {(diagonal ? base + 1 : base) * 2, slice_ballot(taken)};
    slot.code += same_bits(v, slot.rows) && coded;
    size.far |= slice_ballot(taken && key - base > 0xffff) != 0;
    if (slot.rows) visit(size, slot, taken, col, v);
    size.slots += slot.rows != 0, size.values += slot.values(), size.entries += __popc(slot.rows);
    if (taken && ++e < end) col = m.idx[e], v = m.val[e];
  }
  return size;
}

// Chooses each slice's mode and counts its words of slots and indices, and its
// values. A slice with a row past longest_row counts as a great many slots.
KERNEL measure_slices(SliceHead* heads, Offsets slots, Offsets words, Offsets values, Rows<S> m, i64 coded, i64 longest_row) {
  auto nothing = [](Size, Slot, bool, u32, S) {};
  FOR_EACH_GROUP(row, m.rows, 0) {
    i64 length = row < m.rows ? m.ptr[row + 1] - m.ptr[row] : 0, longest = group_max(length, SLICE), entries = group_sum(length, SLICE);
    bool too_long = longest > longest_row;
    Size size = walk(m, row, true, coded, too_long ? 0 : longest + least(longest, entries / 16), nothing);
    bool diagonal = size.entries == entries;
    Size general = walk(m, row, false, coded, too_long || diagonal ? 0 : longest, nothing);
    if (row % SLICE || row >= m.rows) continue;
    if (!diagonal) size = general;
    int mode = diagonal ? DIAGONAL : size.far ? FAR : NEAR;
    heads[row / SLICE].slots = size.slots << 2 | mode;
    slots.set(row / SLICE, too_long ? 1 << 30 : size.slots);
    words.set(row / SLICE, size.slots + (2 * mode * entries + 7) / 8);
    values.set(row / SLICE, size.values);
  }
}

KERNEL place_slices(SliceHead* heads, i64 count, Offsets words, Offsets values) {
  FOR_EACH(s, count) heads[s] = {heads[s].slots | (u64)words[s] << 24, values[s]};
}

// Writes the values, and unless out.slots is null, the slots and indices.
KERNEL write_slices(Sliced<S> out, Rows<S> m, i64 coded) {
  FOR_EACH_GROUP(row, m.rows, 0) {
    int member = row % SLICE;
    SliceHead head = row - member < m.rows ? out.heads[row / SLICE] : SliceHead{};
    Slot* slots = out.slots + (head.slots >> 24);
    walk(m, row, head.mode() == DIAGONAL, coded, head.count(), [&](Size at, Slot slot, bool taken, u32 col, S v) {
      if (!taken) return;
      int rank = slot.rank(member);
      if (rank == slot.value_of(member)) out.val[head.values + at.values + rank] = v;
      if (!out.slots) return;
      if (rank == 0) slots[at.slots] = slot;
      if (head.mode() == NEAR) ((unsigned short*)(slots + head.count()))[at.entries + rank] = col - (slot.code >> 1);
      if (head.mode() == FAR) ((u32*)(slots + head.count()))[at.entries + rank] = col - (slot.code >> 1);
    });
  }
}

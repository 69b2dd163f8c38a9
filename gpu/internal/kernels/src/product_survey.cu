// What goes before c = a·b: measuring it, and recasting its operands to suit.

struct Survey {
  u64 products, fewest_entries, longest_row, most_work;
  u64 revisits; // about how often long_row_values would look at a's entries
  u64 longest_met; // of the rows of b that a names
  u64 together;    // of BLOCK sampled entries of b, those that are in the octet of the one before
};

// work[i] is the number of multiplications in row i. A row with over most_walked
// entries is only measured, which leaves all but longest_row too low.
KERNEL product_work(Offsets work, Survey* all, Pattern a, Pattern b, i64 shift, i64 most_walked) {
  int width = 1 << shift, member = threadIdx.x & (width - 1);
  i64 products = 0, fewest = 0, widest = 0, busiest = 0, revisits = 0, longest_met = 0;
  FOR_EACH_GROUP(row, a.rows, shift) {
    i64 sum = 0, longest = 0, first = row < a.rows ? a.ptr[row] : 0, end = row < a.rows ? a.ptr[row + 1] : 0;
    widest = most(widest, end - first);
    if (end - first > most_walked) end = first;
#pragma unroll 4
    for (i64 p = first + member; p < end; p += width) {
      i64 count = b.ptr[a.idx[p] + 1] - b.ptr[a.idx[p]];
      sum += count, longest = most(longest, count);
    }
    sum = group_sum(sum, width), longest = group_max(longest, width);
    if (member == 0 && row < a.rows) work.set(row, sum), products += sum, fewest += longest, revisits += (end - first) * (least(sum, b.cols) / 256);
    busiest = most(busiest, sum), longest_met = most(longest_met, longest);
  }
  if (blockIdx.x == 0) {
    i64 e = ((u64)threadIdx.x * 0x9e3779b97f4a7c15ull >> 16) % b.len;
    if (e > 0 && b.idx[e] / 8 == b.idx[e - 1] / 8) atomicAdd(&all->together, 1ull);
  }
  products = block_sum(products), fewest = block_sum(fewest), revisits = block_sum(revisits);
  if (threadIdx.x == 0) atomicAdd(&all->products, (u64)products), atomicAdd(&all->fewest_entries, (u64)fewest), atomicAdd(&all->revisits, (u64)revisits);
  widest = group_max(widest), busiest = group_max(busiest), longest_met = group_max(longest_met);
  if (lane_id() == 0) atomicMax(&all->longest_row, (u64)widest), atomicMax(&all->most_work, (u64)busiest), atomicMax(&all->longest_met, (u64)longest_met);
}

// pieces has a's entries, and starts a row where a does and at each multiple of 2^bits.
// owners gets the row of a that each comes from.
KERNEL split_rows(Pattern pieces, int* owners, Pattern a, i64 bits) {
  FOR_EACH(piece, pieces.rows + 1) {
    i64 row = first_where((i64)1, a.rows + 1, [&](i64 i) { return i + (a.ptr[i] >> bits) > piece; }) - 1;
    pieces.ptr.set(piece, most(a.ptr[row], (piece - row) << bits));
    if (piece < pieces.rows) owners[piece] = row;
  }
}

// Marks the entries of b that begin an octet.
KERNEL mark_octets(Marks marks, Pattern b) {
  for_each_entry(b, [&](i64 row, i64 e, bool valid) { marks.record(e, valid && (e == b.ptr[row] || b.idx[e] / 8 != b.idx[e - 1] / 8)); });
}

KERNEL write_octets(int* octets, Pattern b, Marks marks) {
  FOR_EACH(e, b.len) {
    if (!marks.has(e)) continue;
    int word = b.idx[e] / 8 << 8;
    for (i64 member = e, end = marks.next(e + 1, b.len); member < end; member++) word |= 1 << b.idx[member] % 8;
    octets[marks.before(e)] = word;
  }
}

// The pattern of c = a·b. Each kernel runs twice: with c.idx null it puts row
// lengths in counts, and then it writes the sorted columns.

struct Survey {
  u64 products, fewest_entries, longest_row, most_work;
  u64 revisits; // about how often long_row_values would look at a's entries
  u64 longest_met; // of the rows of b that a names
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

#define LANE_SLOTS 32 // of a group's hash table, for each of its lanes

struct alignas(16) Four {
  int a, b, c, d;
};

// write_sorted writes the columns in a group's table to out, in order.
DEVICE void write_sorted(int* out, int* table, int slots, int width) {
  int member = threadIdx.x & (width - 1), n = 0;
  Mask group = (~(Mask)0 >> (WAVE - width)) << (lane_id() - member);
  for (int i = member; ballot(i < slots); i += width) {
    int j = i < slots ? table[i] : NO_COLUMN;
    Mask found = ballot(j != NO_COLUMN) & group;
    wave_sync();
    if (j != NO_COLUMN) table[n + count_bits(found & lanes_below(lane_id()))] = j;
    n += count_bits(found);
  }
  if (member < 3) table[n + member] = NO_COLUMN;
  wave_sync();
  for (int i = member; i < n; i += width) {
    int j = table[i], smaller = 0;
    for (int other = 0; other < n; other += 4) {
      Four f = *(Four*)(table + other);
      smaller += (f.a < j) + (f.b < j) + (f.c < j) + (f.d < j);
    }
    out[smaller] = j;
  }
}

// A group of lanes hashes the columns of a row. It takes the chosen rows, or with no
// list all of them. Rows too long for it go to long_rows.
KERNEL short_row_pattern(Pattern c, Offsets counts, Pattern a, Pattern b, Offsets work, i64 most_work, i64 shift, Tasks chosen, Tasks long_rows) {
  __shared__ Four tables[BLOCK * LANE_SLOTS / 4];
  int width = 1 << shift, member = threadIdx.x & (width - 1), capacity = width * LANE_SLOTS;
  int* table = (int*)tables + (threadIdx.x - member) * LANE_SLOTS;
  i64 tasks = chosen.list ? *chosen.count : a.rows;
  FOR_EACH_GROUP(task, tasks, shift) {
    i64 row = task >= tasks ? a.rows : chosen.list ? chosen.list[task].row : task;
    i64 products = row < a.rows ? work[row] : 0, bound = c.idx && products ? counts[row] : products;
    bool overflow = products > least(most_work, (i64)32 * capacity) || (c.idx && bound > capacity * 3 / 4), hashed = products && !overflow;
    int bits = shift, found = 0;
    while ((1 << bits) < least(2 * bound, (i64)capacity)) bits++;
    int slots = hashed ? 1 << bits : 0, patience = c.idx ? slots : 48;
    for (int i = member; i < slots; i += width) table[i] = NO_COLUMN;
    wave_sync();
    for_each_term(a, hashed ? a.ptr[row] : 0, hashed ? a.ptr[row + 1] : 0, b, 0, b.cols, width, [](i64) { return 0; }, [&](int, i64 q, int count) {
      for (int i = member; i < count && !overflow; i += width) {
        int j = __ldg(b.idx + q + i), probes = 0;
        for (u32 slot = (u32)j * 0x9e3779b1u >> (32 - bits);; slot = (slot + 1) & (slots - 1)) {
          int held = atomicCAS(table + slot, NO_COLUMN, j);
          found += held == NO_COLUMN;
          if (held == NO_COLUMN || held == j || (overflow = ++probes > patience)) break;
        }
      }
    });
    wave_sync();
    found = group_sum(found, width), overflow = group_sum((int)overflow, width);
    if (c.idx) write_sorted(c.idx + (hashed ? c.ptr[row] : 0), table, slots, width);
    wave_sync();
    if (member != 0 || row >= a.rows) continue;
    if (overflow) long_rows.add(row, 1);
    else if (!c.idx) counts.set(row, found);
  }
}

#define WINDOW_WORDS 8192

// A block marks the columns of a row in a bitmap, a window at a time.
KERNEL long_row_pattern(Pattern c, Offsets counts, Pattern a, Pattern b, i64 shift, Tasks long_rows) {
  __shared__ u32 bitmap[WINDOW_WORDS];
  __shared__ int next_column;
  int width = 1 << shift, member = threadIdx.x & (width - 1), words = (int)least((b.cols + 31) / 32, (i64)WINDOW_WORDS);
  FOR_EACH_BLOCK(task, (i64)*long_rows.count) {
    int row = long_rows.list[task].row;
    i64 first = a.ptr[row], end = a.ptr[row + 1], share = (end - first + (BLOCK >> shift) - 1) / (BLOCK >> shift), written = 0;
    i64 mine = first + (threadIdx.x >> shift) * share;
    for (i64 lo = 0; lo < b.cols;) {
      i64 hi = lo + 32 * words;
      for (int w = threadIdx.x; w < words; w += BLOCK) bitmap[w] = 0;
      if (threadIdx.x == 0) next_column = NO_COLUMN;
      __syncthreads();
      int next = NO_COLUMN;
      for_each_term(a, mine, least(mine + share, end), b, lo, b.cols, width, [](i64) { return 0; }, [&](int, i64 q, int count) {
        for (int i = member; i < count; i += width) {
          int j = __ldg(b.idx + q + i);
          if (j >= hi) {
            next = least(next, j);
            break;
          }
          atomicOr(bitmap + (j - lo) / 32, 1u << (j - lo) % 32);
        }
      });
      if (next != NO_COLUMN) atomicMin(&next_column, next);
      __syncthreads();
      for (int w = threadIdx.x; w - (int)threadIdx.x < words; w += BLOCK) {
        u32 word = w < words ? bitmap[w] : 0;
        int total, before = block_scan((int)__popc(word), total);
        if (c.idx)
          for (int* out = c.idx + c.ptr[row] + written + before; word; word &= word - 1) *out++ = lo + 32 * w + __ffs(word) - 1;
        written += total;
      }
      lo = next_column;
      __syncthreads();
    }
    if (!c.idx && threadIdx.x == 0) counts.set(row, written);
  }
}

// The pattern of c = a·b. Each kernel runs twice: with c.idx null it puts row
// lengths in counts, and then it writes the sorted columns.

#undef BOUNDS
#define BOUNDS BLOCK, 6
#define LANE_SLOTS 32 // of a group's hash table, for each of its lanes

struct alignas(16) Four {
  int words[4];
};

// A word in a table is a Column, or an Octet: the number of a run of eight columns,
// above a bit for each of them that is present.
struct Column {
  static DEVICE int key(int word) { return word; }
  static DEVICE int size(int) { return 1; }
  static DEVICE int join(int*, int, int) { return 0; }
  static DEVICE void write(int* out, int word) { *out = word; }
};
struct Octet {
  static DEVICE int key(int word) { return word >> 8; }
  static DEVICE int size(int word) { return __popc(word & 255); }
  // join adds a word to the one that is held for its key, and returns how many columns are new.
  static DEVICE int join(int* slot, int held, int word) { return word & ~held ? __popc(word & ~atomicOr(slot, word)) : 0; }
  static DEVICE void write(int* out, int word) {
    for (int bits = word & 255; bits; bits &= bits - 1) *out++ = key(word) * 8 + __ffs(bits) - 1;
  }
};

// write_sorted writes the columns in a group's table to out, in order.
template <class W> DEVICE void write_sorted(int* out, int* table, int slots, int width) {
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
      for (int word : f.words) smaller += word < j ? W::size(word) : 0;
    }
    W::write(out + smaller, j);
  }
}

// Hashing is the rows to hash: the chosen ones, or with no list all. Those with over most_work
// multiplications, or too many words for a table, go to long_rows.
struct Hashing {
  Offsets work, words; // of each row; the first run counts the words
  i64 most_work, shift;
  Tasks chosen, long_rows;
};

// A group of lanes hashes the columns of a row.
template <class W, bool WRITES> DEVICE void hash_rows(int* tables, Pattern c, Offsets counts, Pattern a, Pattern b, Hashing h) {
  const int stint = 128, patience = 48;
  int shift = h.shift, width = 1 << shift, member = threadIdx.x & (width - 1), capacity = width * LANE_SLOTS;
  int* table = tables + (threadIdx.x - member) * (LANE_SLOTS + 1); // the groups then start in different banks
  i64 tasks = h.chosen.list ? *h.chosen.count : a.rows;
  FOR_EACH_GROUP(task, tasks, shift) {
    i64 row = task >= tasks ? a.rows : h.chosen.list ? h.chosen.list[task].row : task;
    i64 products = row < a.rows ? h.work[row] : 0, bound = WRITES && products ? h.words[row] : products;
    bool is_full = WRITES && products && b.cols <= 8 * capacity && counts[row] == b.cols;
    int overflow = !is_full && (products > least(h.most_work, (i64)64 * capacity) || (WRITES && bound > capacity * 3 / 4));
    bool hashed = products && !overflow && !is_full;
    int bits = shift, found = 0, taken = 0;
    while ((1 << bits) < least(2 * bound, (i64)capacity)) bits++;
    int slots = hashed ? 1 << bits : 0;
    for (int i = member; i < slots; i += width) table[i] = NO_COLUMN;
    wave_sync();
    auto insert = [&](int, i64 q, int count) {
      const int* from = settled(b.idx + q);
#pragma unroll 1
      for (int i = member; i < count && (WRITES || !overflow); i += width) {
        int j = __ldg(from + i), held, probes = 0;
        u32 slot = (u32)W::key(j) * 0x9e3779b1u >> (32 - bits);
#pragma unroll 1
        while ((held = atomicCAS(table + slot, NO_COLUMN, j)) != NO_COLUMN && W::key(held) != W::key(j) && (WRITES || ++probes < patience))
          slot = (slot + 1) & (slots - 1);
        if (held == NO_COLUMN) found += W::size(j), taken++;
        else if (probes < patience) found += W::join(table + slot, held, j);
        else overflow = 1;
      }
    };
    for (i64 p = hashed ? a.ptr[row] : 0, end = hashed ? a.ptr[row + 1] : 0; ballot(p < end); p += stint) {
      for_each_term(a, p, least(p + stint, end), b, 0, b.cols, width, [](i64) { return 0; }, insert);
      if (!WRITES && ballot(p + stint < end) && group_sum(found, width) == b.cols) p = end; // a full row needs no more
    }
    wave_sync();
    if (WRITES) {
      int* out = c.idx + (products ? c.ptr[row] : 0);
      for (i64 j = member; is_full && j < b.cols; j += width) out[j] = j;
      write_sorted<W>(out, table, slots, width);
      wave_sync();
    } else {
      found = group_sum(found, width), taken = group_sum(taken, width), overflow = group_max(overflow, width);
      if (member == 0 && row < a.rows) counts.set(row, found), h.words.set(row, overflow ? NO_COLUMN : taken);
    }
    if (member == 0 && overflow) h.long_rows.add(row, 1);
  }
}

template <class W> DEVICE void hash_rows(Pattern c, Offsets counts, Pattern a, Pattern b, Hashing h) {
  __shared__ Four tables[BLOCK * (LANE_SLOTS + 1) / 4];
  if (c.idx) hash_rows<W, true>((int*)tables, c, counts, a, b, h);
  else hash_rows<W, false>((int*)tables, c, counts, a, b, h);
}

KERNEL short_row_pattern(Pattern c, Offsets counts, Pattern a, Pattern b, Hashing h) { hash_rows<Column>(c, counts, a, b, h); }

// For a b that has octets in place of columns.
KERNEL short_row_octets(Pattern c, Offsets counts, Pattern a, Pattern b, Hashing h) { hash_rows<Octet>(c, counts, a, b, h); }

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

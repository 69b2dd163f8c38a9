// The layout of prepared matrices: slices of 32 rows, each padded to its longest
// row and stored column by column. An entry has a code for its column less its
// row, in the fewest bits that its slice allows. Slices with the same codes share them.

#define SLICE 32

enum Mode {
  PAIRED, // 8 bits name an offset and a value in the matrix's table
  NEAR,   // 16 bits are the offset, less the slice's base
  FAR,    // 32 bits are
};

// A code of all ones is padding, which is never multiplied.
#define PAIRS 255

template <class V> struct Pairs {
  V value[PAIRS + 1];
  int offset[PAIRS + 1];
};

struct alignas(16) SliceHead {
  u32 codes, values; // where they start, in units of SLICE words and values
  int base;
  u32 shape;
  DEVICE int mode() const { return shape & 3; }
  DEVICE int width() const { return shape >> 2; }
  DEVICE int words() const { return ((width() << mode()) + 3) / 4; } // for each row
};

template <class V> struct Sliced {
  SliceHead* heads;
  u32* codes;
  V* val;
  Pairs<V>* pairs; // null if no slice is PAIRED
  i64 rows;
};

// For each entry of a row in turn, calls add(value, load(column)), with several loads in flight.
template <int MODE, class V, class Load, class Add>
DEVICE void walk_row_in_mode(const Sliced<V>& m, const Pairs<V>& pairs, SliceHead head, u32 row, Load load, Add add) {
  const int BATCH = 4;
  const int bits = 8 << MODE, per_word = 32 / bits;
  const u32 padding = ~0u >> (32 - bits), origin = row + head.base;
  const u32* codes = m.codes + (u64)head.codes * SLICE + row % SLICE;
  const V* val = m.val + (u64)head.values * SLICE + row % SLICE;
#pragma unroll 1
  for (int left = head.width(); left > 0; left -= BATCH, codes += BATCH / per_word * SLICE, val += BATCH * SLICE) {
    u32 word = 0, code[BATCH];
    V v[BATCH] = {};
    decltype(load(0u)) in[BATCH] = {};
#pragma unroll
    for (int b = 0; b < BATCH; b++) {
      const u32* next = codes + b / per_word * SLICE;
      if (b % per_word == 0) word = b >= left ? ~0u : MODE == PAIRED ? load_once(next) : __ldg(next);
      code[b] = word >> b % per_word * bits & padding;
      if (MODE != PAIRED && b < left) v[b] = val[b * SLICE];
    }
#pragma unroll
    for (int b = 0; b < BATCH; b++)
      if (code[b] != padding) in[b] = load(origin + (MODE == PAIRED ? pairs.offset[code[b]] : code[b]));
#pragma unroll
    for (int b = 0; b < BATCH; b++)
      if (code[b] != padding) add(MODE == PAIRED ? pairs.value[code[b]] : v[b], in[b]);
  }
}

// Gives 2^shift lanes to each row, and calls visit(row, walk), where walk(load, add)
// goes along it. A block takes a run of tiles, which pays for copying the table.
template <class V, class F> DEVICE void for_each_sliced_row(const Sliced<V>& a, int shift, int run, F visit) {
  __shared__ Pairs<V> pairs;
  if (a.pairs) {
    pairs.value[threadIdx.x] = a.pairs->value[threadIdx.x], pairs.offset[threadIdx.x] = a.pairs->offset[threadIdx.x];
    __syncthreads();
  }
  u32 tile = BLOCK >> shift, span = tile * run;
  for (u64 first = (u64)blockIdx.x * span; first < a.rows; first += (u64)gridDim.x * span) {
#pragma unroll 1
    for (u32 row = first + (threadIdx.x >> shift), end = least(first + span, (u64)a.rows); row < end; row += tile) {
      SliceHead head = a.heads[row / SLICE];
      // A group would wait for memory at each of its few values, so it asks for them all at once.
      for (int j = threadIdx.x & ((1 << shift) - 1); shift > 0 && head.mode() != PAIRED && j < head.width(); j += 1 << shift)
        prefetch(a.val + ((u64)head.values + j) * SLICE + row % SLICE);
      visit(row, [&](auto load, auto add) {
        if (head.mode() == PAIRED) walk_row_in_mode<PAIRED>(a, pairs, head, row, load, add);
        else if (head.mode() == NEAR) walk_row_in_mode<NEAR>(a, pairs, head, row, load, add);
        else walk_row_in_mode<FAR>(a, pairs, head, row, load, add);
      });
    }
  }
}

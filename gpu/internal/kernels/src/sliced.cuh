// The layout of prepared matrices: slices of 32 rows, each a list of slots. A
// slot has at most one entry from each row, and a row's entries come in order.
// Nothing is padded, so absent entries are never read.

#define SLICE 32

// How a slice finds the column of a slot's entry: the slot's base plus
enum Mode {
  DIAGONAL, // the row, so that no index is stored
  NEAR,     // a 16-bit index
  FAR,      // a 32-bit index
};

struct alignas(8) Slot {
  u32 code; // twice the base, plus 1 if all entries have one value, stored once
  u32 rows; // a bit for each row with an entry
  DEVICE bool has(int row) const { return rows >> row & 1; }
  DEVICE int rank(int row) const { return __popc(rows & ((1u << row) - 1)); }
  DEVICE int value_of(int row) const { return code & 1 ? 0 : rank(row); }
  DEVICE int values() const { return code & 1 ? 1 : __popc(rows); }
};

// SliceHead says where a slice's slots and values are. Its indices follow its slots.
struct alignas(16) SliceHead {
  u64 slots; // from the top: their position, 22 bits of count, 2 bits of Mode
  i64 values;
  DEVICE int mode() const { return slots & 3; }
  DEVICE int count() const { return slots >> 2 & 0x3fffff; }
};

template <class V> struct Sliced {
  SliceHead* heads;
  Slot* slots;
  V* val;
  i64 rows;
};

// SliceReader walks the slots of one slice.
template <int MODE, class V> struct SliceReader {
  const Slot *slots, *end;
  const V* val;
  u32 values = 0, indices = 0; // how many the slots so far have had

  DEVICE SliceReader(const Sliced<V>& m, SliceHead head) : slots(m.slots + (head.slots >> 24)), end(slots + head.count()), val(m.val + head.values) {}
  DEVICE bool more() const { return slots < end; }
  DEVICE Slot peek(int ahead) const { return slots + ahead < end ? slots[ahead] : Slot{}; }
  DEVICE void pass(Slot s) { slots++, values += s.values(), indices += __popc(s.rows); }
  DEVICE V value(Slot s, u32 row) const { return val[values + s.value_of(row % SLICE)]; }
  DEVICE u32 column(Slot s, u32 row) const {
    if (MODE == DIAGONAL) return ((s.code >> 1) + row) & 0x7fffffff;
    u32 at = indices + s.rank(row % SLICE);
    return (s.code >> 1) + (MODE == NEAR ? ((const unsigned short*)end)[at] : ((const u32*)end)[at]);
  }
};

// For each n whose bit is set in wanted, adds the product of a row with x[n] to
// sum[n]. It has the loads of BATCH slots in flight at once.
template <int BATCH, int MODE, int N, class V, class X>
DEVICE void add_row_in_mode(X (&sum)[N], SliceReader<MODE, V> reader, u32 row, const X* const (&x)[N], u32 wanted) {
  while (reader.more()) {
    Slot slot[BATCH];
    u32 col[BATCH];
    V val[BATCH];
    X in[BATCH][N];
#pragma unroll
    for (int b = 0; b < BATCH; b++) slot[b] = reader.peek(b);
#pragma unroll
    for (int b = 0; b < BATCH; b++) {
      if (slot[b].has(row % SLICE)) col[b] = reader.column(slot[b], row), val[b] = reader.value(slot[b], row);
      reader.pass(slot[b]);
    }
#pragma unroll
    for (int b = 0; b < BATCH; b++)
#pragma unroll
      for (int n = 0; n < N; n++)
        if (slot[b].has(row % SLICE) && wanted >> n & 1) in[b][n] = x[n][col[b]];
#pragma unroll
    for (int b = 0; b < BATCH; b++)
#pragma unroll
      for (int n = 0; n < N; n++)
        if (slot[b].has(row % SLICE) && wanted >> n & 1) sum[n] = add_product(sum[n], val[b], in[b][n]);
  }
}

template <int BATCH, int N, class V, class X> DEVICE void add_row(X (&sum)[N], const Sliced<V>& m, u32 row, const X* const (&x)[N], u32 wanted) {
  SliceHead head = m.heads[row / SLICE];
  if (head.mode() == DIAGONAL) add_row_in_mode<BATCH>(sum, SliceReader<DIAGONAL, V>(m, head), row, x, wanted);
  else if (head.mode() == NEAR) add_row_in_mode<BATCH>(sum, SliceReader<NEAR, V>(m, head), row, x, wanted);
  else add_row_in_mode<BATCH>(sum, SliceReader<FAR, V>(m, head), row, x, wanted);
}

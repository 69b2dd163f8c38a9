// For kernels in which each lane makes a row of a CSR result by merging sorted rows.

#define NO_COLUMN 0x7fffffff

// Cursors adds up to N weighted runs of a matrix's entries, column by column, in registers.
template <int N, class Position, class V> struct Cursors {
  Position at[N], end[N];
  int col[N];
  V val[N] = {}, weight[N];

  DEVICE void open(int c, const Rows<V>& m, Position first, Position last, V factor) { end[c] = last, weight[c] = factor, seek(c, m, first); }
  DEVICE void seek(int c, const Rows<V>& m, Position e) {
    at[c] = e, col[c] = NO_COLUMN;
    if (e < end[c]) col[c] = __ldg(m.idx + e), val[c] = m.val[e];
  }
  DEVICE int lowest() const {
    int j = NO_COLUMN;
    UNROLLED(c, N) j = least(j, col[c]);
    return j;
  }
  // pass adds the runs that stand at column j to sum, in order, and moves them on.
  DEVICE void pass(const Rows<V>& m, int j, V& sum) {
    UNROLLED(c, N) if (col[c] == j) sum = sum + weight[c] * val[c];
    UNROLLED(c, N) if (col[c] == j) seek(c, m, at[c] + 1);
  }
};

// A row's entries go to a RowCounter or a RowWriter. The caller loops while
// any(more) holds, and calls put as often in a lane that has nothing to add.
struct RowCounter {
  int count = 0;
  DEVICE bool any(bool more) const { return more; }
  template <class V> DEVICE void put(bool valid, int, V) { count += valid; }
};

// RowWriter holds each lane's entries back in a ring, so that the wave can store
// them in aligned runs. A sector that is written in part costs the card a read too.
template <class V> struct RowWriter {
  enum { ROOM = 8, PITCH = ROOM + 1 };
  int *idx, *held_idx, held = 0;
  V *val, *held_val;
  u64 at; // where the first held entry goes

  DEVICE RowWriter(const Rows<V>& c, i64 row) : idx(c.idx), val(c.val), at(c.ptr[least(row, c.rows)]) {
    __shared__ int shared_idx[WAVES][WAVE * PITCH];
    __shared__ V shared_val[WAVES][WAVE * PITCH];
    held_idx = shared_idx[wave_id()], held_val = shared_val[wave_id()];
  }
  DEVICE bool any(bool more) const { return ballot(more); }
  DEVICE void put(bool valid, int j, V v) {
    store(valid && held == ROOM ? ROOM - at % ROOM : 0);
    int place = lane_id() * PITCH + (at + held) % ROOM;
    if (valid) held_idx[place] = j, held_val[place] = v, held++;
  }
  DEVICE void finish() { store(held); }

  // store writes the first n of each lane's entries, with ROOM lanes for each.
  DEVICE void store(int n) {
    Mask due = ballot(n > 0);
    if (!due) return;
    wave_sync();
    for (u32 slot = lane_id() % ROOM; due;) {
      Mask mine = 0;
      UNROLLED(group, WAVE / ROOM) mine = group == lane_id() / ROOM ? due : mine, due &= due - 1;
      int owner = lowest_lane(mine) % WAVE;
      u64 both = from_lane(at * (2 * ROOM) + n, owner), to = both / (2 * ROOM) + slot;
      int place = owner * PITCH + to % ROOM;
      if (mine && slot < both % (2 * ROOM)) idx[to] = held_idx[place], val[to] = held_val[place];
    }
    wave_sync();
    at += n, held -= n;
  }
};

// Stable sorts: one pass of a radix sort of (key, other, value) triplets, and a sort of short rows.

#define BINS BLOCK
#define ITEMS (sizeof(T) > 8 ? 8 : 16)
#define TILE ((int)ITEMS * BLOCK)

struct Triplets {
  int *key, *other;
  T* val;
};

DEVICE int digit_of(int key, i64 shift) { return key >> (int)shift & (BINS - 1); }

// counts is ordered by digit and then by tile, so that its running sums are destinations.
KERNEL count_digits(Offsets counts, const int* key, i64 n, i64 shift) {
  __shared__ int count[BINS];
  i64 tiles = (n + TILE - 1) / TILE;
  FOR_EACH_BLOCK(tile, tiles) {
    count[threadIdx.x] = 0;
    __syncthreads();
    int keys[ITEMS], size = (int)least(n - tile * TILE, (i64)TILE);
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
      if (k * BLOCK + threadIdx.x < size) keys[k] = key[tile * TILE + k * BLOCK + threadIdx.x];
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
      if (k * BLOCK + threadIdx.x < size) atomicAdd(count + digit_of(keys[k], shift), 1);
    __syncthreads();
    counts.set(threadIdx.x * tiles + tile, count[threadIdx.x]);
  }
}

// lanes_with returns the valid lanes whose digit equals this lane's.
DEVICE Mask lanes_with(int digit, bool valid) {
  Mask same = ballot(valid);
#pragma unroll
  for (int bit = 1; bit < BINS; bit *= 2) {
    Mask set = ballot(digit & bit);
    same &= digit & bit ? set : ~set;
  }
  return same;
}

// Route takes a tile through shared memory, so that it leaves in sorted runs.
struct Route {
  const int* slot; // where this thread's items stand in the sorted tile
  int mine, size;
  const unsigned char* digit_at;
  const i64* displacement; // from the sorted tile to the output, by digit

  template <class V> DEVICE void move(V* to, const V* __restrict__ from, V* stage) const {
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
      if (mine + k * WAVE < size) stage[slot[k]] = from[mine + k * WAVE];
    __syncthreads();
#pragma unroll 4
    for (int i = threadIdx.x; i < size; i += BLOCK) to[displacement[digit_at[i]] + i] = stage[i];
    __syncthreads();
  }
};

KERNEL move_by_digit(Triplets out, Triplets in, i64 n, i64 shift, Offsets destinations) {
  __shared__ unsigned short start[WAVES][BINS];
  __shared__ i64 displacement[BINS];
  __shared__ unsigned char digit_at[TILE];
  __shared__ T staged[TILE];
  i64 tiles = (n + TILE - 1) / TILE;
  int mine = wave_id() * ITEMS * WAVE + lane_id();
  FOR_EACH_BLOCK(tile, tiles) {
    i64 first = tile * TILE, destination = destinations[threadIdx.x * tiles + tile];
    int size = (int)least(n - first, (i64)TILE), slot[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) slot[k] = mine + k * WAVE < size ? digit_of(in.key[first + mine + k * WAVE], shift) : 0;
    for (int w = 0; w < WAVES; w++) start[w][threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      if (mine - lane_id() + k * WAVE >= size) break;
      int digit = slot[k];
      bool valid = mine + k * WAVE < size;
      Mask same = lanes_with(digit, valid);
      int earlier = start[wave_id()][digit], below = count_bits(same & lanes_below(lane_id()));
      wave_sync();
      if (valid && below == 0) start[wave_id()][digit] = earlier + count_bits(same);
      wave_sync();
      slot[k] = (earlier + below) * BINS + digit;
    }
    __syncthreads();
    int count = 0, total;
    for (int w = 0; w < WAVES; w++) count += start[w][threadIdx.x];
    int at = block_scan(count, total);
    displacement[threadIdx.x] = destination - at;
    for (int w = 0; w < WAVES; w++) {
      count = start[w][threadIdx.x];
      start[w][threadIdx.x] = at;
      at += count;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      if (mine + k * WAVE >= size) break;
      int digit = slot[k] % BINS;
      slot[k] = start[wave_id()][digit] + slot[k] / BINS;
      digit_at[slot[k]] = digit;
    }
    Route route = {slot, mine, size, digit_at, displacement};
    route.move(out.key, in.key + first, (int*)staged);
    route.move(out.other, in.other + first, (int*)staged);
    route.move(out.val, in.val + first, staged);
  }
}

// c gets m's rows in order, with columns counted from lowest. Those below it are dropped.
// Each entry counts the ones that go before it.
KERNEL sort_rows(Rows<T> c, Rows<T> m, i64 lowest) {
  auto place = [&](i64 row, i64 e, bool valid) {
    if (!valid || m.idx[e] < lowest) return;
    T v = m.val[e];
    const int* cols = m.idx + m.ptr[row];
    int mine = e - m.ptr[row], length = m.ptr[row + 1] - m.ptr[row], before = 0;
    u32 j = m.idx[e] - (int)lowest;
    for (int other = 0; other < length; other++) before += (u32)(__ldg(cols + other) - (int)lowest) < j + (other < mine);
    c.idx[c.ptr[row] + before] = j, c.val[c.ptr[row] + before] = v;
  };
  favour_narrow([&] { for_each_entry(m, place); }, m.ptr, c.ptr);
}

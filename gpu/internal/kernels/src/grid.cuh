// Loops that cover their range on a grid of any size, and sums across threads.
// A function that takes a wave, a group or a block must be called by all of the
// wave or block.

DEVICE int lane_id() { return threadIdx.x % WAVE; }
DEVICE int wave_id() { return threadIdx.x / WAVE; }
DEVICE i64 thread_index() { return (i64)blockIdx.x * BLOCK + threadIdx.x; }
DEVICE i64 thread_count() { return (i64)gridDim.x * BLOCK; }
DEVICE Mask lanes_below(int lane) { return ((Mask)1 << lane) - 1; }
DEVICE int lowest_lane(Mask m) { return count_bits(~m & (m - 1)); } // WAVE if there is none

template <class N> DEVICE N least(N a, N b) { return a < b ? a : b; }
template <class N> DEVICE N most(N a, N b) { return a < b ? b : a; }

#define FOR_EACH(i, n) for (i64 i = thread_index(); i < (n); i += thread_count())
#define FOR_EACH_WAVE(i, n) for (i64 i = thread_index() / WAVE; i < (n); i += thread_count() / WAVE)
#define FOR_EACH_BLOCK(i, n) for (i64 i = blockIdx.x; i < (n); i += gridDim.x)

// FOR_EACH_GROUP gives each i to a group of 2^shift lanes. It keeps waves
// together, so i can pass n.
#define FOR_EACH_GROUP(i, n, shift) \
  for (i64 i = thread_index() >> (shift); i - (lane_id() >> (shift)) < (n); i += thread_count() >> (shift))

// map_each stores finish(value(i)) in out[i]. It has several loads in flight for
// each thread, unless value branches.
#define MAP_ITEMS 4
template <class V, class F, class G> DEVICE void map_each(V* out, i64 n, F value, G finish) {
  FOR_EACH_BLOCK(tile, (n + MAP_ITEMS * BLOCK - 1) / (MAP_ITEMS * BLOCK)) {
    i64 first = tile * MAP_ITEMS * BLOCK + threadIdx.x;
    decltype(value(first)) v[MAP_ITEMS];
    UNROLLED(k, MAP_ITEMS) if (first + k * BLOCK < n) v[k] = value(first + k * BLOCK);
    UNROLLED(k, MAP_ITEMS) if (first + k * BLOCK < n) out[first + k * BLOCK] = finish(v[k]);
  }
}
template <class V, class F> DEVICE void map_each(V* out, i64 n, F value) {
  map_each(out, n, value, [](V v) { return v; });
}

// first_where returns the first i in [lo, hi) at which a rising test holds, or hi.
template <class N, class F> DEVICE N first_where(N lo, N hi, F holds) {
  while (lo < hi) {
    N middle = lo + (hi - lo) / 2;
    if (holds(middle)) hi = middle;
    else lo = middle + 1;
  }
  return lo;
}

// from_lane returns v as a lane of this thread's group of width lanes has it.
template <class V> DEVICE V from_lane(V v, int lane, int width = WAVE) { return SHUFFLE(v, lane, width); }
template <class R> DEVICE Complex<R> from_lane(Complex<R> v, int lane, int width = WAVE) {
  return {from_lane(v.re, lane, width), from_lane(v.im, lane, width)};
}

// group_reduce gives every lane of a group of width lanes the same combined value.
template <class V, class F> DEVICE V group_reduce(V v, int width, F combine) {
  for (int step = width / 2; step > 0; step /= 2) v = combine(v, from_lane(v, lane_id() ^ step));
  return v;
}
template <class V> DEVICE V group_sum(V v, int width = WAVE) {
  return group_reduce(v, width, [](V a, V b) { return a + b; });
}
template <class V> DEVICE V group_max(V v, int width = WAVE) {
  return group_reduce(v, width, [](V a, V b) { return most(a, b); });
}

// sum_waves_before takes each wave's total from its last lane. It returns the
// sum for the waves before this one, and sets total to that for the block.
template <class V> DEVICE V sum_waves_before(V wave_total, V& total) {
  __shared__ V totals[WAVES];
  if (lane_id() == WAVE - 1) totals[wave_id()] = wave_total;
  __syncthreads();
  V before = V();
  total = V();
  for (int w = 0; w < WAVES; w++) {
    if (w == wave_id()) before = total;
    total = total + totals[w];
  }
  __syncthreads();
  return before;
}

template <class V> DEVICE V block_sum(V v) {
  V total;
  sum_waves_before(group_sum(v), total);
  return total;
}

// block_scan returns the sum of the integer v over the threads before this one.
template <class N> DEVICE N block_scan(N v, N& total) {
  N through = v;
  for (int step = 1; step < WAVE; step *= 2) {
    N below = from_lane(through, most(lane_id() - step, 0));
    if (lane_id() >= step) through += below;
  }
  return sum_waves_before(through, total) + through - v;
}

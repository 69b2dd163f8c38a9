// The Kronecker product, straight into sorted CSR. Row (i, k) of the result
// starts at a.ptr[i]·b.len + length(a, i)·b.ptr[k], so nothing is counted or
// sorted, and threads are spread over the result's entries, not its rows.

// Writes c's offsets, and the row of each entry of a and then of b.
KERNEL kron_offsets(Pattern c, Pattern a, Pattern b, int* row_of) {
  favour_narrow([&] {
    list_rows(row_of, a);
    list_rows(row_of + a.len, b);
    FOR_EACH(row, c.rows + 1) {
      u32 i = (u32)row / (u32)b.rows, k = (u32)row % (u32)b.rows;
      i64 start = a.ptr[i];
      c.ptr.set(row, start * b.len + (a.ptr[i + (k > 0)] - start) * b.ptr[k]);
    }
  }, c.ptr, a.ptr, b.ptr);
}

#define RUN 6
#define SWEEP_FROM (1 << 18)

template <class N> struct alignas(2 * sizeof(N)) Sources {
  N a, b;
};

// Each thread finds where a run of RUN entries comes from, paying for the
// divisions once. The wave then swaps them, so that loads and stores coalesce.
template <class N, class Ptr>
DEVICE void kron_entries(Rows<T> c, Rows<T> a, Ptr a_ptr, Rows<T> b, Ptr b_ptr, const int* __restrict__ a_row) {
  __shared__ Sources<N> shared[WAVES][WAVE * (RUN + 1)];
  Sources<N>* sources = shared[wave_id()];
  const int* __restrict__ b_row = a_row + a.len;
  N len = c.len, b_len = b.len;
  // Every entry of a sweeps b once. If b is too large for the cache, the sweeps advance together.
  u32 tiles = (c.len + RUN * BLOCK - 1) / (RUN * BLOCK), sweeps = b.len > SWEEP_FROM ? a.len : 1, each = (tiles + sweeps - 1) / sweeps;
  FOR_EACH_BLOCK(turn, (i64)sweeps * each) {
    i64 start = ((i64)((u32)turn % sweeps * each + (u32)turn / sweeps) * BLOCK + wave_id() * WAVE) * RUN;
    if (start >= c.len) continue;
    N first = start, e = first + lane_id() * RUN;
    if (e < len) {
      int i = a_row[e / b_len];
      N a_start = a_ptr[i], a_end = a_ptr[i + 1], rest = e - a_start * b_len;
      int k = b_row[rest / (a_end - a_start)];
      N b_start = b_ptr[k], b_end = b_ptr[k + 1];
      rest -= (a_end - a_start) * b_start;
      N p = a_start + rest / (b_end - b_start), q = b_start + rest % (b_end - b_start);
#pragma unroll
      for (int r = 0; r < RUN; r++) {
        sources[lane_id() * (RUN + 1) + r] = {p, q};
        if (r == RUN - 1 || e + r + 1 == len) break;
        if (++q < b_end) continue;
        if (++p == a_end) {
          b_start = b_end;
          if (b_start == b_len) b_start = 0, a_start = a_end, a_end = a_ptr[a_row[a_start] + 1];
          p = a_start, b_end = b_ptr[b_row[b_start] + 1];
        }
        q = b_start;
      }
    }
    wave_sync();
    int col[RUN];
    T val[RUN];
#pragma unroll
    for (int r = 0; r < RUN; r++) {
      int at = least((N)(r * WAVE + lane_id()), len - 1 - first);
      Sources<N> from = sources[at + at / RUN];
      col[r] = a.idx[from.a] * (int)b.cols + b.idx[from.b];
      val[r] = a.val[from.a] * b.val[from.b];
    }
#pragma unroll
    for (int r = 0; r < RUN; r++) {
      N at = first + r * WAVE + lane_id();
      if (at < len) c.idx[at] = col[r], c.val[at] = val[r];
    }
    wave_sync();
  }
}

// For results with 32-bit offsets, whose operands then have them too.
KERNEL kron_narrow(Rows<T> c, Rows<T> a, const int* a_ptr, Rows<T> b, const int* b_ptr, const int* row_of) {
  kron_entries<u32>(c, a, a_ptr, b, b_ptr, row_of);
}

KERNEL kron_wide(Rows<T> c, Rows<T> a, Offsets a_ptr, Rows<T> b, Offsets b_ptr, const int* row_of) {
  kron_entries<u64>(c, a, a_ptr, b, b_ptr, row_of);
}

KERNEL kron_diagonals(T* c, const T* a, const T* b, i64 n, i64 b_len) {
  map_each(c, n, [&](i64 i) {
    T u = a[(u32)i / (u32)b_len], v = b[(u32)i % (u32)b_len];
    return is_zero(u) || is_zero(v) ? T() : u * v;
  });
}

// y = alpha·a·x + beta·y for a stored as S. Rows and entries are laid along one
// path, each row's head before its entries, and the path is cut into equal
// tiles, so that neither long nor empty rows unbalance the work. Nothing is
// atomic: the order of additions depends on the pattern alone.
// A null x stands for ones.

#define ITEMS 8
#define TILE (ITEMS * BLOCK)

// first_rows[t] is the first row whose head lies in tile t or later.
KERNEL split_path(int* first_rows, i64 tiles, Pattern a) {
  FOR_EACH(t, tiles + 1) first_rows[t] = first_where((i64)0, a.rows, [&](i64 i) { return a.ptr[i] + i >= t * TILE; });
}

// For each lane that asks, the whole wave sums values[lo:hi]. The others get 0.
template <class N> DEVICE T sum_by_wave(const T* values, N lo, N hi, bool asks) {
  T sum = T();
  for (Mask waiting = ballot(asks); waiting; waiting &= waiting - 1) {
    int owner = lowest_lane(waiting);
    T part = T();
#pragma unroll 8
    for (N i = from_lane(lo, owner) + lane_id(), end = from_lane(hi, owner); i < end; i += WAVE) part = part + values[i];
    part = group_sum(part);
    if (lane_id() == owner) sum = part;
  }
  return sum;
}

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 3 : sizeof(T) > 4 ? 5 : 6)

// A tile writes the rows whose heads it holds. What it has of an earlier row goes to carries.
KERNEL spmv(T* y, Scalar alpha, Rows<S> a, const T* __restrict__ x, Scalar beta, const int* first_rows, i64 tiles, T* carries) {
  __shared__ T products[TILE];
  FOR_EACH_BLOCK(tile, tiles) {
    int first_row = tile ? first_rows[tile] : 0, end_row = tile + 1 < tiles ? first_rows[tile + 1] : a.rows;
    i64 first = tile * TILE - first_row;
    int size = (int)(least((tile + 1) * TILE - end_row, a.len) - first), col[ITEMS];
    S val[ITEMS];
    // With no branch between them, the loads are in flight together.
    UNROLLED(k, ITEMS) {
      int i = k * BLOCK + threadIdx.x;
      if (i < size) val[k] = load_once(a.val + first + i);
      if (i < size && x && a.idx) col[k] = load_once(a.idx + first + i);
    }
    if (x && !a.idx) UNROLLED(k, ITEMS) col[k] = a.col(first + k * BLOCK + threadIdx.x);
    UNROLLED(k, ITEMS) {
      int i = k * BLOCK + threadIdx.x;
      if (i < size) products[i] = x ? times(val[k], x[col[k]]) : cast<T>(val[k]);
    }
    __syncthreads();

    int pieces = end_row - first_row + 1, shift = 0;
    while ((2 << shift) <= WAVE && (pieces << (shift + 1)) <= BLOCK) shift++;
    int width = 1 << shift, member = threadIdx.x & (width - 1);
    for (int piece = threadIdx.x >> shift; piece - (lane_id() >> shift) < pieces; piece += BLOCK >> shift) {
      i64 row = (i64)first_row + piece - 1;
      int lo = 0, hi = 0;
      if (piece < pieces) lo = piece ? (int)(a.ptr[row] - first) : 0, hi = (int)least(a.ptr[row + 1] - first, (i64)size);
      // The whole wave takes over the pieces that are long for their group.
      bool is_long = hi - lo > 16 * width && width < WAVE;
      T sum = sum_by_wave(products, lo, hi, is_long && member == 0);
      for (int i = lo + member; i < hi && !is_long; i += width) sum = sum + products[i];
      sum = group_sum(sum, width);
      if (member != 0 || piece >= pieces) continue;
      if (piece > 0) y[row] = scale_add(alpha, sum, beta, y + row);
      else if (tile > 0) carries[tile] = sum;
    }
    __syncthreads();
  }
}

// The first tile to continue a row adds all of that row's carries.
KERNEL add_carries(T* y, Scalar alpha, Pattern a, const int* first_rows, i64 tiles, const T* carries) {
  FOR_EACH_GROUP(tile, tiles, 0) {
    i64 row = -1, last = -1;
    if (tile > 0 && tile < tiles && first_rows[tile - 1] < first_rows[tile]) {
      row = first_rows[tile] - 1;
      last = (a.ptr[row + 1] + row) / TILE;
    }
    bool is_long = last - tile >= 8;
    T sum = sum_by_wave(carries, tile, last + 1, is_long);
    for (i64 t = tile; t <= last && !is_long; t++) sum = sum + carries[t];
    if (last >= tile) y[row] = y[row] + scale(alpha, sum);
  }
}

// The vector side of a pass: each tile goes through all the statements. The vector
// written last stays in registers until another is written.

#undef BOUNDS
#define BOUNDS BLOCK, 4

#define STATEMENTS 16
#define ITEMS (32 / (int)sizeof(T))

enum { COMBINE, ENTRYWISE, INVERT, DRAW, COPY_IF, DOT };

struct Statement {
  T* y;
  const T *x, *z;
  Scalar a, b;
  unsigned char code, a_register, b_register, unused;
  u32 result;
};

struct Statements {
  i64 count;
  Statement at[STATEMENTS];
};

DEVICE double noise(u64 i) {
  i = (i + 1) * 0x9e3779b97f4a7c15ull;
  i = (i ^ i >> 30) * 0xbf58476d1ce4e5b9ull;
  i = (i ^ i >> 27) * 0x94d049bb133111ebull;
  return (double)((i64)(i ^ i >> 31) >> 11) / 4503599627370496.0;
}

DEVICE bool vanishes(Scalar s) { return s.re == 0 && s.im == 0; }

KERNEL run_pass(Machine* machine, Complex128* parts, i64 n, i64 backwards, i64 ends, Statements given, Program program) {
  __shared__ Statement statements[STATEMENTS];
  __shared__ Inner<T>::Sum sums[STATEMENTS][WAVES];
  if (threadIdx.x < STATEMENTS * WAVES) sums[threadIdx.x / WAVES][threadIdx.x % WAVES] = Inner<T>::Sum();
  if (threadIdx.x < given.count) {
    Statement s = given.at[threadIdx.x];
    Complex128 a = operand(s.a, s.a_register, machine->registers), b = operand(s.b, s.b_register, machine->registers);
    s.a = {a.re, a.im}, s.b = {b.re, b.im};
    if ((s.code == COMBINE || s.code == COPY_IF) && vanishes(s.a)) s.x = nullptr;
    if (s.code == COMBINE && vanishes(s.b)) s.z = nullptr;
    statements[threadIdx.x] = s;
  }
  __syncthreads();
  i64 tiles = (n + ITEMS * BLOCK - 1) / (ITEMS * BLOCK);
  FOR_EACH_BLOCK(turn, tiles) {
    i64 first = (backwards ? tiles - 1 - turn : turn) * ITEMS * BLOCK + threadIdx.x;
    int left = least(n - first, (i64)ITEMS * BLOCK);
    T *holder = nullptr, held[ITEMS] = {};
    auto load = [&](T* v, const T* from) {
      if (from && from != holder) UNROLLED(k, ITEMS) v[k] = k * BLOCK < left ? from[first + k * BLOCK] : T();
      else UNROLLED(k, ITEMS) v[k] = from && k * BLOCK < left ? held[k] : T();
    };
    auto store = [&](T* to, const T* v) {
      if (to) UNROLLED(k, ITEMS) if (k * BLOCK < left) to[first + k * BLOCK] = v[k];
    };
#pragma unroll 1
    for (int i = 0; i < given.count; i++) {
      const Statement& s = statements[i];
      int code = s.code;
      if (code == COPY_IF && !s.x) continue;
      T x[ITEMS], z[ITEMS];
      load(x, s.x);
      load(z, s.z);
      if (code == DOT) {
        Inner<T>::Sum sum = {};
        UNROLLED(k, ITEMS) sum = add_inner(sum, x[k], z[k]);
        sum = group_sum(sum);
        if (lane_id() == 0) sums[i][wave_id()] = sums[i][wave_id()] + sum;
        continue;
      }
      if (s.y != holder) store(holder, held);
      holder = s.y;
      if (code == COMBINE) UNROLLED(k, ITEMS) held[k] = scale(s.a, x[k]) + scale(s.b, z[k]);
      else if (code == ENTRYWISE) UNROLLED(k, ITEMS) held[k] = x[k] * z[k];
      else if (code == INVERT) UNROLLED(k, ITEMS) held[k] = cast<T>(quotient({1, 0}, cast<Complex128>(x[k])));
      else if (code == DRAW) UNROLLED(k, ITEMS) held[k] = cast<T>(noise((u64)s.a.re + first + k * BLOCK));
      else UNROLLED(k, ITEMS) held[k] = x[k];
    }
    store(holder, held);
  }
  if (!ends) return;
  __syncthreads();
  if (threadIdx.x < given.count) {
    Inner<T>::Sum sum = {};
    for (int w = 0; w < WAVES; w++) sum = sum + sums[threadIdx.x][w];
    parts[(i64)threadIdx.x * gridDim.x + blockIdx.x] = cast<Complex128>(sum);
  }
  end_pass(machine, parts, given.count, [&](int i) { return statements[i].result; }, program);
}

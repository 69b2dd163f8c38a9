// y = alpha·aᵀ·x + beta·y for a stored as S, without transposing it. Atomic sums of
// floats would not repeat, but those of integers do. So one pass finds the largest
// exponent in each sum, and a second adds the terms in fixed point below it.

typedef Number<T>::Real Real;
#define PARTS (int)(sizeof(T) / sizeof(Real))

#define GUARD_BITS 5 // below the last bit of the largest term
#define NOT_FINITE 2047

// Term is a double taken apart.
struct Term {
  i64 mantissa;
  int exponent;
  bool negative;
  DEVICE Term(double v) {
    union { double value; i64 bits; } parts = {v};
    exponent = parts.bits >> 52 & 2047, negative = parts.bits < 0, mantissa = parts.bits & ((1ll << 52) - 1);
    if (exponent == 0) exponent = 1;
    else if (exponent != NOT_FINITE) mantissa |= 1ll << 52;
  }
};

// Sums has a sum for each real or imaginary part: carries·2⁶⁴ + low, in units that its
// exponent sets. If that is NOT_FINITE, low has a bit for each sign of infinity, and NaN sets both.
struct Sums {
  u64* low;
  int *exponent, *carries;

  DEVICE void make_room(i64 s, Term t) const {
    if (t.exponent > exponent[s]) atomicMax(exponent + s, t.exponent);
  }
  DEVICE void add(i64 s, u64 term) const {
    u64 before = atomicAdd(low + s, term), after = before + term;
    if ((i64)((before ^ after) & (term ^ after)) < 0) atomicAdd(carries + s, (i64)term < 0 ? -1 : 1);
  }
  DEVICE double operator[](i64 s) const {
    float infinity = __uint_as_float(0x7f800000);
    if (exponent[s] == NOT_FINITE) return (low[s] & 1 ? infinity : 0) - (low[s] & 2 ? infinity : 0);
    return ldexp(carries[s] * 0x1p64 + (double)(i64)low[s], exponent[s] - 1075 - GUARD_BITS);
  }
};

template <class F> DEVICE void for_each_part(Rows<S>& a, const T* x, F visit) {
  favour_narrow([&] {
    for_each_entry(a, [&](i64 row, i64 e, bool valid) {
      if (!valid) return;
      T term = times(load_once(a.val + e), x[row]);
      i64 first = (i64)load_once(a.idx + e) * PARTS;
      UNROLLED(part, PARTS) visit(first + part, Term(part ? imag_part(term) : real_part(term)));
    });
  }, a.ptr);
}

KERNEL find_exponents(Sums sums, Rows<S> a, const T* x) {
  for_each_part(a, x, [&](i64 s, Term t) { sums.make_room(s, t); });
}

#define SLOTS (4 * BLOCK)

// Additions to one sum wait for each other. So a block keeps the first sums that
// it meets, which include any that is common, and adds each to the whole once.
KERNEL add_terms(Sums sums, Rows<S> a, const T* x) {
  __shared__ u64 low[SLOTS];
  __shared__ int carries[SLOTS];
  __shared__ u32 owners[SLOTS];
  const u32 vacant = ~0u;
  Sums kept = {low, nullptr, carries};
  for (int slot = threadIdx.x; slot < SLOTS; slot += BLOCK) low[slot] = carries[slot] = 0, owners[slot] = vacant;
  __syncthreads();
  for_each_part(a, x, [&](u32 s, Term t) {
    int largest = __ldg(sums.exponent + s), slot = s * 0x9e3779b1u / (vacant / SLOTS + 1);
    if (largest == NOT_FINITE) {
      if (t.exponent == NOT_FINITE) atomicOr(sums.low + s, t.mantissa ? 3ull : t.negative ? 2ull : 1ull);
      return;
    }
    u64 size = t.mantissa << GUARD_BITS >> least(largest - t.exponent, 63), term = t.negative ? -size : size;
    if (owners[slot] == s) return kept.add(slot, term);
    if (owners[slot] == vacant) atomicCAS(owners + slot, vacant, s);
    sums.add(s, term);
  });
  __syncthreads();
  for (int slot = threadIdx.x; slot < SLOTS; slot += BLOCK) {
    if (low[slot]) sums.add(owners[slot], low[slot]);
    if (carries[slot]) atomicAdd(sums.carries + owners[slot], carries[slot]);
  }
}

KERNEL round_sums(T* y, Scalar alpha, Sums sums, Scalar beta, i64 n) {
  map_each(y, n, [&](i64 j) { return scale_add(alpha, Number<T>::of(sums[j * PARTS], sums[j * PARTS + PARTS - 1]), beta, y + j); });
}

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

// Sum is a real or imaginary part: carries·2⁶⁴ + low, in units that exponent sets.
// If that is NOT_FINITE, low has a bit for each sign of infinity, and NaN sets both.
struct alignas(16) Sum {
  u64 low;
  int exponent, carries;

  DEVICE void make_room(Term t) {
    if (t.exponent > exponent) atomicMax(&exponent, t.exponent);
  }
  DEVICE void add(Term t) {
    if (exponent == NOT_FINITE) {
      if (t.exponent == NOT_FINITE) atomicOr(&low, t.mantissa ? 3ull : t.negative ? 2ull : 1ull);
      return;
    }
    u64 size = t.mantissa << GUARD_BITS >> least(exponent - t.exponent, 63), term = t.negative ? -size : size;
    u64 before = atomicAdd(&low, term), after = before + term;
    if ((i64)((before ^ after) & (term ^ after)) < 0) atomicAdd(&carries, t.negative ? -1 : 1);
  }
  DEVICE double value() const {
    float infinity = __uint_as_float(0x7f800000);
    if (exponent == NOT_FINITE) return (low & 1 ? infinity : 0) - (low & 2 ? infinity : 0);
    return ldexp(carries * 0x1p64 + (double)(i64)low, exponent - 1075 - GUARD_BITS);
  }
};

template <class F> DEVICE void for_each_part(Sum* sums, Rows<S>& a, const T* x, F visit) {
  favour_narrow([&] {
    for_each_entry(a, [&](i64 row, i64 e, bool valid) {
      if (!valid) return;
      T term = times(load_once(a.val + e), x[row]);
      Sum* sum = sums + (i64)load_once(a.idx + e) * PARTS;
      UNROLLED(part, PARTS) visit(sum[part], Term(part ? imag_part(term) : real_part(term)));
    });
  }, a.ptr);
}

KERNEL find_exponents(Sum* sums, Rows<S> a, const T* x) {
  for_each_part(sums, a, x, [](Sum& sum, Term t) { sum.make_room(t); });
}

KERNEL add_terms(Sum* sums, Rows<S> a, const T* x) {
  for_each_part(sums, a, x, [](Sum& sum, Term t) { sum.add(t); });
}

KERNEL round_sums(T* y, Scalar alpha, const Sum* sums, Scalar beta, i64 n) {
  map_each(y, n, [&](i64 j) {
    Sum re = sums[j * PARTS], im = sums[j * PARTS + PARTS - 1];
    return scale_add(alpha, Number<T>::of(re.value(), im.value()), beta, y + j);
  });
}

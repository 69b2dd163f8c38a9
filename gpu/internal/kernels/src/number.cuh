// Element types and their arithmetic. The rules match the host's.

template <class R> struct alignas(2 * sizeof(R)) Complex {
  R re, im;
};
typedef Complex<float> Complex64;
typedef Complex<double> Complex128;

// Scalar is a factor as the host holds it.
struct Scalar {
  double re, im;
};

template <class R> DEVICE Complex<R> operator+(Complex<R> a, Complex<R> b) { return {a.re + b.re, a.im + b.im}; }
template <class R> DEVICE Complex<R> operator*(R a, Complex<R> b) { return {a * b.re, a * b.im}; }
template <class R> DEVICE Complex<R> operator*(Complex<R> a, Complex<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

DEVICE float real_part(Half v) { return widen(v); }
DEVICE float real_part(float v) { return v; }
DEVICE double real_part(double v) { return v; }
template <class R> DEVICE R real_part(Complex<R> v) { return v.re; }
template <class V> DEVICE float imag_part(V) { return 0; }
template <class R> DEVICE R imag_part(Complex<R> v) { return v.im; }

DEVICE Half to_half(double v) {
  // Rounding to nearest twice can miss; rounding first to an odd float cannot.
  float f = (float)v;
  u32 bits = __float_as_uint(f);
  if (f != v && v == v && !(bits & 1)) f = __uint_as_float(fabs((double)f) > fabs(v) ? bits - 1 : bits + 1);
  return to_half(f);
}

template <class V> struct Number {
  typedef V Real;
  template <class A, class B> static DEVICE V of(A re, B) { return (V)re; }
};
template <> struct Number<Half> {
  typedef float Real;
  template <class A, class B> static DEVICE Half of(A re, B) { return to_half(re); }
};
template <class R> struct Number<Complex<R>> {
  typedef R Real;
  template <class A, class B> static DEVICE Complex<R> of(A re, B im) { return {(R)re, (R)im}; }
};

// cast rounds or widens v. A real type takes the real part.
template <class To, class From> DEVICE To cast(From v) { return Number<To>::of(real_part(v), imag_part(v)); }

// times multiplies x by a value of a type that x's holds. A real one stays real.
template <class A, class V> DEVICE V times(A a, V x) { return cast<typename Number<V>::Real>(a) * x; }
template <class R, class V> DEVICE V times(Complex<R> a, V x) { return cast<V>(a) * x; }

template <class V> DEVICE V scale(Scalar s, V v) { return s.im == 0 ? times(s.re, v) : Number<V>::of(s.re, s.im) * v; }

// scale_add returns alpha·x + beta·*y, and does not read y if beta is 0.
template <class V> DEVICE V scale_add(Scalar alpha, V x, Scalar beta, const V* y) {
  V scaled = scale(alpha, x);
  return beta.re == 0 && beta.im == 0 ? scaled : scaled + scale(beta, *y);
}

template <class V> DEVICE bool is_zero(V v) { return real_part(v) == 0 && imag_part(v) == 0; }

// magnitude follows Go's Hypot step by step, so that both prune the same entries.
template <class V> DEVICE double magnitude(V v) {
  double p = fabs((double)real_part(v)), q = fabs((double)imag_part(v));
  const double largest = 1.7976931348623157e308;
  if (q == 0 || p > largest) return p;
  if (q > largest) return q;
  double big = p < q ? q : p, ratio = (p < q ? p : q) / big;
  return big * sqrt(1 + ratio * ratio);
}

// exceeds reports whether |v| ≤ tol is false, as it is for NaN.
template <class V> DEVICE bool exceeds(V v, double tol) { return tol == 0 ? !is_zero(v) : !(magnitude(v) <= tol); }

// add_product returns sum + times(a, x), with each product and sum rounded once.
template <class A, class R> DEVICE R add_product(R sum, A a, R x) { return fma(cast<R>(a), x, sum); }
template <class A, class R> DEVICE Complex<R> add_product(Complex<R> sum, A a, Complex<R> x) {
  return {add_product(sum.re, a, x.re), add_product(sum.im, a, x.im)};
}
template <class A, class R> DEVICE Complex<R> add_product(Complex<R> sum, Complex<A> a, Complex<R> x) {
  return add_product(add_product(sum, a.re, x), a.im, Complex<R>{-x.im, x.re});
}

// Columns is adjacent values of a row, which a lane loads and stores at once.
template <class V, int N> struct alignas(N * sizeof(V)) Columns {
  V v[N];
  template <class A> DEVICE void add(A a, const Columns& x) {
#pragma unroll
    for (int i = 0; i < N; i++) v[i] = add_product(v[i], a, x.v[i]);
  }
  DEVICE void store(V* y, Scalar alpha, Scalar beta) {
#pragma unroll
    for (int i = 0; i < N; i++) v[i] = scale_add(alpha, v[i], beta, y + i);
    store_once((Columns*)y, *this);
  }
};

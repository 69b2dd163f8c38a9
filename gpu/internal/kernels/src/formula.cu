// The language of a user's expression. Its names hide the vendors' overloads,
// which differ from each other once argument types are mixed.
namespace formula {

template <bool> struct Only {};
template <> struct Only<true> {
  typedef int Yes;
};

// Complex is laid out as Go's, and converts implicitly so that ?: can mix types.
template <class R> struct Complex {
  R re, im;
  DEVICE Complex(R re, R im = 0) : re(re), im(im) {}
  template <class Q, typename Only<(sizeof(Q) < sizeof(R))>::Yes = 0> DEVICE Complex(Complex<Q> z) : re(z.re), im(z.im) {}
  DEVICE explicit operator bool() const { return re != 0 || im != 0; }
};

// Traits<V>::Real is the type in which a math function takes a V.
template <class V> struct Traits {
  typedef double Real;
  enum { integer = 1, complex = 0 };
};
template <> struct Traits<float> {
  typedef float Real;
  enum { integer = 0, complex = 0 };
};
template <> struct Traits<double> {
  typedef double Real;
  enum { integer = 0, complex = 0 };
};
template <class R> struct Traits<Complex<R>> {
  typedef R Real;
  enum { integer = 0, complex = 1 };
};
template <class A, class B = A> using Sum = decltype(*(A*)0 + *(B*)0);
template <class A, class B = A> using Real = typename Traits<Sum<A, B>>::Real;

#define ONE template <class A> DEVICE auto
#define TWO template <class A, class B> DEVICE auto

ONE real(A a) { return a; }
ONE real(Complex<A> z) { return z.re; }
ONE imag(A) { return A(0); }
ONE imag(Complex<A> z) { return z.im; }

// as_real converts the argument of a function that is for reals only.
template <class R, class A> DEVICE R as_real(A a) {
  static_assert(!Traits<A>::complex, "a complex value is given to a function of reals");
  return (R)real(a);
}

TWO complex(A re, B im) { return Complex<Real<A, B>>(as_real<Real<A, B>>(re), as_real<Real<A, B>>(im)); }
DEVICE auto imaginary(double im) { return Complex<Number<T>::Real>(0, im); }

#define UNARY(name) ONE name(A a) { return ::name(as_real<Real<A>>(a)); }
#define BINARY(name) TWO name(A a, B b) { return ::name(as_real<Real<A, B>>(a), as_real<Real<A, B>>(b)); }
#define PREDICATE(name) ONE name(A a) { return (bool)::name(as_real<Real<A>>(a)); }
UNARY(fabs) UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(erf)
UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint)
UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
BINARY(fmin) BINARY(fmax) BINARY(fmod) BINARY(copysign) BINARY(hypot) BINARY(atan2)
PREDICATE(isnan) PREDICATE(isinf) PREDICATE(isfinite) PREDICATE(signbit)

// These three keep integers as integers.
TWO min(A a, B b) {
  if constexpr (Traits<Sum<A, B>>::integer) return least<Sum<A, B>>(a, b);
  else return fmin(a, b);
}
TWO max(A a, B b) {
  if constexpr (Traits<Sum<A, B>>::integer) return most<Sum<A, B>>(a, b);
  else return fmax(a, b);
}
ONE abs(A a) {
  if constexpr (Traits<A>::integer) return a > 0 ? +a : -a;
  else return fabs(a);
}

ONE abs(Complex<A> z) { return hypot(z.re, z.im); }
ONE arg(A a) { return atan2(imag(a), real(a)); }
ONE conj(A a) { return a; }
ONE conj(Complex<A> z) { return complex(z.re, -z.im); }

// A real operand stays real, so that it does not turn an infinity into NaN.
ONE operator+(Complex<A> a) { return a; }
ONE operator-(Complex<A> a) { return complex(-a.re, -a.im); }
TWO operator+(Complex<A> a, Complex<B> b) { return complex(a.re + b.re, a.im + b.im); }
TWO operator+(Complex<A> a, B b) { return complex(a.re + b, a.im); }
TWO operator+(A a, Complex<B> b) { return b + a; }
TWO operator-(Complex<A> a, Complex<B> b) { return complex(a.re - b.re, a.im - b.im); }
TWO operator-(Complex<A> a, B b) { return complex(a.re - b, a.im); }
TWO operator-(A a, Complex<B> b) { return complex(a - b.re, 0 - b.im); }
TWO operator*(Complex<A> a, Complex<B> b) { return complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
TWO operator*(Complex<A> a, B b) { return complex(a.re * b, a.im * b); }
TWO operator*(A a, Complex<B> b) { return b * a; }
TWO operator/(Complex<A> a, B b) { return complex(a.re / b, a.im / b); }
TWO operator/(Complex<A> a, Complex<B> b) {
  // Smith's method: |b|² could overflow.
  Real<A, B> c = b.re, d = b.im;
  if (d == 0) return a / c;
  if (fabs(c) >= fabs(d)) return a * complex(1, -d / c) / (c + d / c * d);
  return a * complex(c / d, -1) / (d + c / d * c);
}
TWO operator/(A a, Complex<B> b) { return Complex<Real<A, B>>(a) / b; }

#define EQUALITY(X, Y)                                                          \
  TWO operator==(X a, Y b) { return real(a) == real(b) && imag(a) == imag(b); } \
  TWO operator!=(X a, Y b) { return !(a == b); }
EQUALITY(Complex<A>, Complex<B>) EQUALITY(Complex<A>, B) EQUALITY(A, Complex<B>)

ONE exp(Complex<A> z) { return z.im == 0 ? complex(exp(z.re), z.im) : exp(z.re) * complex(cos(z.im), sin(z.im)); }
ONE log(Complex<A> z) { return complex(log(abs(z)), arg(z)); }
ONE sin(Complex<A> z) { return complex(sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im)); }
ONE cos(Complex<A> z) { return complex(cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im)); }
ONE sinh(Complex<A> z) { return complex(sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)); }
ONE cosh(Complex<A> z) { return complex(cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)); }
ONE sqrt(Complex<A> z) {
  if (!z) return complex(A(0), z.im);
  if (isinf(z.im)) return complex(fabs(z.im), z.im);
  // The larger part of the root has no cancellation. Scaling keeps the sum in range.
  A scale = fmax(fabs(z.re), fabs(z.im)) > 1 ? 0.5f : 2;
  Complex<A> w = z * (scale * scale);
  A large = sqrt((fabs(w.re) + abs(w)) / 2) / scale, small = fabs(z.im) / (2 * large);
  return z.re >= 0 ? complex(large, copysign(small, z.im)) : complex(small, copysign(large, z.im));
}
TWO pow(A a, B b) {
  typedef Real<A, B> R;
  if constexpr (!Traits<Sum<A, B>>::complex) return ::pow((R)a, (R)b);
  else if (a == 0 || b == 0) return Complex<R>(::pow((R)abs(a), (R)real(b)));
  else return exp(b * log(Complex<R>(a)));
}

// load gives a stored value the type that it is computed in.
ONE load(A a) { return a; }
ONE load(::Complex<A> z) { return complex(z.re, z.im); }
DEVICE float load(Half h) { return widen(h); }
typedef decltype(load(T())) Value;

// within keeps an index inside its array: a stray read would ruin the device for the process.
ONE within(A index, i64 length) {
  static_assert(Traits<A>::integer, "an array index is not an integer");
  return index > 0 ? (i64)least<u64>(index, length - 1) : 0;
}

// result rounds the expression's value, once.
template <class A> DEVICE T result(A a) {
  static_assert(Traits<Value>::complex || !Traits<A>::complex, "the result is complex but the element type is real; use real, imag or abs");
  return Number<T>::of((Real<A>)real(a), (Real<A>)imag(a));
}

#ifdef __CUDACC_RTC__
#define OFFSET_OF(Struct, member) __INTADDR__(&((Struct*)0)->member)
#else
#define OFFSET_OF __builtin_offsetof
#endif

#undef M_PI
#undef M_E
#undef INFINITY
#undef NAN
#define M_PI 3.14159265358979323846
#define M_E 2.71828182845904523536
#define INFINITY __uint_as_float(0x7f800000)
#define NAN __uint_as_float(0x7fc00000)

}  // namespace formula

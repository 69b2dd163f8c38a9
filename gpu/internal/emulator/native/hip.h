// The part of HIP that kernels may use. It includes no system header, because
// every module compiles it.
#pragma once

#include "abi.h"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
// A module runs one block at a time. Write alignas before __shared__, not after.
#define __shared__ static
// Other threads do write through such pointers while this one is at a barrier.
#define __restrict__

#if defined(__aarch64__) && __GNUC__ < 13
#define _Float16 __fp16
#endif

#define EMU_INLINE inline __attribute__((always_inline))

typedef __SIZE_TYPE__ size_t;
extern "C" void* memcpy(void*, const void*, size_t);
extern "C" void* memset(void*, int, size_t);
extern "C" int printf(const char*, ...);

// Threads take turns on one processor: fences have nothing to order, and
// nothing can interrupt an atomic operation.
EMU_INLINE void __threadfence() {}
EMU_INLINE void __threadfence_block() {}
EMU_INLINE void __builtin_amdgcn_fence(int, const char*) {}

#define EMU_ATOMIC(name, V, updated) \
  inline V name(V* p, V v) {         \
    V old = *p;                      \
    *p = updated;                    \
    return old;                      \
  }
#define EMU_ORDER_ATOMICS(V)                  \
  EMU_ATOMIC(atomicMin, V, v < old ? v : old) \
  EMU_ATOMIC(atomicMax, V, v > old ? v : old)
#define EMU_INTEGER_ATOMICS(V)                            \
  EMU_ORDER_ATOMICS(V)                                    \
  EMU_ATOMIC(atomicAdd, V, old + (unsigned long long)v)   \
  EMU_ATOMIC(atomicOr, V, old | v)                        \
  EMU_ATOMIC(atomicAnd, V, old & v)                       \
  EMU_ATOMIC(atomicExch, V, v)                            \
  inline V atomicCAS(V* p, V expected, V v) {             \
    V old = *p;                                           \
    if (old == expected) *p = v;                          \
    return old;                                           \
  }
EMU_INTEGER_ATOMICS(int)
EMU_INTEGER_ATOMICS(unsigned)
EMU_INTEGER_ATOMICS(unsigned long long)
EMU_ORDER_ATOMICS(long long)
EMU_ATOMIC(atomicAdd, float, old + v)
EMU_ATOMIC(atomicAdd, double, old + v)

template <class V>
EMU_INLINE V __ldg(const V* p) { return *p; }

EMU_INLINE int __popc(unsigned v) { return __builtin_popcount(v); }
EMU_INLINE int __popcll(unsigned long long v) { return __builtin_popcountll(v); }
EMU_INLINE int __ffs(int v) { return __builtin_ffs(v); }
EMU_INLINE int __ffsll(long long v) { return __builtin_ffsll(v); }
EMU_INLINE int __clz(int v) { return v ? __builtin_clz(v) : 32; }
EMU_INLINE int __clzll(long long v) { return v ? __builtin_clzll(v) : 64; }
EMU_INLINE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
EMU_INLINE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}

#define EMU_BIT_CAST(name, To, From) \
  EMU_INLINE To name(From v) { return __builtin_bit_cast(To, v); }
EMU_BIT_CAST(__float_as_int, int, float)
EMU_BIT_CAST(__int_as_float, float, int)
EMU_BIT_CAST(__float_as_uint, unsigned, float)
EMU_BIT_CAST(__uint_as_float, float, unsigned)
EMU_BIT_CAST(__double_as_longlong, long long, double)
EMU_BIT_CAST(__longlong_as_double, double, long long)

// EMU_MATH defines name for double and float, and namef for float.
#define EMU_MATH(name, parameters, arguments)                                      \
  EMU_INLINE double name parameters(double) { return __builtin_##name arguments; } \
  EMU_INLINE float name parameters(float) { return __builtin_##name##f arguments; } \
  EMU_INLINE float name##f parameters(float) { return __builtin_##name##f arguments; }
#define EMU_A(V) (V a)
#define EMU_AB(V) (V a, V b)
#define EMU_ABC(V) (V a, V b, V c)
#define EMU_UNARY(name) EMU_MATH(name, EMU_A, (a))
#define EMU_BINARY(name) EMU_MATH(name, EMU_AB, (a, b))
EMU_UNARY(fabs) EMU_UNARY(sqrt) EMU_UNARY(cbrt) EMU_UNARY(erf)
EMU_UNARY(floor) EMU_UNARY(ceil) EMU_UNARY(trunc) EMU_UNARY(round) EMU_UNARY(rint)
EMU_UNARY(exp) EMU_UNARY(exp2) EMU_UNARY(expm1)
EMU_UNARY(log) EMU_UNARY(log2) EMU_UNARY(log10) EMU_UNARY(log1p)
EMU_UNARY(sin) EMU_UNARY(cos) EMU_UNARY(tan)
EMU_UNARY(asin) EMU_UNARY(acos) EMU_UNARY(atan)
EMU_UNARY(sinh) EMU_UNARY(cosh) EMU_UNARY(tanh)
EMU_BINARY(fmin) EMU_BINARY(fmax) EMU_BINARY(fmod) EMU_BINARY(copysign)
EMU_BINARY(pow) EMU_BINARY(hypot) EMU_BINARY(atan2)
EMU_MATH(fma, EMU_ABC, (a, b, c))

#define EMU_FLOAT_HELPERS(V)                                        \
  EMU_INLINE bool isnan(V a) { return __builtin_isnan(a); }         \
  EMU_INLINE bool isinf(V a) { return __builtin_isinf(a); }         \
  EMU_INLINE bool isfinite(V a) { return __builtin_isfinite(a); }   \
  EMU_INLINE bool signbit(V a) { return __builtin_signbit(a); }     \
  EMU_INLINE V ldexp(V a, int n) { return __builtin_ldexp(a, n); }  \
  EMU_INLINE V rsqrt(V a) { return 1 / sqrt(a); }                   \
  EMU_INLINE V abs(V a) { return fabs(a); }                         \
  EMU_INLINE V min(V a, V b) { return fmin(a, b); }                 \
  EMU_INLINE V max(V a, V b) { return fmax(a, b); }
EMU_FLOAT_HELPERS(float)
EMU_FLOAT_HELPERS(double)

#define EMU_INTEGER_ORDER(V)                           \
  EMU_INLINE V min(V a, V b) { return a < b ? a : b; } \
  EMU_INLINE V max(V a, V b) { return a > b ? a : b; }
EMU_INTEGER_ORDER(int)
EMU_INTEGER_ORDER(unsigned)
EMU_INTEGER_ORDER(long long)
EMU_INTEGER_ORDER(unsigned long long)
EMU_INLINE int abs(int a) { return a < 0 ? -a : a; }
EMU_INLINE long long abs(long long a) { return a < 0 ? -a : a; }

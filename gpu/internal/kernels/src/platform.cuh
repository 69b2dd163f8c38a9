// All that differs between CUDA and HIP. The host defines WAVE, and for typed
// files T, the arithmetic type, and S, the type that a matrix is stored in.

typedef long long i64;
typedef unsigned long long u64;
typedef unsigned u32;

#define BLOCK 256
#define WAVES (BLOCK / WAVE)
// A file whose kernels wait on memory redefines BOUNDS as BLOCK and the number of
// blocks that must fit a processor, which caps their registers.
#define BOUNDS BLOCK
#define KERNEL extern "C" __global__ __launch_bounds__(BOUNDS) void
#define DEVICE __device__ __forceinline__
#define UNROLLED(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)

// Mask has a bit for each lane of a wave.
#if WAVE == 64
typedef u64 Mask;
DEVICE int count_bits(Mask m) { return __popcll(m); }
#else
typedef u32 Mask;
DEVICE int count_bits(Mask m) { return __popc(m); }
#endif

// Half is a struct so that its bits can never be read as a number by accident.
struct Half {
  unsigned short bits;
};

#ifdef __CUDACC_RTC__

#define SHUFFLE(v, lane, width) __shfl_sync(~0u, v, lane, width)
DEVICE Mask ballot(bool p) { return __ballot_sync(~0u, p); }
DEVICE void wave_sync() { __syncwarp(); }
// fence orders this thread's accesses for other blocks, in the lightest way that does.
DEVICE void fence() {
#if __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" : : : "memory");
#else
  __threadfence();
#endif
}
// settled hides how p was computed, or the compiler repeats that at each use.
template <class V> DEVICE const V* settled(const V* p) {
  asm("" : "+l"(p));
  __builtin_assume(__isGlobal(p));
  return p;
}
// load_once and store_once are for data that should not stay in the caches.
template <int BYTES> struct Word;
template <> struct Word<2> { typedef short Type; };
template <> struct Word<4> { typedef int Type; };
template <> struct Word<8> { typedef double Type; };
template <> struct Word<16> { typedef double2 Type; };
template <class V> DEVICE V load_once(const V* p) {
  auto word = __ldcs((const typename Word<sizeof(V)>::Type*)p);
  V v;
  memcpy(&v, &word, sizeof(V));
  return v;
}
template <class V> DEVICE void store_once(V* p, V v) {
  typename Word<(sizeof(V) < 16 ? sizeof(V) : 16)>::Type words[(sizeof(V) + 15) / 16];
  memcpy(words, &v, sizeof(V));
  UNROLLED(i, (sizeof(V) + 15) / 16) __stcs((decltype(+words))p + i, words[i]);
}
DEVICE void prefetch(const void* p) { asm volatile("prefetch.global.L2 [%0];" : : "l"(p)); }
DEVICE float widen(Half h) {
  float f;
  asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h.bits));
  return f;
}
DEVICE Half to_half(float f) {
  Half h;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h.bits) : "f"(f));
  return h;
}

#else

#define SHUFFLE(v, lane, width) __shfl(v, lane, width)
DEVICE Mask ballot(bool p) { return (Mask)__ballot(p); }
DEVICE void wave_sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
DEVICE void fence() { __threadfence(); }
template <class V> DEVICE const V* settled(const V* p) { return p; }
template <class V> DEVICE V load_once(const V* p) { return *p; }
template <class V> DEVICE void store_once(V* p, V v) { *p = v; }
DEVICE void prefetch(const void*) {}
DEVICE float widen(Half h) { return (float)__builtin_bit_cast(_Float16, h.bits); }
DEVICE Half to_half(float f) { return Half{__builtin_bit_cast(unsigned short, (_Float16)f)}; }

#endif

// Small kernels, right and wrong, that test the emulator.

#define KERNEL extern "C" __global__ __launch_bounds__(256) void
#define DEVICE __device__ __forceinline__

typedef long long i64;
typedef unsigned long long u64;

DEVICE i64 globalThread() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }

template <class V>
DEVICE V waveSum(V v) {
  for (int by = WAVE / 2; by > 0; by /= 2) v += __shfl_xor(v, by);
  return v;
}

template <class V>
DEVICE V blockSum(V v) {
  __shared__ V partial[1024 / WAVE];
  v = waveSum(v);
  if (threadIdx.x % WAVE == 0) partial[threadIdx.x / WAVE] = v;
  __syncthreads();
  V total = 0;
  for (int w = 0; w < blockDim.x / WAVE; w++) total += partial[w];
  return total;
}

KERNEL sum(double* total, const double* __restrict__ x, i64 n) {
  double v = 0;
  for (i64 i = globalThread(); i < n; i += i64(gridDim.x) * blockDim.x) v += __ldg(x + i);
  v = blockSum(v);
  if (threadIdx.x == 0) atomicAdd(total, v);
}

struct Line {
  double slope;
  int first, stride;
};

KERNEL ramp(double* y, Line line, double offset, i64 n) {
  i64 i = globalThread();
  if (i < n) y[i] = line.slope * (line.first + line.stride * i) + offset;
}

KERNEL order(int* next, int* threads) { threads[atomicAdd(next, 1)] = globalThread(); }

KERNEL shuffles(i64* out, i64 width) {
  int t = threadIdx.x;
  out += 4 * t;
  out[0] = __shfl(t, 3, width);
  out[1] = __shfl_up(float(t), 2, width);
  out[2] = __shfl_down(i64(t) << 32, 2, width) >> 32;
  out[3] = __shfl_xor(double(t), 5, width);
}

KERNEL votes(u64* out) {
  int t = threadIdx.x;
  out += 5 * t;
  out[0] = __ballot(t % 3 == 0);
  out[1] = __any(t == 70);
  out[2] = __all(t != 70);
  out[3] = __syncthreads_count(t % 3 == 0);
  out[4] = __syncthreads_or(t == 70) + 2 * __syncthreads_or(0);
}

// Each thread reads what the one before it wrote.
KERNEL previous(int* out, i64 n) {
  __shared__ int slots[1024];
  if (threadIdx.x >= n) return;
  slots[threadIdx.x] = globalThread();
  __syncthreads();  // needed
  out[blockIdx.x * n + threadIdx.x] = slots[max(int(threadIdx.x) - 1, 0)];
}

KERNEL mirrorWave(int* out) {
  __shared__ int slots[256];
  slots[threadIdx.x] = threadIdx.x;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  out[threadIdx.x] = slots[threadIdx.x ^ (warpSize - 1)];
}

template <class V>
DEVICE V swapShared(V v) {
  __shared__ V kept;
  V old = kept;
  kept = v;
  return old;
}

KERNEL staleShared(double* out) { out[blockIdx.x] = swapShared(1.0); }

// Every result is 1.
KERNEL library(int* ok, double half) {
  float f = half;
  *ok++ = sizeof(sqrt(f)) == 4 && sqrt(f * 8) == 2 && pow(half, 2.0) == 0.25 && hypot(6 * f, 8 * f) == 5;
  *ok++ = fabs(exp(log(half)) - half) < 1e-15 && fabsf(atan2(sin(f), cos(f)) - f) < 1e-6f;
  *ok++ = isnan(sqrt(-half)) && isinf(1 / (f - 0.5f)) && fmax(sqrt(-f), f) == f && min(half, 1.0) == half;
  double near = 1 + half / (1 << 29);
  *ok++ = near * near - (2 * near - 1) == 0 && fma(near, near, 1 - 2 * near) != 0;
  *ok++ = float(_Float16(f / 5)) == 0.0999755859375f && double(_Float16(half)) == half;
  *ok++ = __float_as_uint(f) == 0x3f000000 && __longlong_as_double(__double_as_longlong(half)) == half;
  int zero = half;
  *ok++ = __clz(zero) == 32 && __clzll(zero + 1) == 63 && __ffs(zero) == 0 && __ffsll(1ull << (40 + zero)) == 41;
  *ok++ = __popcll(~u64(zero)) == 64 && __umulhi(~zero, 4) == 3 && __umul64hi(~u64(zero), 4) == 3;
  int cell = zero;
  *ok++ = atomicCAS(&cell, 1, 9) == 0 && atomicCAS(&cell, 0, 6) == 0 && atomicOr(&cell, 1) == 6 &&
          atomicAnd(&cell, 5) == 7 && atomicMin(&cell, -2) == 5 && atomicMax(&cell, 3) == -2 &&
          atomicExch(&cell, 8) == 3 && atomicAdd(&cell, -9) == 8 && cell == -1;
}

KERNEL copyAt(float* y, const float* x, i64 i) { y[i] = x[i]; }
KERNEL addAt(float* y, i64 i) { y[i] += 1; }
KERNEL writeThrough(int** table, i64 i) { table[0][i] = 0; }

KERNEL shuffleAfterReturn(int* out) {
  if (threadIdx.x >= 100) return;
  out[threadIdx.x] = waveSum(1);
}

KERNEL shuffleInBranches(int* out) {
  if (threadIdx.x % 2) out[threadIdx.x] = waveSum(1);
  else out[threadIdx.x] = waveSum(1);
}

KERNEL shuffleBesideBarrier(int* out) {
  if (threadIdx.x % 2) out[threadIdx.x] = waveSum(1);
  __syncthreads();
}

KERNEL shuffleTooWide(int* out) { *out = __shfl(1, 0, 2 * WAVE); }

KERNEL barrierInBranches(int*) {
  if (threadIdx.x < 128) __syncthreads();
  else __syncthreads();
}

struct alignas(16) Quad {
  int v[4];
};

KERNEL misalignedVector(int* p) { *(Quad*)p = *(Quad*)(p + 5); }

KERNEL sharedOverrun(int* out) {
  __shared__ int slots[255];
  slots[threadIdx.x] = 1;
  *out = slots[0];
}

KERNEL nullPointer(int* out) {
  __syncthreads();
  *out = *(int*)u64(threadIdx.x * 4);
}

KERNEL narrowParameter(int n) {}
KERNEL paddedParameter(int* out, Quad q) {}
KERNEL nothing() {}

// What the runtime and the compiled modules know of each other.
#pragma once

#define EMU_PUBLIC __attribute__((visibility("default")))
#define EMU_PER_HOST_THREAD __thread __attribute__((tls_model("initial-exec")))

namespace emu {

struct Dim {
  unsigned x;
};

struct Parameter {
  unsigned size, alignment;
};

// A module exports one of these for each kernel.
struct Kernel {
  void (*run)(const char* args);
  const Parameter* parameters;  // ends with one of size 0
  char *sharedBegin, *sharedEnd;
};

}  // namespace emu

#define EMU_SHUFFLED_TYPES(X) X(int) X(unsigned) X(long long) X(unsigned long long) X(float) X(double)

// The runtime defines all of these, so that modules need not compile them.
#pragma GCC visibility push(default)

extern EMU_PER_HOST_THREAD emu::Dim threadIdx, blockIdx, blockDim, gridDim;
extern EMU_PER_HOST_THREAD int warpSize;  // not a constant, as in ROCm 7

void __syncthreads();
int __syncthreads_or(int predicate);
int __syncthreads_count(int predicate);

void __builtin_amdgcn_wave_barrier();
unsigned long long __ballot(int predicate);
int __any(int predicate);
int __all(int predicate);

#define EMU_DECLARE_SHUFFLES(V)                           \
  V __shfl(V v, int lane, int width = warpSize);          \
  V __shfl_up(V v, unsigned by, int width = warpSize);    \
  V __shfl_down(V v, unsigned by, int width = warpSize);  \
  V __shfl_xor(V v, int mask, int width = warpSize);
EMU_SHUFFLED_TYPES(EMU_DECLARE_SHUFFLES)

#pragma GCC visibility pop

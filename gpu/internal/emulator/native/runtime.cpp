// The library that every module calls: launches, barriers and wave operations.

#include <pthread.h>
#include <stdlib.h>

#include "scheduler.h"
#include "traps.h"

using namespace emu;

EMU_PER_HOST_THREAD Dim threadIdx, blockIdx, blockDim, gridDim;
EMU_PER_HOST_THREAD int warpSize;

void __syncthreads() { running->barrier(callPath(), false); }
int __syncthreads_or(int predicate) { return running->barrier(callPath(), predicate) != 0; }
int __syncthreads_count(int predicate) { return running->barrier(callPath(), predicate); }

void __builtin_amdgcn_wave_barrier() { running->ballot(callPath(), false); }
Word __ballot(int predicate) { return running->ballot(callPath(), predicate); }
int __any(int predicate) { return running->ballot(callPath(), predicate) != 0; }
int __all(int predicate) { return running->ballot(callPath(), !predicate) == 0; }

// The lane that each kind of shuffle reads. A wave is cut into groups of width lanes.
static int laneAt(int self, int lane, int width) { return (self & -width) + (lane & (width - 1)); }
static int laneUp(int self, long by, int width) { return self - by >= (self & -width) ? self - by : self; }
static int laneDown(int self, long by, int width) { return self + by <= (self | (width - 1)) ? self + by : self; }
static int laneXor(int self, unsigned mask, int width) {
  return (self ^ mask) <= unsigned(self | (width - 1)) ? self ^ mask : self;
}

template <class V>
static inline __attribute__((always_inline)) V shuffle(V v, int source, int width) {
  if (width < 1 || width > warpSize || width & (width - 1))
    running->fail("shuffle of width %d in a wave of %d", width, warpSize);
  Word bits = 0;
  memcpy(&bits, &v, sizeof v);
  bits = running->exchange(callPath(), bits, source);
  memcpy(&v, &bits, sizeof v);
  return v;
}

#define EMU_SHUFFLE(name, V, Operand, source) \
  V name(V v, Operand operand, int width) { return shuffle(v, source(running->lane(), operand, width), width); }
#define EMU_DEFINE_SHUFFLES(V)                    \
  EMU_SHUFFLE(__shfl, V, int, laneAt)             \
  EMU_SHUFFLE(__shfl_up, V, unsigned, laneUp)     \
  EMU_SHUFFLE(__shfl_down, V, unsigned, laneDown) \
  EMU_SHUFFLE(__shfl_xor, V, int, laneXor)
EMU_SHUFFLED_TYPES(EMU_DEFINE_SHUFFLES)

// Reports whether a GPU would read the request's words as the kernel's
// parameters, and says why not otherwise.
static bool checkArguments(Request* r) {
  long offset = 0;
  for (int i = 0; r->kernel->parameters[i].size; i++) {
    Parameter p = r->kernel->parameters[i];
    if (p.size % 8 || offset % p.alignment) {
      snprintf(r->failure, sizeof r->failure,
               "parameter %d (%u bytes, aligned to %u, at byte %ld) does not fill whole words without padding",
               i + 1, p.size, p.alignment, offset);
      return false;
    }
    offset += p.size;
  }
  if (offset == r->argBytes) return true;
  snprintf(r->failure, sizeof r->failure, "takes %ld argument words, got %ld", offset / 8, r->argBytes / 8);
  return false;
}

// Schedulers own many stacks, so all devices share a pool of them.
static Scheduler* idleSchedulers;
static pthread_mutex_t idleLock = PTHREAD_MUTEX_INITIALIZER;

static Scheduler* takeScheduler() {
  pthread_mutex_lock(&idleLock);
  Scheduler* s = idleSchedulers;
  if (s) idleSchedulers = s->nextIdle;
  pthread_mutex_unlock(&idleLock);
  return s ? s : (Scheduler*)calloc(1, sizeof(Scheduler));
}

static void giveScheduler(Scheduler* s) {
  pthread_mutex_lock(&idleLock);
  s->nextIdle = idleSchedulers;
  idleSchedulers = s;
  pthread_mutex_unlock(&idleLock);
}

// Runs a kernel. It succeeded if r->failure is empty afterwards.
extern "C" EMU_PUBLIC void emu_launch(Request* r) {
  r->failure[0] = 0;
  if (!checkArguments(r)) return;
  Scheduler* s = takeScheduler();
  s->run(r);
  giveScheduler(s);
}

// Runs the threads of one launch in turn.
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "abi.h"
#include "fiber.h"

namespace emu {

using Word = unsigned long long;

constexpr int maxThreads = 1024, maxWave = 64, maxArgBytes = 4096;

// NaN in every float type and far below zero in every signed integer type.
constexpr Word poison = 0xfffafffafffafffa;

// Go fills this in; see request in launch.go.
struct Request {
  const Kernel* kernel;
  long blocks, threads, wave, reverse, argBytes;
  alignas(8) char args[maxArgBytes];
  char failure[256];
};

class Scheduler;
static EMU_PER_HOST_THREAD Scheduler* running;

// Blocks run one after another. In a block each wave runs as far as it can, up
// to a barrier or its end, before the next one starts, which is the order that
// a missing barrier survives least. A wave runs in rounds: each lane in turn
// goes on to its next wave operation or barrier. A thread that ends leaves its
// fiber to the next, so threads that never wait cost no switch.
class Scheduler {
 public:
  // Runs the launch to its end or its first failure.
  void run(Request* r) {
    request = r;
    memcpy(args, r->args, r->argBytes);
    blockDim.x = r->threads, gridDim.x = r->blocks, warpSize = r->wave;
    step = r->reverse ? -1 : 1;
    waves = (r->threads + r->wave - 1) / r->wave;
    atWaveOperation = atBarrier = barrierVotes = waveVotes = 0;
    startBlock(first(r->blocks));
    running = this;
    emu_switch(&host, resumable());
    running = nullptr;
  }

  // Abandons the launch and blames the current thread.
  [[noreturn]] __attribute__((format(printf, 2, 3))) void fail(const char* format, ...) {
    char* text = request->failure;
    int n = snprintf(text, sizeof request->failure, "block %u, thread %u: ", blockIdx.x, threadIdx.x);
    va_list list;
    va_start(list, format);
    vsnprintf(text + n, sizeof request->failure - n, format, list);
    va_end(list);
    stacks.reclaim();
    leaveFor(host);
  }

  // Waits for the block's live threads and returns how many of them voted.
  int barrier(unsigned long path, bool vote) {
    if (atBarrier++ == 0) barrierPath = path;
    if (path != barrierPath) fail("deadlock: other threads wait at a different __syncthreads");
    barrierVotes += vote;
    wait();
    return barrierResult;
  }

  // Waits for the whole wave and returns the value that lane source brought.
  Word exchange(unsigned long path, Word value, int source) {
    // Early lanes bring their next value before late ones have read this one.
    Word* values = exchanged[parity];
    values[lane()] = value;
    meetWave(path);
    return source < lanes ? values[source] : poison;
  }

  // Waits for the whole wave and returns a bit for each lane that voted.
  Word ballot(unsigned long path, bool vote) {
    waveVotes |= Word(vote) << lane();
    meetWave(path);
    return ballotResult;
  }

  int lane() const { return thread & (warpSize - 1); }

  Scheduler* nextIdle;

 private:
  // The first and the last of n things in the order of this launch.
  int first(int n) const { return step > 0 ? 0 : n - 1; }
  int last(int n) const { return step > 0 ? n - 1 : 0; }

  void meetWave(unsigned long path) {
    if (atWaveOperation++ == 0) wavePath = path;
    if (path != wavePath) fail("other lanes of the wave wait at a different wave operation");
    wait();
  }

  void wait() {
    int self = thread;
    advance();
    if (thread != self) emu_switch(&waiting[self], resumable());
  }

  // Returns the current thread's fiber, a new one if it has not started.
  Fiber resumable() {
    if (waiting[thread]) return waiting[thread];
    newStack = stacks.take();
    if (newStack) return newFiber(newStack, work);
    snprintf(request->failure, sizeof request->failure, "the host has no memory for another stack");
    stacks.reclaim();
    return host;
  }

  [[noreturn]] void leaveFor(Fiber next) {
    Fiber abandoned;
    emu_switch(&abandoned, next);
    __builtin_unreachable();
  }

  // The body of a fiber: runs threads until the next one has its own fiber.
  static void work() {
    Scheduler& s = *running;
    char* stack = s.newStack;
    bool more;
    do {
      s.request->kernel->run(s.args);
      s.ended[s.thread] = true;
      more = s.advance();
    } while (more && !s.waiting[s.thread]);
    s.stacks.give(stack);
    s.leaveFor(more ? s.waiting[s.thread] : s.host);
  }

  // Makes the next live thread current, or reports that the launch is over.
  __attribute__((always_inline)) bool advance() {
    do {
      if (thread != roundEnd) thread += step;
      else if (!endRound()) return false;
    } while (ended[thread]);
    threadIdx.x = thread;
    return true;
  }

  __attribute__((noinline)) bool endRound() {
    if (atWaveOperation) {
      if (atWaveOperation != lanes) failPartialWave();
      ballotResult = waveVotes;
      atWaveOperation = waveVotes = 0;
      parity ^= 1;
      startRound(wave);
    } else if (wave != last(waves)) {
      startRound(wave + step);
    } else if (atBarrier) {
      barrierResult = barrierVotes;
      atBarrier = barrierVotes = 0;
      startRound(first(waves));
    } else if (int(blockIdx.x) != last(gridDim.x)) {
      startBlock(blockIdx.x + step);
    } else {
      return false;
    }
    return true;
  }

  [[noreturn]] void failPartialWave() {
    int gone = 0;
    for (int i = 0; i < lanes; i++) gone += ended[wave * warpSize + i];
    fail("only %d lanes of the wave reach a wave operation: %d have exited and %d wait at __syncthreads",
         atWaveOperation, gone, lanes - atWaveOperation - gone);
  }

  void startRound(int w) {
    int base = w * warpSize, left = blockDim.x - base;
    wave = w;
    lanes = left < warpSize ? left : warpSize;
    threadIdx.x = thread = base + first(lanes);
    roundEnd = base + last(lanes);
  }

  void startBlock(int block) {
    blockIdx.x = block;
    memset(waiting, 0, blockDim.x * sizeof *waiting);
    memset(ended, 0, blockDim.x * sizeof *ended);
    poisonShared();
    startRound(first(waves));
  }

  void poisonShared() {
    char* begin = request->kernel->sharedBegin;
    size_t size = request->kernel->sharedEnd - begin, done = 0;
    for (; done < size && done < 2; done++) begin[done] = char(poison >> size_t(begin + done) % 2 * 8);
    for (; done < size; done *= 2) memcpy(begin + done, begin, done < size - done ? done : size - done);
  }

  Request* request;
  int step;  // 1 or -1
  int waves, wave, lanes, thread, roundEnd;

  int atWaveOperation, parity;
  unsigned long wavePath;
  Word waveVotes, ballotResult, exchanged[2][maxWave];

  int atBarrier, barrierVotes, barrierResult;
  unsigned long barrierPath;

  Fiber host, waiting[maxThreads];
  bool ended[maxThreads];
  char* newStack;
  Stacks<maxThreads> stacks;
  alignas(16) char args[maxArgBytes];
};

}  // namespace emu

// Stacks, and switching between them without a system call.
#pragma once

#include <sys/mman.h>

namespace emu {

// A suspended fiber is its stack pointer; its registers lie on the stack.
using Fiber = void**;

// Suspends the caller into *from and resumes to.
extern "C" __attribute__((visibility("hidden"))) void emu_switch(Fiber* from, Fiber to);

#if defined(__x86_64__)
// Six registers, the address to resume at, and the slot a call would have filled.
constexpr int savedWords = 8, resumeWord = 6, frameWord = 5;
asm(R"(
  .pushsection .text
  .p2align 4
emu_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");
#elif defined(__aarch64__)
constexpr int savedWords = 20, resumeWord = 1, frameWord = 0;
asm(R"(
  .pushsection .text
  .p2align 4
emu_switch:
  stp x29, x30, [sp, -160]!
  stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]
  stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]
  stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]
  ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]
  ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]
  ldp x29, x30, [sp], 160
  ret
  .popsection
)");
#endif

// Returns a fiber that will call entry, which must not return, on the stack
// that ends at top.
inline Fiber newFiber(char* top, void (*entry)()) {
  Fiber fiber = (Fiber)top - savedWords;
  fiber[resumeWord] = (void*)entry;
  fiber[frameWord] = nullptr;
  return fiber;
}

// Identifies the chain of calls that led here from the fiber's entry, so that
// two calls of one helper differ. The compiler's flags keep frame pointers and
// keep calls from being merged or duplicated.
inline __attribute__((always_inline)) unsigned long callPath() {
  struct Frame {
    Frame* caller;
    unsigned long returnAddress;
  };
  unsigned long path = 0;
  for (auto f = (Frame*)__builtin_frame_address(0); f->caller->caller; f = f->caller)
    path = path * 0x9e3779b1 + f->returnAddress;
  return path;
}

// A pool of stacks, each above a guard. It never shrinks.
template <int capacity>
class Stacks {
 public:
  // Returns the top of an unused stack, or null if memory has run out.
  char* take() { return idleCount ? idle[--idleCount] : create(); }

  void give(char* top) { idle[idleCount++] = top; }

  // Takes back the stacks of abandoned fibers.
  void reclaim() {
    for (idleCount = 0; idleCount < count; idleCount++) idle[idleCount] = all[idleCount];
  }

 private:
  static constexpr int size = 256 << 10, guard = 64 << 10;

  char* create() {
    void* base = mmap(nullptr, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (base == MAP_FAILED || mprotect((char*)base + guard, size, PROT_READ | PROT_WRITE)) return nullptr;
    // Staggered, or the tops of all stacks would compete for one set of the cache.
    char* top = (char*)base + guard + size - count % 64 * 320;
    return all[count++] = top;
  }

  char *all[capacity], *idle[capacity];
  int count, idleCount;
};

}  // namespace emu

// Turns a kernel's crashes, and what the compiler's checks find, into failures
// of the launch.
#pragma once

#include <signal.h>

#include "scheduler.h"

namespace emu {

static struct sigaction goHandlers[NSIG];

static void onSignal(int number, siginfo_t* info, void* context) {
  if (!running) return goHandlers[number].sa_sigaction(number, info, context);
  // This handler never returns, so it must unblock signals itself.
  pthread_sigmask(SIG_SETMASK, &((ucontext_t*)context)->uc_sigmask, nullptr);
  if (number == SIGFPE) running->fail("integer division by zero");
  if (number == SIGILL || number == SIGTRAP) running->fail("trap");
  running->fail("illegal address %p", info->si_addr);
}

__attribute__((constructor)) static void catchSignals() {
  struct sigaction action = {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;  // as Go requires
  sigfillset(&action.sa_mask);
  const int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  for (int number : caught) {
    sigaction(number, nullptr, &goHandlers[number]);
    sigaction(number, &action, nullptr);
  }
}

// Every report of -fsanitize starts with this.
struct Location {
  const char* file;
  unsigned line;
};

}  // namespace emu

#define EMU_CHECK(name, problem)                                                   \
  extern "C" EMU_PUBLIC void __ubsan_handle_##name##_abort(void* report, void*) { \
    auto at = (emu::Location*)report;                                              \
    emu::running->fail("%s:%u: " problem, at->file, at->line);                     \
  }
EMU_CHECK(type_mismatch_v1, "misaligned access")
EMU_CHECK(out_of_bounds, "array index out of bounds")

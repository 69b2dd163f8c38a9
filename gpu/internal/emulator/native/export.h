// EMU_EXPORT(name) describes a kernel to the runtime.
#pragma once

#include "abi.h"

// The linker's bounds of the module's uninitialised statics. A module has no
// start-up files, so these are just its __shared__ variables.
extern "C" __attribute__((visibility("hidden"))) char __bss_start[], _end[];

namespace emu {

template <class... P>
constexpr Parameter parametersOf[] = {{sizeof(P), alignof(P)}..., {0, 0}};

constexpr unsigned offsetOf(const Parameter* p, int i) { return i ? p->size + offsetOf(p + 1, i - 1) : 0; }

template <auto kernel>
struct Trampoline;

template <class... P, void (*kernel)(P...)>
struct Trampoline<kernel> {
  template <int i>
  static constexpr unsigned offset = offsetOf(parametersOf<P...>, i);

  template <int... i>
  __attribute__((no_sanitize("alignment"))) static void run(const char* args) {
    kernel(*(const P*)(args + offset<i>)...);
  }

  static constexpr Kernel description = {run<__integer_pack(sizeof...(P))...>, parametersOf<P...>, __bss_start, _end};
};

}  // namespace emu

#define EMU_EXPORT(name) \
  extern "C" EMU_PUBLIC const emu::Kernel emu_kernel_##name = emu::Trampoline<name>::description;

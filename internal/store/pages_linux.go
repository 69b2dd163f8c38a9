package store

import (
	"syscall"
	"unsafe"
)

// preferHugePages spares a fresh slice most of its page faults, which otherwise
// cost more than filling it. Even small results meet them, since the runtime
// keeps giving a small heap back to the system.
func preferHugePages(b []byte) {
	const hugePage = 2 << 20
	if len(b) < hugePage/16 {
		return
	}
	first := uintptr(unsafe.Pointer(&b[0]))
	start, end := first&^(hugePage-1), (first+uintptr(len(b))+hugePage-1)&^(hugePage-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_HUGEPAGE) // only advice
}

package store

import (
	"os"
	"syscall"
	"unsafe"
)

// preferHugePages spares a large, fresh slice most of its page faults, which
// otherwise cost more than filling it.
func preferHugePages(b []byte) {
	if len(b) < 4<<20 {
		return
	}
	toPageStart := -uintptr(unsafe.Pointer(&b[0])) % uintptr(os.Getpagesize())
	_ = syscall.Madvise(b[toPageStart:], syscall.MADV_HUGEPAGE) // only advice
}

//go:build amd64 || arm64

package emulator

import (
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

const supported = true

func threadID() int64 { return int64(syscall.Gettid()) }

func mapMemory(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func unmapMemory(memory []byte) error { return syscall.Munmap(memory) }

func openLibrary(path string, global bool) (uintptr, error) {
	if global {
		return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	}
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func findSymbol(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }

func callLauncher(entry uintptr, r *request) { purego.SyscallN(entry, uintptr(unsafe.Pointer(r))) }

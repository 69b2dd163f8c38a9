//go:build (windows || (linux && !android)) && (amd64 || arm64)

package dl

import "github.com/ebitengine/purego"

// Supported says whether this platform can load shared libraries.
const Supported = true

func register(target any, addr uintptr) { purego.RegisterFunc(target, addr) }

func call(addr uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(addr, args...)
	return result
}

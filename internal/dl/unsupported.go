//go:build !((windows || (linux && !android)) && (amd64 || arm64))

package dl

import (
	"errors"
	"fmt"
	"runtime"
)

// Supported says whether this platform can load shared libraries.
const Supported = false

const pathVariable = "LD_LIBRARY_PATH"

func open(string) (uintptr, error) {
	return 0, fmt.Errorf("%w on %s/%s", errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}

func systemFolders() []string { return nil }
func foreign(string) bool     { return false }

// Nothing can be opened, so nothing reaches these.
func symbol(uintptr, string) (uintptr, error) { panic(errors.ErrUnsupported) }
func unload(uintptr) error                    { panic(errors.ErrUnsupported) }
func register(any, uintptr)                   { panic(errors.ErrUnsupported) }
func call(uintptr, []uintptr) uintptr         { panic(errors.ErrUnsupported) }

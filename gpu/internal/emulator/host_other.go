//go:build !linux || !(amd64 || arm64)

package emulator

// Open fails here, so the functions below only let the package build.
const supported = false

func threadID() int64                             { return 0 }
func mapMemory(int) ([]byte, error)               { return nil, ErrUnsupported }
func unmapMemory([]byte) error                    { return ErrUnsupported }
func openLibrary(string, bool) (uintptr, error)   { return 0, ErrUnsupported }
func findSymbol(uintptr, string) (uintptr, error) { return 0, ErrUnsupported }
func callLauncher(uintptr, *request)              {}

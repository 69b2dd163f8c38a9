//go:build amd64 || arm64

package dl

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

const pathVariable = "PATH"

// A bare name comes from System32 only, never from the working folder.
func open(path string) (uintptr, error) {
	var flags uintptr = windows.LOAD_LIBRARY_SEARCH_SYSTEM32
	if filepath.IsAbs(path) {
		flags = windows.LOAD_WITH_ALTERED_SEARCH_PATH
	}
	handle, err := windows.LoadLibraryEx(path, 0, flags)
	return uintptr(handle), err
}

func unload(handle uintptr) error { return windows.FreeLibrary(windows.Handle(handle)) }

func symbol(handle uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(handle), name)
}

func systemFolders() []string {
	system32, err := windows.GetSystemDirectory()
	if err != nil {
		return nil
	}
	return []string{system32}
}

// Windows keeps the libraries of other processors in folders of their own.
func foreign(string) bool { return false }

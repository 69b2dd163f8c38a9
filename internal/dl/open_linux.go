//go:build !android && (amd64 || arm64)

package dl

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
)

const pathVariable = "LD_LIBRARY_PATH"

// Symbols stay local, so that two versions of a library can share a process.
func open(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
}

func unload(handle uintptr) error { return purego.Dlclose(handle) }

func symbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }

// systemFolders returns the folders that the loader's cache mentions, then the
// usual ones for systems without a cache.
func systemFolders() []string {
	var folders []string
	cache, _ := os.ReadFile("/etc/ld.so.cache")
	// Every format of the cache holds its paths as C strings.
	for text := range strings.SplitSeq(string(cache), "\x00") {
		if strings.HasPrefix(text, "/") && strings.Contains(text, ".so") {
			folders = append(folders, filepath.Dir(text))
		}
	}
	return append(folders, "/usr/lib64", "/usr/lib", "/usr/lib/wsl/lib", "/run/opengl-driver/lib")
}

// foreign reports whether path is a library for another processor, such as the
// 32-bit copies that sit beside 64-bit ones.
func foreign(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var header [20]byte
	if _, err := io.ReadFull(f, header[:]); err != nil || string(header[:4]) != "\x7fELF" {
		return false
	}
	machines := map[string]uint16{"amd64": 62, "arm64": 183}
	return binary.LittleEndian.Uint16(header[18:]) != machines[runtime.GOARCH]
}

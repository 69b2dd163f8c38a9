// Package dl finds shared libraries, loads them and binds their functions,
// without cgo.
package dl

import (
	"errors"
	"fmt"
	"unsafe"
)

// Handle is a C pointer that Go only passes back.
type Handle uintptr

// Library is a loaded shared library.
type Library struct {
	path   string
	handle uintptr
}

// Open loads the library at path. The system's loader looks up a bare name.
func Open(path string) (*Library, error) {
	handle, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", path, err)
	}
	return &Library{path, handle}, nil
}

// Load opens the library at path and binds t to it. The companions are opened
// first, so that the library gets them when it asks for them by name.
func Load(path string, t *Table, companions ...string) error {
	var skipped []error
	for _, companion := range companions {
		// The loader may have another copy, so this matters only if path fails.
		_, err := Open(companion)
		skipped = append(skipped, err)
	}
	lib, err := Open(path)
	if err != nil {
		return errors.Join(err, errors.Join(skipped...))
	}
	return lib.Bind(t)
}

// Bind points each function of t at the library's symbol of that name.
func (l *Library) Bind(t *Table) error {
	for _, f := range t.Funcs {
		addr, err := symbol(l.handle, f.Name)
		if err != nil {
			return fmt.Errorf("%s has no function %s", l.path, f.Name)
		}
		if fast, ok := f.target.(fastFunc); ok {
			fast.set(addr)
		} else {
			register(f.target, addr)
		}
	}
	return nil
}

// Unload lets go of the library, which then runs its exit handlers, as Go does not
// at exit. GPU libraries do not survive it.
func (l *Library) Unload() error { return unload(l.handle) }

// Symbol returns the address of a function or variable, if the library has it.
func (l *Library) Symbol(name string) (addr uintptr, found bool) {
	addr, err := symbol(l.handle, name)
	return addr, err == nil
}

// GoString copies a C string. It is empty for nil.
func GoString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

// CString returns a NUL-terminated copy of s.
func CString(s string) *byte {
	return &append([]byte(s), 0)[0]
}

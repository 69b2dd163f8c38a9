//go:build unix

package simd

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/spargo-la/spargo/internal/store"
)

// fenced returns a copy of an array that ends, or else starts, at a page that cannot be touched.
func fenced(t *testing.T, a store.Array, atEnd bool) store.Array {
	data, page := store.View[byte](a), os.Getpagesize()
	size := (len(data)/page + 1) * page
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	open := all[page:][:size]
	if err := unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	if atEnd {
		open = open[size-len(data):]
	}
	return store.Host(open[:copy(open, data)])
}

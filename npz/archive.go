package npz

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// archive is a zip file of NumPy arrays.
type archive struct {
	members map[string]*zip.File
	size    int64
}

func openArchive(r io.ReaderAt, size int64) *archive {
	z, err := zip.NewReader(marking{r}, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths
		if _, failed := errors.AsType[readerError](err); !failed {
			start := make([]byte, len(npyMagic))
			n, _ := r.ReadAt(start, 0)
			fault.Check(checkMagic(start[:n]))
		}
		fault.Check(classify(err))
	}
	z.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser {
		return flate.NewReader(bufio.NewReaderSize(r, int(min(size, 64<<10))))
	})
	a := &archive{map[string]*zip.File{}, size}
	for _, f := range z.File {
		name := strings.TrimSuffix(f.Name, ".npy")
		require(!a.has(name), "the archive has two arrays named %.60q", name)
		a.members[name] = f
	}
	return a
}

// checkMagic says what a file that starts so is, unless it is a zip archive.
func checkMagic(start []byte) error {
	switch s := string(start); {
	case strings.HasPrefix(s, "PK"):
		return nil
	case s == "":
		return malformed("the file is empty")
	case s == npyMagic:
		return malformed("the file is one array from numpy.save, not a matrix from scipy.sparse.save_npz")
	}
	return malformed("the file is not a zip archive: it starts with %q", start)
}

// marking tells the failures of a reader from those of the data that it gave.
type marking struct{ io.ReaderAt }

type readerError struct{ error }

func (m marking) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset > 1<<62 {
		return 0, zip.ErrFormat
	}
	n, err := m.ReaderAt.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = readerError{err}
	}
	return n, err
}

// classify makes an error from the archive ErrFormat, unless it is the reader's own.
func classify(err error) error {
	if own, ok := errors.AsType[readerError](err); ok {
		return own.error
	}
	switch {
	case err == nil || errors.Is(err, ErrFormat):
		return err
	case errors.Is(err, zip.ErrAlgorithm):
		return malformed("the zip archive's compression is not deflate; save the matrix again with save_npz")
	}
	return malformed("the zip archive is truncated or damaged: %v", err)
}

func (a *archive) has(name string) bool { return a.members[name] != nil }

// array is a member of an archive whose header has been read.
type array struct {
	header
	name     string
	elements io.Reader
	stored   int // the bytes that it takes in the archive
}

// open reads the header of an array that must have that many dimensions, if any are given.
func (a *archive) open(name string, dimensions ...int) *array {
	if !a.has(name) {
		fault.Check(malformed("the archive has no array %q, as one from scipy.sparse.save_npz would, but only %.200s",
			name, fmt.Sprintf("%q", slices.Sorted(maps.Keys(a.members)))))
	}
	f := a.members[name]
	x := &array{name: name, stored: int(min(f.CompressedSize64, uint64(a.size)))}
	const encrypted = 1
	x.require(f.Flags&encrypted == 0, "it is encrypted")
	var err error
	var length int
	if x.elements, err = f.Open(); err == nil {
		x.header, length, err = readHeader(x.elements)
	}
	x.check(err)
	x.require(uint64(length)+uint64(store.Times(x.count(), x.size)) == f.UncompressedSize64,
		"its shape is %.60s and its type %v, but it has %d bytes of elements", tuple(x.shape), x.dtype, f.UncompressedSize64-uint64(length))
	x.require(dimensions == nil || slices.Contains(dimensions, len(x.shape)), "it cannot have the shape %.60s", tuple(x.shape))
	return x
}

// check abandons the read if err is not nil, and names the array.
func (x *array) check(err error) {
	if err != nil {
		fault.Check(fmt.Errorf("%s.npy: %w", x.name, classify(err)))
	}
}

func (x *array) require(ok bool, format string, args ...any) {
	if !ok {
		x.check(malformed(format, args...))
	}
}

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/files"
	"github.com/spargo-la/spargo/internal/progress"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/npz"
)

// stream is the name of standard input or output.
const stream = "-"

// zipMagic starts every npz file, and no Matrix Market one.
const zipMagic = "PK"

// read reads a matrix in either format, whatever the file's name.
func (a *app) read(path string) (spargo.Matrix, error) {
	name, size := path, int64(0)
	if path == stream {
		name = "standard input"
	} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	var m spargo.Matrix
	err := a.step("reading "+filepath.Base(name), int(size), func(bar *progress.Bar) (err error) {
		if path == stream {
			if m, err = readStream(a.stdin); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		}
		m, err = files.Read(path, func(f *os.File, _ int64) (spargo.Matrix, error) { // waits, if it is a named pipe
			if size == 0 {
				return readStream(f)
			}
			return readSized(io.NewSectionReader(&meteredFile{file: f, bar: bar}, 0, size))
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func readStream(r io.Reader) (spargo.Matrix, error) {
	buffered := bufio.NewReader(r)
	switch magic, err := buffered.Peek(len(zipMagic)); {
	case err != nil && err != io.EOF:
		return nil, err
	case string(magic) == zipMagic:
		return npz.Read(buffered)
	}
	return mtx.Read(buffered)
}

func readSized(r *io.SectionReader) (spargo.Matrix, error) {
	magic := make([]byte, len(zipMagic))
	if _, err := r.ReadAt(magic, 0); err == nil && string(magic) == zipMagic {
		return npz.ReadAt(r, r.Size())
	}
	return mtx.Read(r)
}

// meteredFile shows how much of a file has been read.
type meteredFile struct {
	file  *os.File
	bar   *progress.Bar
	bytes atomic.Int64
}

func (m *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(p, offset)
	m.bar.Set(int(m.bytes.Add(int64(n))))
	return n, err
}

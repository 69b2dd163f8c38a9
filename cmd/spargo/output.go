package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/files"
	"github.com/spargo-la/spargo/internal/progress"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/npz"
)

// encoding is how a matrix is to be written.
type encoding struct {
	market []mtx.Option
	scipy  []npz.Option
}

// matrixFormats are named by their extensions.
var matrixFormats = map[string]func(encoding, io.Writer, spargo.Matrix) error{
	"mtx": func(e encoding, w io.Writer, m spargo.Matrix) error { return mtx.Write(w, m, e.market...) },
	"mtx.gz": func(e encoding, w io.Writer, m spargo.Matrix) error {
		z := gzip.NewWriter(w)
		if err := mtx.Write(z, m, e.market...); err != nil {
			return err
		}
		return z.Close()
	},
	"npz": func(e encoding, w io.Writer, m spargo.Matrix) error { return npz.Write(w, m, e.scipy...) },
}

// settleFormat gives a --format flag that was left out its value: path's
// extension, or the format for standard output.
func settleFormat[T any](format *choice[T], path, forStream string) error {
	if path == stream {
		format.word = cmp.Or(format.word, forStream)
	}
	for word := range format.words {
		if !format.given() && strings.HasSuffix(strings.ToLower(path), "."+word) {
			format.word = word
		}
	}
	if !format.given() {
		return usagef("%q does not end in a known format: name one of %s, by extension or with --format", path, format.list())
	}
	return nil
}

// checkOutput fails if writing to path would, or if that would lose an input.
// It comes before the work, so that none is wasted.
func (a *app) checkOutput(path string, inputs ...string) error {
	if path == stream {
		return nil
	}
	if old, err := os.Stat(path); err == nil {
		if slices.ContainsFunc(inputs, func(input string) bool { return names(input, a.stdin, old) }) {
			return usagef("%s is an input, and would be lost: name another output", path)
		}
		if names(stream, a.stdout, old) { // the shell may be appending to it
			return usagef("%s is standard output: name it %s", path, stream)
		}
	}
	possible := errors.New("the file can be written")
	if err := files.Replace(path, func(io.Writer) error { return possible }); !errors.Is(err, possible) {
		return err
	}
	return nil
}

// names reports whether path, or the standard stream if it stands for that, is the given file.
func names(path string, standard any, file os.FileInfo) bool {
	info, err := os.Stat(path)
	if f, ok := standard.(*os.File); ok && path == stream {
		info, err = f.Stat()
	}
	return err == nil && os.SameFile(file, info)
}

// write replaces the file at path in one step, or writes to standard output.
func (a *app) write(path string, content func(io.Writer) error) error {
	if path == stream { // no bar, which would mingle with it
		quiet := *a
		quiet.stderr = io.Discard
		return quiet.step("", 0, func(*progress.Bar) error { return content(a.stdout) })
	}
	return files.Replace(path, func(w io.Writer) error {
		return a.step("writing "+filepath.Base(path), 0, func(bar *progress.Bar) error {
			return content(&meteredWriter{w: w, bar: bar})
		})
	})
}

// reportTo returns where a report goes, given the command's output.
func (a *app) reportTo(output string) io.Writer {
	if output == stream {
		return a.stderr
	}
	return a.stdout
}

// meteredWriter shows how much has been written.
type meteredWriter struct {
	w     io.Writer
	bar   *progress.Bar
	bytes int
}

func (m *meteredWriter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	m.bytes += n
	m.bar.Note(fmt.Sprintf("%d MB", m.bytes/1e6))
	return n, err
}

// written is the report of a command whose result is its output.
type written struct {
	Output string `json:"output"`
	Format string `json:"format"`
	Rows   int    `json:"rows"`
	Cols   int    `json:"cols"`
	Type   string `json:"type"`
}

func (written) String() string { return "" }

func (a *app) reportWritten(path, format string, m spargo.Matrix) error {
	rows, cols := m.Dims()
	return a.report(a.reportTo(path), written{path, format, rows, cols, m.Type().String()})
}

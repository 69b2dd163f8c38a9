package npz

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// ReadFile is ReadAt for the file at path, or Read if that is a pipe. Errors name the file.
func ReadFile(path string) (spargo.Matrix, error) {
	return files.Read(path, func(f *os.File, size int64) (spargo.Matrix, error) {
		if size == 0 {
			return Read(f)
		}
		return ReadAt(f, size)
	})
}

// Read is ReadAt for all of r. A zip archive's directory is at its end, so Read
// first copies r into memory, within the memory limit.
func Read(r io.Reader) (spargo.Matrix, error) {
	start, err := io.ReadAll(io.LimitReader(r, int64(len(npyMagic))))
	if err != nil {
		return nil, err
	}
	if err := checkMagic(start); err != nil {
		return nil, err
	}
	limit := cpu.Device{}.Limit()
	all, err := io.ReadAll(io.MultiReader(bytes.NewReader(start), io.LimitReader(r, int64(limit))))
	switch {
	case err != nil:
		return nil, err
	case len(all) > limit:
		return nil, fault.New(fault.ErrTooLarge, "the archive is longer than the limit of %d bytes", limit)
	}
	return ReadAt(bytes.NewReader(all), int64(len(all)))
}

// ReadAt reads one matrix from the archive of the given size in r. Several
// goroutines may call r at once, and together read about size bytes.
//
// The formats csr, csc and coo give the matrix of that package. bsr and dia give
// a *coo.Matrix, but a dia that is just a square's main diagonal gives a
// *diag.Matrix. A one-dimensional array gives one column. Floating-point values
// keep their type, except that long doubles are rounded to double precision;
// integers and bools become float64.
//
// Malformed or truncated input is ErrFormat. A matrix that would pass the memory
// limit is spargo.ErrTooLarge. Other errors are r's own.
func ReadAt(r io.ReaderAt, size int64) (m spargo.Matrix, err error) {
	defer fault.Catch(&err)
	s := openSaved(openArchive(r, size))
	switch s.data.valueType() {
	case promote.Float16:
		return readAs[float16.Float16](s), nil
	case promote.Float32:
		return readAs[float32](s), nil
	case promote.Complex64:
		return readAs[complex64](s), nil
	case promote.Complex128:
		return readAs[complex128](s), nil
	default:
		return readAs[float64](s), nil
	}
}

// saved is what the archives of all formats have.
type saved struct {
	*archive
	format     string
	rows, cols int
	vector     bool // the shape has only rows
	data       *array
}

// dataDimensions has the formats, each with the dimensions of its array of values.
var dataDimensions = map[string]int{"csr": 1, "csc": 1, "coo": 1, "dia": 2, "bsr": 3}

func openSaved(a *archive) *saved {
	s := &saved{archive: a, format: a.open("format", 0, 1).text()}
	require(dataDimensions[s.format] > 0, "the format is %q, which is none of csr, csc, coo, dia, bsr", s.format)
	shape := a.open("shape", 1)
	s.vector = shape.count() == 1 && dataDimensions[s.format] == 1
	shape.require(s.vector || shape.count() == 2, "a %s of %d dimensions is not a matrix", s.format, shape.count())
	sizes := append(integers[int](shape), 1)
	s.rows, s.cols = sizes[0], sizes[1]
	shape.require(s.rows >= 0 && s.cols >= 0, "%d×%d has a negative size", s.rows, s.cols)
	fault.Check(store.CheckDims(s.rows, s.cols))
	s.data = a.open("data", dataDimensions[s.format])
	return s
}

func readAs[T promote.Element](s *saved) spargo.Matrix {
	m := map[string]func(*saved) *store.Matrix{
		"csr": readCompressed[T], "csc": readCompressed[T], "coo": readCOO[T], "dia": readDIA[T], "bsr": readBSR[T],
	}[s.format](s)
	if s.data.kind == 'b' {
		m = joinTruths(m)
	}
	return fault.Must(spargo.Eval(expr.Stored(m)))
}

// checkSize raises ErrTooLarge if that many of the file's values cannot be stored so.
func (s *saved) checkSize(kind store.Kind, rows, cols, entries int) {
	(&store.Matrix{Kind: kind, Type: s.data.valueType(), Rows: rows, Cols: cols, Len: entries}).CheckSize(cpu.Device{}.Limit())
}

// consistent raises a constructor's complaint about the file's arrays as ErrFormat.
func consistent(err error) {
	if errors.Is(err, fault.ErrData) {
		err = malformed("%s", strings.TrimPrefix(err.Error(), fault.ErrData.Error()+": "))
	}
	fault.Check(err)
}

// Package filetest holds what the tests of the file formats share.
package filetest

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
)

// Same reports whether a and b have the same shape and cells. A NaN equals a NaN.
func Same(a, b spargo.Matrix) bool { return sameCells(cells(a), cells(b)) }

// cells returns the shape and then the cells of m, computed in its own precision.
func cells(m spargo.Matrix) []complex128 {
	d := fault.Must(spargo.ToDense[complex128](fault.Must(spargo.Eval(m))))
	rows, cols := d.Dims()
	return append([]complex128{complex(float64(rows), 0), complex(float64(cols), 0)}, d.Raw()...)
}

func sameCells(a, b []complex128) bool {
	return slices.EqualFunc(a, b, func(x, y complex128) bool {
		return cmp.Compare(real(x), real(y)) == 0 && cmp.Compare(imag(x), imag(y)) == 0
	})
}

// Allocated returns the bytes that work allocates.
func Allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// PublicMatrices reads the files under SPARGO_MATRICES that have the extension,
// and compares them with its expected.tsv. A bad file must give errFormat.
func PublicMatrices(t *testing.T, extension string, read func(path string) (spargo.Matrix, error), errFormat error) {
	folder := os.Getenv("SPARGO_MATRICES")
	if folder == "" {
		t.Skip("SPARGO_MATRICES does not name a folder of public matrices")
	}
	table, err := os.ReadFile(filepath.Join(folder, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	files := 0
	for line := range strings.Lines(string(table)) {
		if row := strings.Fields(line); len(row) >= 2 && strings.Contains(row[0], extension) {
			files++
			t.Run(row[0], func(t *testing.T) {
				m, err := read(filepath.Join(folder, row[0]))
				switch {
				case row[1] == "error" && !errors.Is(err, errFormat), row[1] != "error" && err != nil:
					t.Errorf("got %v, want %s", err, row[1])
				case err == nil:
					checkFigures(t, m, row[2:])
				}
			})
		}
	}
	if files == 0 {
		t.Errorf("expected.tsv lists no %s file", extension)
	}
}

func checkFigures(t *testing.T, m spargo.Matrix, figures []string) {
	_, _, values := fault.Must(spargo.ToCSR[complex128](m)).Raw()
	var sum complex128
	var squares float64
	for _, v := range values {
		sum, squares = sum+v, squares+real(v)*real(v)+imag(v)*imag(v)
	}
	rows, cols := m.Dims()
	norm, tolerance := math.Sqrt(squares), 1e-10
	if norm < math.Inf(1) {
		tolerance *= norm
	}
	for k, name := range []string{"rows", "columns", "real sum", "imaginary sum", "norm"} {
		got := []float64{float64(rows), float64(cols), real(sum), imag(sum), norm}[k]
		want := fault.Must(strconv.ParseFloat(figures[k], 64))
		if cmp.Compare(got, want) != 0 && (k < 2 || !(math.Abs(got-want) <= tolerance)) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

package mtx

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
)

func TestPublicMatrices(t *testing.T) {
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
		if row := strings.Fields(line); len(row) >= 2 && strings.Contains(row[0], ".mtx") {
			files++
			t.Run(row[0], func(t *testing.T) { checkPublicMatrix(t, filepath.Join(folder, row[0]), row[1], row[2:]) })
		}
	}
	if files == 0 {
		t.Error("expected.tsv lists no Matrix Market file")
	}
}

func checkPublicMatrix(t *testing.T, path, result string, figures []string) {
	m, err := ReadFile(path)
	if result == "error" {
		if !errors.Is(err, ErrFormat) {
			t.Fatalf("got %v, want ErrFormat", err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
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
		if !same(complex(got, 0), complex(want, 0)) && (k < 2 || !(math.Abs(got-want) <= tolerance)) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

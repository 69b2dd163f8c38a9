package mtx

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files/filetest"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// checkRoundTrip fails unless m reads back as its widened self. It returns what was read.
func checkRoundTrip(t *rapid.T, m spargo.Matrix, options ...Option) spargo.Matrix {
	defer useBlocks(rapid.IntRange(1, 200).Draw(t, "block size"))()
	var buf bytes.Buffer
	if err := Write(&buf, m, options...); err != nil {
		t.Fatal(err)
	}
	text := buf.String()
	back, err := Read(&buf)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	if !filetest.Same(back, m) {
		t.Fatalf("got %v, want %v from\n%s", back, m, text)
	}
	return back
}

func TestRoundTripIsExact(t *testing.T) {
	size := rapid.IntRange(0, 5)
	rapid.Check(t, func(t *rapid.T) {
		m := filetest.Draw(t, size.Draw(t, "rows"), size.Draw(t, "columns"), filetest.AnyReal)
		if got, want := checkRoundTrip(t, m).Type(), promote.Result(m.Type(), promote.Float64); got != want {
			t.Fatalf("got type %v, want %v", got, want)
		}
	})
}

func TestRoundTripWithSymmetry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 5).Draw(t, "order")
		a := filetest.Draw(t, n, n, rapid.Map(rapid.IntRange(-8, 8), func(k int) float64 { return float64(k) / 4 }))
		a = fault.Must(spargo.Eval(a))
		checkRoundTrip(t, spargo.Add(a, spargo.Transpose(a)), Symmetric)
		checkRoundTrip(t, spargo.Sub(a, spargo.Transpose(a)), SkewSymmetric)
		checkRoundTrip(t, spargo.Add(a, spargo.Adjoint(a)), Hermitian)
	})
}

func TestLargeArrayRoundTrip(t *testing.T) {
	const n = 300 // several bands of rows, on several cores
	cells := make([]complex128, n*n)
	for e := range cells {
		cells[e] = complex(float64(e), 1/float64(e+1))
	}
	a := fault.Must(dense.New(n, n, cells))
	for want, options := range map[spargo.Matrix][]Option{
		fault.Must(dense.New(n/2, 2*n, cells)):                    nil,
		fault.Must(spargo.Eval(spargo.Add(a, spargo.Adjoint(a)))): {Hermitian},
	} {
		var buf bytes.Buffer
		fault.Check(Write(&buf, want, options...))
		if describe(Read(&buf)) != describe(want, nil) {
			t.Errorf("options %v: the matrix changed", options)
		}
	}
}

func of(rows ...[]float64) spargo.Matrix { return dense.Of(rows) }

func sparse(m spargo.Matrix) spargo.Matrix { return spargo.Prune(m, 0) }

func TestWrittenText(t *testing.T) {
	duplicates := fault.Must(coo.New(2, 2, []int32{1, 0, 1, 0}, []int32{0, 1, 0, 0}, []float32{1, 3, 2, 0}))
	for _, c := range []struct {
		m           spargo.Matrix
		options     []Option
		kind, lines string
	}{
		{of([]float64{1, -2}, []float64{2, 3}), nil, "array real general", "2 2|1|2|-2|3"},
		{fill.Identity(2), nil, "coordinate real general", "2 2 2|1 1 1|2 2 1"},
		{fill.Zero(math.MaxInt32, 3), nil, "coordinate real general", "2147483647 3 0"},
		{diag.New([]float32{0.1}), nil, "coordinate real general", "1 1 1|1 1 0.10000000149011612"},
		{of([]float64{math.Copysign(0, -1), math.Inf(-1), math.NaN(), 1e300}), nil, "array real general", "1 4|-0|-inf|nan|1e+300"},
		{duplicates, nil, "coordinate real general", "2 2 4|2 1 1|1 2 3|2 1 2|1 1 0"},
		{duplicates, []Option{Hermitian}, "coordinate real symmetric", "2 2 2|1 1 0|2 1 3"},
		{of([]float64{0, -2}, []float64{2, 0}), []Option{Integer, SkewSymmetric}, "array integer skew-symmetric", "2 2|2"},
		{of([]float64{1e20, -1e18}), []Option{Integer}, "array integer general", "1 2|100000000000000000000|-1000000000000000000"},
		{diag.New([]complex64{3}), []Option{Integer, Hermitian}, "coordinate integer symmetric", "1 1 1|1 1 3"},
		{of([]float64{0, 1}, []float64{1, 1}), []Option{Pattern, Symmetric}, "coordinate pattern symmetric", "2 2 2|2 1|2 2"},
		{diag.New([]float64{math.NaN()}), []Option{Symmetric}, "coordinate real symmetric", "1 1 1|1 1 nan"},
	} {
		var buf bytes.Buffer
		err := Write(&buf, c.m, c.options...)
		if want := file("matrix "+c.kind, c.lines); err != nil || buf.String() != want {
			t.Errorf("got %q, %v; want %q", buf.String(), err, want)
		}
	}
}

func TestWriteRefusesBeforeWriting(t *testing.T) {
	triangular, imaginary := of([]float64{1, 1}, []float64{0, 1}), diag.New([]complex128{1i})
	for name, c := range map[string]struct {
		m       spargo.Matrix
		options []Option
		want    error
	}{
		"nil":                  {nil, nil, spargo.ErrData},
		"bad expression":       {spargo.Add(triangular, imaginary), nil, spargo.ErrShape},
		"too many rows":        {kron.Product(fill.Identity(1<<20), fill.Identity(1<<20)), nil, spargo.ErrTooLarge},
		"not square":           {fill.Zero(1, 2), []Option{Symmetric}, spargo.ErrShape},
		"dense, not symmetric": {triangular, []Option{Symmetric}, spargo.ErrData},
		"absent mirror":        {sparse(triangular), []Option{Symmetric}, spargo.ErrData},
		"skew diagonal":        {fill.Identity(2), []Option{SkewSymmetric}, spargo.ErrData},
		"hermitian diagonal":   {imaginary, []Option{Hermitian}, spargo.ErrData},
		"fraction":             {of([]float64{0.5}), []Option{Integer}, spargo.ErrData},
		"infinite integer":     {of([]float64{math.Inf(1)}), []Option{Integer}, spargo.ErrData},
		"imaginary integer":    {imaginary, []Option{Integer}, spargo.ErrData},
		"pattern with values":  {of([]float64{2}), []Option{Pattern}, spargo.ErrData},
		"two symmetries":       {fill.Zero(1, 1), []Option{Symmetric, Hermitian}, spargo.ErrData},
		"two fields":           {fill.Zero(1, 1), []Option{Integer, Pattern}, spargo.ErrData},
		"skew pattern":         {fill.Zero(1, 1), []Option{SkewSymmetric, Pattern}, spargo.ErrData},
	} {
		var buf bytes.Buffer
		if err := Write(&buf, c.m, c.options...); !errors.Is(err, c.want) || buf.Len() > 0 {
			t.Errorf("%s: got %v after writing %q, want %v", name, err, buf.String(), c.want)
		}
	}
}

// fullDisk takes a number of writes, and fails the rest.
type fullDisk struct{ writes int }

var errFull = errors.New("disk full")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.writes--; d.writes < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWriteReturnsTheWritersError(t *testing.T) {
	defer useBlocks(1)()
	for writes := range 21 {
		if err := Write(&fullDisk{writes}, fill.Identity(20)); !errors.Is(err, errFull) {
			t.Errorf("after %d writes: got %v", writes, err)
		}
	}
}

func TestWriteFileReplacesOrLeavesIntact(t *testing.T) {
	for _, name := range []string{"a.mtx", "a.mtx.gz", "A.MTX.GZ"} {
		path := filepath.Join(t.TempDir(), name)
		fault.Check(WriteFile(path, fill.Identity(100)))
		fault.Check(WriteFile(path, of([]float64{1, 2})))
		if err := WriteFile(path, fill.Identity(2), SkewSymmetric); !errors.Is(err, spargo.ErrData) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", name, err)
		}
		if got := describe(ReadFile(path)); got != "1×2 [1 2]" {
			t.Errorf("%s holds %s", name, got)
		}
		if plain := fault.Must(os.ReadFile(path))[0] == '%'; plain != (name == "a.mtx") {
			t.Errorf("%s: plain text is %v", name, plain)
		}
		if left := fault.Must(os.ReadDir(filepath.Dir(path))); len(left) != 1 {
			t.Errorf("the folder holds %v", left)
		}
	}
	if err := WriteFile(filepath.Join(t.TempDir(), "absent", "a.mtx"), fill.Identity(1)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing folder: got %v", err)
	}
}

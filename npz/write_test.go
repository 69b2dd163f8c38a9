package npz

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files/filetest"
	"github.com/spargo-la/spargo/internal/store"
)

func stored(m spargo.Matrix) *store.Matrix { return expr.Of(fault.Must(spargo.Eval(m))).Stored }

var formatOf = map[store.Kind]string{
	store.Zero: "coo", store.Fill: "dia", store.Diag: "dia", store.Dense: "csr", store.COO: "coo", store.CSR: "csr", store.CSC: "csc"}

func TestRoundTripIsExact(t *testing.T) {
	size := rapid.IntRange(0, 9)
	rapid.Check(t, func(t *rapid.T) {
		defer useBlocks(rapid.IntRange(1, 200).Draw(t, "block size"))()
		m := filetest.Draw(t, size.Draw(t, "rows"), size.Draw(t, "columns"), filetest.AnyReal)
		back, err := Read(bytes.NewReader(written(m, rapid.SliceOf(rapid.SampledFrom([]Option{Uncompressed, SpMatrix})).Draw(t, "options")...)))
		if err != nil {
			t.Fatal(err)
		}
		got, want := stored(back), stored(m)
		if got.Type != elem.Computed(want.Type) || formatOf[got.Kind] != formatOf[want.Kind] || !filetest.Same(back, m) {
			t.Fatalf("got %v, want %v", back, m)
		}
		if got.Kind == want.Kind && got.Type == want.Type {
			for k, array := range got.Arrays() {
				if !bytes.Equal(store.View[byte](*array), store.View[byte](*want.Arrays()[k])) {
					t.Fatalf("array %d of %v has other bits", k, m)
				}
			}
		}
	})
}

func TestExchangeWithSciPy(t *testing.T) {
	defer useBlocks(40)() // so that SciPy meets joined streams
	x := filetest.NewExchange(t)
	offer := func(all []spargo.Matrix, class string, options ...Option) {
		for _, m := range all {
			name := fmt.Sprintf("%s_%s-%v.npz", formatOf[stored(m).Kind], class, elem.Computed(m.Type()))
			fault.Check(WriteFile(x.Offer(m, name), m, options...))
		}
	}
	offer(filetest.Samples(4, 4, filetest.AnyReal), "array")
	offer(filetest.Samples(3, 5, filetest.AnyReal), "matrix", Uncompressed, SpMatrix)
	offer(filetest.Samples(0, 0, filetest.AnyReal), "array")
	x.Run("npz", ReadFile)
}

func TestBytesDoNotDependOnThreads(t *testing.T) {
	defer useBlocks(4 << 10)()
	m := tridiagonal(20000)
	want := written(m)
	defer spargo.SetThreads(spargo.SetThreads(1))
	if !bytes.Equal(written(m), want) {
		t.Error("one thread writes other bytes")
	}
	if plain := len(written(m, Uncompressed)); len(want) > plain/2 {
		t.Errorf("%d bytes are compressed only to %d", plain, len(want))
	}
}

func TestWriteRefusesBeforeWriting(t *testing.T) {
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(1 << 20))
	for _, c := range []struct {
		m       spargo.Matrix
		options []Option
		want    error
	}{
		{nil, nil, spargo.ErrData},
		{fill.Identity(1), []Option{0}, spargo.ErrData},
		{spargo.Add(fill.Identity(1), fill.Identity(2)), nil, spargo.ErrShape},
		{fill.Zero(1<<31, 1), nil, spargo.ErrTooLarge},
		{fill.Identity(1 << 20), nil, spargo.ErrTooLarge},
	} {
		var buf bytes.Buffer
		if err := Write(&buf, c.m, c.options...); !errors.Is(err, c.want) || buf.Len() > 0 {
			t.Errorf("%v: got %v and %d bytes, want %v", c.m, err, buf.Len(), c.want)
		}
	}
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestWriteReturnsTheWritersError(t *testing.T) {
	defer useBlocks(4 << 10)()
	m := tridiagonal(5000)
	for _, options := range [][]Option{nil, {Uncompressed}} {
		size := len(written(m, options...))
		for _, room := range []int{0, size / 3, size / 2, size - 1} {
			if err := Write(&fullDisk{room}, m, options...); !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("%v with room for %d of %d bytes: got %v", options, room, size, err)
			}
		}
	}
}

func TestWriteFileReplacesOrLeavesIntact(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npz")
	fault.Check(WriteFile(path, fill.Identity(100)))
	fault.Check(WriteFile(path, tridiagonal(3)))
	if err := WriteFile(path, nil); !errors.Is(err, spargo.ErrData) || !strings.HasPrefix(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if !slices.Equal(fault.Must(os.ReadFile(path)), written(tridiagonal(3))) {
		t.Error("the file is not the last good one")
	}
}

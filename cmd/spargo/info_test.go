package main

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/fault"
)

func TestFactsAgreeWithTheCells(t *testing.T) {
	conformance.Check(t, 1000, func(t *rapid.T) {
		rows, cols := rapid.IntRange(0, 9).Draw(t, "rows"), rapid.IntRange(0, 9).Draw(t, "cols")
		if rapid.Bool().Draw(t, "square") {
			cols = rows
		}
		b, cells := coo.NewBuilder[float64](rows, cols), map[[2]int]float64{}
		add := func(i, j int, v float64) {
			b.Add(i, j, v)
			cells[[2]int{i, j}] += v
		}
		mirror := float64(rapid.IntRange(-1, 2).Draw(t, "mirror"))
		for range rapid.IntRange(0, rows*cols).Draw(t, "entries") {
			i, j, v := rapid.IntRange(0, rows-1).Draw(t, "i"), rapid.IntRange(0, cols-1).Draw(t, "j"), float64(rapid.IntRange(-1, 1).Draw(t, "v"))
			if add(i, j, v); rows == cols && mirror != 0 {
				add(j, i, mirror*v)
			}
		}
		m := fault.Must(b.Matrix())

		want := facts{Rows: rows, Cols: cols, Type: "float64", Kind: "coo", Entries: len(cells), Duplicates: m.NNZ() - len(cells),
			Symmetry: general, SymmetricPattern: rows == cols}
		lengths, symmetric, skew, squares := make([]int, rows), rows == cols, rows == cols, 0.0
		for at, v := range cells {
			i, j := at[0], at[1]
			if lengths[i]++; v == 0 {
				want.Zeros++
				continue
			}
			if i == j {
				want.Diagonal++
			}
			w := cells[[2]int{j, i}]
			symmetric, skew, want.SymmetricPattern = symmetric && w == v, skew && w == -v, want.SymmetricPattern && w != 0
			want.LowerBandwidth, want.UpperBandwidth, squares = max(want.LowerBandwidth, i-j), max(want.UpperBandwidth, j-i), squares+v*v
		}
		for i, n := range lengths {
			if want.LongestRow = max(want.LongestRow, n); i == 0 || n < want.ShortestRow {
				want.ShortestRow = n
			}
		}
		if symmetric {
			want.Symmetry = "symmetric"
		} else if skew {
			want.Symmetry = "skew-symmetric"
		}

		for _, m := range []spargo.Matrix{m, fault.Must(spargo.ToCSC[float64](m))} {
			got := *fault.Must(examine(m))
			if want.Norm = got.Norm; got != want || math.Abs(float64(got.Norm)-math.Sqrt(squares)) > 1e-12 {
				t.Fatalf("%v: got %#v, want %#v", m, got, want)
			}
			want.Kind, want.Duplicates = "csc", 0
		}
	})
}

func TestInfoOfUnusualMatrices(t *testing.T) {
	for file, want := range map[string]map[string]any{
		market("coordinate complex hermitian", "2 2 1|2 1 1 2"):           {"symmetry": "hermitian", "entries": 2.0, "type": "complex128"},
		market("coordinate complex symmetric", "2 2 1|2 1 1 2"):           {"symmetry": "symmetric"},
		market("array complex general", "2 2|0 1|1 2|-1 2|0 0"):           {"symmetry": "skew-hermitian", "kind": "dense"},
		market("coordinate real skew-symmetric", "3 3 2|2 1 inf|3 1 nan"): {"symmetry": "skew-symmetric", "non_finite": 4.0, "frobenius_norm": nil},
		market("coordinate pattern symmetric", "2000000000 2000000000 1|2000000000 1"): {
			"symmetry": "symmetric", "upper_bandwidth": 1999999999.0, "shortest_row": 0.0},
	} {
		got := decode[map[string]any](t, succeed(t, file, "info - --json"))
		for key, value := range want {
			if found, ok := got[key]; !ok || found != value {
				t.Errorf("%s is %v, want %v, for\n%s", key, found, value, file)
			}
		}
	}
}

func TestPublicMatricesKeepTheirFactsThroughEveryFormat(t *testing.T) {
	table := publicMatrices(t)
	inFolder(t, nil)
	for _, row := range table {
		got := execute(t.Context(), nil, "info", "--json", row[0])
		if row[1] == "error" {
			if got.code != exitFailed {
				t.Errorf("%s gave %+v", row[0], got)
			}
			continue
		}
		f, norm := decode[facts](t, got.stdout), fault.Must(strconv.ParseFloat(row[6], 64))
		if strconv.Itoa(f.Rows) != row[2] || strconv.Itoa(f.Cols) != row[3] || math.Abs(float64(f.Norm)-norm) > 1e-12*norm {
			t.Errorf("%v gave %+v", row, f)
		}
		for _, name := range []string{"a.npz", "a.mtx.gz"} {
			if got := execute(t.Context(), nil, "convert", row[0], name); got.code != 0 {
				t.Fatalf("%s gave %+v", row[0], got)
			}
			again := decode[facts](t, succeed(t, "", "info --json "+name))
			if again.Kind, again.Type = f.Kind, f.Type; again != f {
				t.Errorf("%s is %#v, but %#v as %s", row[0], f, again, name)
			}
		}
	}
}

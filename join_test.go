package spargo_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
)

// printRows prints a real matrix row by row.
func printRows(m spargo.Matrix) {
	d, err := spargo.ToDense[float64](m)
	if err != nil {
		log.Fatal(err)
	}
	rows, cols := d.Dims()
	for i := range rows {
		fmt.Println(d.Raw()[i*cols:][:cols])
	}
}

func ExampleHStack() {
	printRows(spargo.HStack(dense.Of([][]float64{{1, 2}, {3, 4}}), fill.Identity(2)))
	// Output:
	// [1 2 1 0]
	// [3 4 0 1]
}

// A saddle-point matrix.
func ExampleBlock() {
	a, b := diag.New([]float64{4, 5}), dense.Of([][]float64{{1, 2}})
	printRows(spargo.Block([][]spargo.Matrix{
		{a, spargo.Transpose(b)},
		{b, nil},
	}))
	// Output:
	// [4 0 1]
	// [0 5 2]
	// [1 2 0]
}

func ExampleBlockDiag() {
	printRows(spargo.BlockDiag(dense.Of([][]float64{{1, 2}}), diag.New([]float64{3})))
	// Output:
	// [1 2 0]
	// [0 0 3]
}

func ExampleSlice() {
	printRows(spargo.Slice(dense.Of([][]float64{{1, 2, 3}, {4, 5, 6}}), 1, 2, 1, 3))
	// Output: [5 6]
}

// One list for both rows and columns renumbers the unknowns.
func ExampleSelect() {
	order := []int{1, 0}
	printRows(spargo.Select(dense.Of([][]float64{{1, 2}, {3, 4}}), order, order))
	// Output:
	// [4 3]
	// [2 1]
}

func ExampleTriu() {
	printRows(spargo.Triu(dense.Of([][]float64{{1, 2, 3}, {4, 5, 6}}), 1))
	// Output:
	// [0 2 3]
	// [0 0 6]
}

// The squared magnitude of each entry.
func ExampleHadamard() {
	a := dense.Of([][]complex128{{3 + 4i, 2i}})
	printRows(spargo.Real(spargo.Hadamard(a, spargo.Conj(a))))
	// Output: [25 4]
}

func TestJoinsAndSelectionsCopyTheirArguments(t *testing.T) {
	a := dense.Of([][]float64{{1, 2}, {3, 4}})
	blocks, picks := []spargo.Matrix{a}, []int{1, 0}
	joins := []spargo.Matrix{spargo.HStack(blocks...), spargo.VStack(blocks...), spargo.BlockDiag(blocks...), spargo.Block([][]spargo.Matrix{blocks})}
	both, rows, cols := spargo.Select(a, picks, picks), spargo.SelectRows(a, picks), spargo.SelectCols(a, picks)
	clear(blocks)
	clear(picks)
	for _, m := range joins {
		wantCells(t, m, 1, 2, 3, 4)
	}
	wantCells(t, both, 4, 3, 2, 1)
	wantCells(t, rows, 3, 4, 1, 2)
	wantCells(t, cols, 2, 1, 4, 3)
}

func TestPartsCostWhatTheyHold(t *testing.T) {
	const n = 1 << 30
	id, picks := fill.Identity(n), []int{n - 1, 0, 0}
	wide := must(spargo.Eval(spargo.SelectRows(id, picks)))
	for name, m := range map[string]spargo.Matrix{
		"a slice of a fill":        spargo.Slice(id, n-3, n, n-2, n),
		"a triangle of a fill":     spargo.Triu(id, 0),
		"a selection from a fill":  spargo.Select(id, picks, picks),
		"rows of a fill":           spargo.SelectRows(id, picks),
		"columns of a wide matrix": spargo.SelectCols(wide, picks),
	} {
		if bytes := allocated(func() { must(spargo.Eval(m)) }); bytes > 1<<16 {
			t.Errorf("%s took %d bytes", name, bytes)
		}
	}
}

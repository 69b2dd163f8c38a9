package spargo_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
)

func TestEntriesOfEveryKind(t *testing.T) {
	triplets := must(coo.New(3, 2, []int32{2, 0, 2, 0}, []int32{0, 1, 0, 0}, []float32{1, 0, 2, 5}))
	for _, c := range []struct {
		m    spargo.Matrix
		want string
	}{
		{triplets, "[{0 0 5} {0 1 0} {2 0 3}]"},
		{must(spargo.ToCSC[float32](triplets)), "[{0 0 5} {0 1 0} {2 0 3}]"},
		{spargo.Scale(2, spargo.Transpose(triplets)), "[{0 0 10} {0 2 6} {1 0 0}]"},
		{dense.Of([][]float64{{0, 1}, {2, 0}}), "[{0 1 1} {1 0 2}]"},
		{diag.New([]float64{0, 7}), "[{1 1 7}]"},
		{fill.Identity(2), "[{0 0 1} {1 1 1}]"},
		{fill.Zero(2, 0), "[]"},
		{fill.Zero(0, 2), "[]"},
	} {
		entries := must(spargo.Entries[float64](c.m))
		for range 2 {
			if got := fmt.Sprint(slices.Collect(entries)); got != c.want {
				t.Errorf("%v: got %s, want %s", c.m, got, c.want)
			}
		}
	}
}

func TestIteratorsStopEarly(t *testing.T) {
	// Go panics if an iterator goes on after a break.
	for stop := range 6 {
		entries, rows := 0, 0
		for range must(spargo.Entries[float64](ones(6, 2))) {
			if entries++; entries > stop {
				break
			}
		}
		for range must(spargo.Rows[float64](ones(6, 2))) {
			if rows++; rows > stop {
				break
			}
		}
		if entries != stop+1 || rows != stop+1 {
			t.Errorf("stopping after %d: saw %d entries and %d rows", stop+1, entries, rows)
		}
	}
}

func TestRowsShareTheArraysOfCSR(t *testing.T) {
	m := ones(3, 2)
	_, idx, val := m.Raw()
	for i, row := range must(spargo.Rows[float64](m)) {
		if !same(row.Cols, idx[2*i:][:2]) || !same(row.Values, val[2*i:][:2]) || cap(row.Cols) != 2 || cap(row.Values) != 2 {
			t.Errorf("row %d is a copy, or reaches into the next", i)
		}
	}
}

func TestIteratorsReturnErrors(t *testing.T) {
	if err := errOf(spargo.Entries[float32](ones(1, 1))); !errors.Is(err, spargo.ErrType) {
		t.Errorf("a narrow type: %v", err)
	}
	if err := errOf(spargo.Rows[float64](spargo.Add(ones(1, 1), ones(1, 2)))); !errors.Is(err, spargo.ErrShape) {
		t.Errorf("a bad expression: %v", err)
	}
}

func ExampleEntries() {
	entries, err := spargo.Entries[float64](spargo.Transpose(dense.Of([][]float64{{1, 2}, {0, 3}})))
	if err != nil {
		log.Fatal(err)
	}
	for e := range entries {
		fmt.Println(e.Row, e.Col, e.Value)
	}
	// Output:
	// 0 0 1
	// 1 0 2
	// 1 1 3
}

func ExampleRows() {
	m, err := csr.New(3, 3, []int{0, 2, 2, 3}, []int32{0, 2, 1}, []float64{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	rows, err := spargo.Rows[float64](m)
	if err != nil {
		log.Fatal(err)
	}
	for i, row := range rows {
		fmt.Println(i, row.Cols, row.Values)
	}
	// Output:
	// 0 [0 2] [1 2]
	// 1 [] []
	// 2 [1] [3]
}

package main

import (
	"slices"
	"sort"
	"time"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/promote"
)

// bowman is the one peer in Go. It has only float64, and one thread.
const bowman = "james-bowman/sparse"

// measureBowman times a job with that library, if it has the job.
func measureBowman(o *operands[float64], j job, budget time.Duration) []measurement {
	known := []string{"add", "mul", "compress", "transpose", "prepared", "unprepared"}
	if o.storage != promote.Float64 || !slices.Contains(known, j.Op) || j.Operands[0] == "model" {
		return nil
	}
	return []measurement{o.measureTrial(bowman, budget, func() trial { return bowmanTrial(o, j) })}
}

func bowmanTrial(o *operands[float64], j job) trial {
	first := o.get(j.Operands[0]).Matrix
	rows, cols := first.Dims()
	formed := func(form func() *sparse.CSR) trial {
		return trial{run: func() any { return sortedRows(form()) }, export: fromBowman}
	}
	if j.Op == "compress" {
		i, k, v := first.(*coo.Matrix[float64]).Raw()
		triplets := sparse.NewCOO(rows, cols, widen(i), widen(k), slices.Clone(v))
		return formed(triplets.ToCSR)
	}
	a := toBowman(first)
	switch j.Op {
	case "transpose":
		return formed(a.T().(*sparse.CSC).ToCSR)
	case "add", "mul":
		var others []*sparse.CSR
		for _, name := range j.Operands[1:] {
			others = append(others, toBowman(o.get(name).Matrix))
		}
		combine := map[string]func(c *sparse.CSR, a, b mat.Matrix){"add": (*sparse.CSR).Add, "mul": (*sparse.CSR).Mul}[j.Op]
		return formed(func() *sparse.CSR {
			c := a
			for _, b := range others {
				left := c
				c = new(sparse.CSR)
				combine(c, left, b)
			}
			return c
		})
	}
	return o.product(first, j.Columns, func(y, x vector, k int) {
		out, in := y.([]float64), x.([]float64)
		if clear(out); k == 1 {
			a.MulVecTo(out, false, in)
		} else {
			sparse.MulMatMat(false, 1, a, mat.NewDense(cols, k, in), mat.NewDense(rows, k, out))
		}
	})
}

func toBowman(m spargo.Matrix) *sparse.CSR {
	rows, cols := m.Dims()
	ptr, idx, v := must(spargo.ToCSR[float64](m)).Raw()
	return sparse.NewCSR(rows, cols, slices.Clone(ptr), widen(idx), slices.Clone(v))
}

func fromBowman(made any) spargo.Matrix {
	m := made.(*sparse.CSR).RawMatrix()
	idx := make([]int32, m.Indptr[m.I])
	for e := range idx {
		idx[e] = int32(m.Ind[e])
	}
	return must(csr.New(m.I, m.J, m.Indptr, idx, m.Data[:len(idx)]))
}

func widen(indices []int32) []int {
	wide := make([]int, len(indices))
	for e, i := range indices {
		wide[e] = int(i)
	}
	return wide
}

// sortedRows does what the library leaves out, and the other peers are asked for.
func sortedRows(c *sparse.CSR) *sparse.CSR {
	m, row := c.RawMatrix(), new(byColumn)
	for i := range m.I {
		row.cols, row.values = m.Ind[m.Indptr[i]:m.Indptr[i+1]], m.Data[m.Indptr[i]:]
		if !slices.IsSorted(row.cols) {
			sort.Sort(row)
		}
	}
	return c
}

type byColumn struct {
	cols   []int
	values []float64
}

func (r *byColumn) Len() int           { return len(r.cols) }
func (r *byColumn) Less(p, q int) bool { return r.cols[p] < r.cols[q] }
func (r *byColumn) Swap(p, q int) {
	r.cols[p], r.cols[q], r.values[p], r.values[q] = r.cols[q], r.cols[p], r.values[q], r.values[p]
}

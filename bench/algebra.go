package main

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

// As in peers/algebra.py.
const even, odd, symmetryTolerance = 1.5, -0.5, 1e-12

var norms = map[string]spargo.NormKind{
	"norm_one": spargo.NormOne, "norm_inf": spargo.NormInf, "norm_frobenius": spargo.NormFrobenius, "norm_max": spargo.NormMax,
}

// algebra returns the trial of a join, slice, elementwise function or reduction.
func (o *operands[T]) algebra(op string, in []spargo.Matrix) trial {
	a := in[0]
	rows, cols := a.Dims()
	toCSR := o.form()
	// Building a selection reads its lists, so that is timed too.
	selection := func(build func() spargo.Matrix) trial { return trial{run: func() any { return toCSR(build()) }} }
	switch op {
	case "hstack":
		return form(toCSR, spargo.HStack(in...))
	case "vstack":
		return form(toCSR, spargo.VStack(in...))
	case "block":
		return form(toCSR, spargo.Block([][]spargo.Matrix{{a, in[1]}, {in[2], nil}}))
	case "block_diag":
		return form(toCSR, spargo.BlockDiag(in...))
	case "hadamard":
		return form(toCSR, spargo.Hadamard(a, in[1]))
	case "slice_rows":
		return form(toCSR, spargo.Slice(a, rows/4, 3*rows/4, 0, cols))
	case "slice":
		return form(toCSR, spargo.Slice(a, rows/4, 3*rows/4, cols/4, 3*cols/4))
	case "permute_rows":
		order := o.order()
		return selection(func() spargo.Matrix { return spargo.SelectRows(a, order) })
	case "permute":
		order := o.order()
		return selection(func() spargo.Matrix { return spargo.Select(a, order, order) })
	case "select_cols":
		list := make([]int, (cols+1)/2)
		for k := range list {
			list[k] = 2 * k
		}
		return selection(func() spargo.Matrix { return spargo.SelectCols(a, list) })
	case "triu":
		return form(toCSR, spargo.Triu(a, 0))
	case "real":
		return form(o.dev.Eval, spargo.Real(a))
	case "imag":
		return form(o.dev.Eval, spargo.Imag(a))
	case "scale":
		return form(o.dev.Eval, spargo.Scale(even, a))
	case "convert":
		single := promote.Float32
		if a.Type().IsComplex() {
			single = promote.Complex64
		}
		return form(o.dev.Eval, spargo.Convert(a, single))
	case "prune":
		return form(o.dev.Eval, spargo.Prune(a, 0.5))
	case "to_csr":
		return form(o.dev.ToCSR, a)
	case "to_csc":
		return trial{run: func() any { return must(spargo.ToCSC[T](a)) }}
	case "to_coo":
		return trial{run: func() any { return must(spargo.ToCOO[T](a)) }}
	case "map":
		return form(o.dev.Chessboard(even, odd), a)
	case "diagonal":
		return o.reduction(o.dev.Diagonal, a, min(rows, cols))
	case "row_sums":
		return o.reduction(o.dev.RowSums, a, rows)
	case "col_sums":
		return o.reduction(o.dev.ColSums, a, cols)
	case "trace":
		return o.number(func() complex128 { return elem.Widen(o.dev.Trace(a)) })
	case "norm_one", "norm_inf", "norm_frobenius", "norm_max":
		return o.number(func() complex128 { return complex(o.dev.Norm(a, norms[op]), 0) })
	case "is_symmetric":
		return o.number(func() complex128 {
			if o.dev.IsSymmetric(a, symmetryTolerance) {
				return 1
			}
			return 0
		})
	case "random":
		n, _ := entries(a)
		return o.count(func() int { return must(csr.Random[T](rows, cols, float64(n)/float64(rows*cols), 1)).NNZ() })
	case "entries":
		return o.count(func() int { return aboveDiagonal[T](a) })
	}
	panic("unknown operation " + op)
}

// reduction times a function that makes a vector of length n.
func (o *operands[T]) reduction(reduce func(spargo.Matrix) vector, m spargo.Matrix, n int) trial {
	return trial{
		run:    func() any { return reduce(m) },
		output: func(y any) (vector, int) { return y, n },
		moved:  n * elem.Size(promote.Of[T]()),
	}
}

func (o *operands[T]) number(compute func() complex128) trial {
	return trial{
		run:    func() any { return compute() },
		output: func(v any) (vector, int) { return o.vectorOf(v.(complex128)), 1 },
	}
}

func (o *operands[T]) count(compute func() int) trial {
	return o.number(func() complex128 { return complex(float64(compute()), 0) })
}

// aboveDiagonal counts non-zeros, as a use for every field of every entry.
func aboveDiagonal[T elem.Number](m spargo.Matrix) (n int) {
	for e := range must(spargo.Entries[T](m)) {
		if e.Row < e.Col && e.Value != 0 {
			n++
		}
	}
	return n
}

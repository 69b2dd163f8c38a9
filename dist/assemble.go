package dist

import (
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dist/internal/rows"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// strip is one rank's rows.
type strip struct {
	own   *store.Matrix // CSR, of the columns that the rank owns
	outer outerTriplets
}

// outerTriplets is the entries in other ranks' columns.
type outerTriplets struct {
	rows   []int // local
	cols   []int // global
	values []byte
	t      promote.Type
}

// Prepare spreads m over the ranks, for products with vectors of type T. It is
// collective. Every rank gives the same expression, and assembles only its own
// rows of it. A T that would narrow m's type is spargo.ErrType.
func Prepare[T promote.Number](c *Comm, m spargo.Matrix, options ...Option) (*Operator[T], error) {
	p, n := place(options), expr.Of(m)
	return newOperator(c, p, func(op *Operator[T]) strip {
		t := promote.Of[T]()
		cutter := rows.New(n, t)
		op.rows, op.cols = p.layouts(c, t, n.Rows, n.Cols)
		mine, own := op.rows.of(c.Rank()), op.cols.of(c.Rank())
		s := strip{own: cutter.Block(rows.Box{Rows: mine, Cols: own})}
		s.outer.t = s.own.Type
		for _, side := range []rows.Range{{Lo: 0, Hi: own.Lo}, {Lo: own.Hi, Hi: n.Cols}} {
			for _, box := range cutter.Cover(rows.Box{Rows: mine, Cols: side}) {
				s.outer.add(cutter.Block(box), box.Rows.Lo-mine.Lo, box.Cols.Lo)
			}
		}
		return s
	})
}

// add appends the entries of a CSR block with the given corner.
func (o *outerTriplets) add(block *store.Matrix, top, left int) {
	ptr, idx := store.View[int](block.Ptr), store.View[int32](block.Idx)
	o.rows, o.cols = slices.Grow(o.rows, block.Len), slices.Grow(o.cols, block.Len)
	for i := range block.Rows {
		for _, j := range idx[ptr[i]:ptr[i+1]] {
			o.rows, o.cols = append(o.rows, top+i), append(o.cols, left+int(j))
		}
	}
	o.values = append(o.values, store.View[byte](block.Val)[:block.Len*elem.Size(o.t)]...)
}

// compress returns triplets of type t as CSR.
func compress(rows, cols int, i, j []int32, values store.Array, t promote.Type) *store.Matrix {
	triplets := &store.Matrix{Kind: store.COO, Type: t, Rows: rows, Cols: cols, Len: len(i), Row: store.Host(i), Idx: store.Host(j), Val: values}
	return plan.To(cpu.Device{}, expr.Stored(triplets), store.CSR, t)
}

// compact returns the triplets as CSR without its empty rows and columns, and the
// indices of those that remain.
func (o outerTriplets) compact() (m *store.Matrix, rows, cols []int) {
	rows, i := renumber(o.rows)
	cols, j := renumber(o.cols)
	return compress(len(rows), len(cols), i, j, store.Host(o.values), o.t), rows, cols
}

// renumber returns the distinct indices in rising order, and the position of each index among them.
func renumber(indices []int) (distinct []int, positions []int32) {
	if len(indices) == 0 {
		return nil, nil
	}
	const sortCost = 8 // of an index, against a cell of a table
	lo, positions := slices.Min(indices), make([]int32, len(indices))
	if span := slices.Max(indices) - lo + 1; span <= sortCost*len(indices) {
		table := make([]int32, span)
		for _, index := range indices {
			table[index-lo] = 1
		}
		for cell, used := range table {
			if used != 0 {
				table[cell], distinct = int32(len(distinct)), append(distinct, lo+cell)
			}
		}
		for e, index := range indices {
			positions[e] = table[index-lo]
		}
	} else {
		distinct = slices.Clone(indices)
		slices.Sort(distinct)
		distinct = slices.Compact(distinct)
		for e, index := range indices {
			position, _ := slices.BinarySearch(distinct, index)
			positions[e] = int32(position)
		}
	}
	if len(distinct) > store.MaxDim {
		fault.Raise(fault.ErrTooLarge, "this rank needs %d values from others, and the most is %d: use more ranks", len(distinct), store.MaxDim)
	}
	return distinct, positions
}

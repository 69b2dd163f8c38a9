package space

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// AddAt returns the function that adds x[k] to y[places[k]], for local vectors y of
// length n. The places rise. It touches no other value of y.
func (s *Space) AddAt(places []int, n int) func(y, x *Vector) {
	// x becomes the values of a sparse row, which is added to y as a dense one.
	row := &store.Matrix{Kind: store.CSR, Type: s.Type(), Rows: 1, Cols: n, Len: len(places), Ptr: store.Host([]int{0, len(places)})}
	columns := make([]int32, len(places))
	for k, place := range places {
		columns[k] = int32(place)
	}
	row.Idx, row.Val = store.Host(columns), store.Host(make([]byte, len(places)*elem.Size(s.Type())))
	row = expr.Of(s.Compute(func(dev step.Device) []*store.Matrix { return []*store.Matrix{dev.Load(row)} })[0]).Stored
	return func(y, x *Vector) {
		s.Compute(func(dev step.Device) []*store.Matrix {
			sparse := dev.Load(row).Clone()
			sparse.Val = x.operand.Values
			dense := &store.Matrix{Kind: store.Dense, Type: s.Type(), Rows: 1, Cols: n, Len: n, Val: y.operand.Values}
			dev.Kernels(s.Type()).Scatter(dense, sparse, true)
			return nil
		})
	}
}

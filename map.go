package spargo

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Map computes m on the CPU in type T, and returns it with each stored entry v
// at row i and column j replaced by f(i, j, v). Absent entries stay absent. A T
// that would narrow m's type is ErrType.
//
// The result has the kind that Eval gives and shares m's pattern, except that a
// fill becomes a diagonal and the duplicates of COO are summed first.
//
// f is called once for each entry, in no set order and from many goroutines at
// once. If it panics, Map panics with the same value.
func Map[T promote.Element](m Matrix, f func(i, j int, v T) T) (_ Matrix, err error) {
	defer fault.Catch(&err)
	if f == nil {
		return nil, fault.New(ErrData, "Map: the function is nil")
	}
	apply := func(y, x *store.Matrix) { cpu.Map(y, x, f) }
	return wrap[T](plan.Map(cpu.Device{}, expr.Of(m), promote.Of[T](), apply)), nil
}

// MapVec sets y[i] = f(i, x[i]), calling f as Map does. y may be x; any other
// overlap is ErrAlias, and unequal lengths are ErrShape.
func MapVec[T promote.Element](y, x []T, f func(i int, v T) T) (err error) {
	defer fault.Catch(&err)
	if f == nil {
		return fault.New(ErrData, "MapVec: the function is nil")
	}
	plan.CheckMapVec(vector(y), vector(x))
	cpu.MapVec(y, x, f)
	return nil
}

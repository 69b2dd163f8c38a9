package mtx

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// listing is a matrix that is evaluated and checked, so that only I/O can fail
// while it is written.
type listing struct {
	header
	triplets
	stored     int           // entries or cells, those above the diagonal included
	valueWidth int           // of val, which may be complex under a real field
	byRow      *store.Matrix // the entries as CSR, to look up mirrors
}

func newListing(matrix spargo.Matrix, options []Option) (l *listing, err error) {
	defer fault.Catch(&err)
	l = &listing{valueWidth: 1}
	l.apply(options)
	node := expr.Of(matrix)
	fault.Check(node.Err)
	l.rows, l.cols = node.Dims()
	fault.Check(store.CheckDims(l.rows, l.cols))
	if l.symmetry != general && l.rows != l.cols {
		fault.Raise(fault.ErrShape, "a %d×%d matrix cannot be %s", l.rows, l.cols, symmetryNames[l.symmetry])
	}
	if node.Elem.IsComplex() {
		l.valueWidth = 2
		if l.field == realField {
			l.field = complexField
		}
	}
	l.load(plan.Eval(cpu.Device{}, node))
	if l.entries = l.stored; len(options) > 0 {
		fault.Check(l.verify())
	}
	if l.symmetry == hermitian && l.field != complexField {
		l.symmetry = symmetric
	}
	return l, nil
}

// load takes m's values, in double precision, as cells or as triplets.
func (l *listing) load(m *store.Matrix) {
	as := func(kind store.Kind, m *store.Matrix) *store.Matrix {
		return plan.To(cpu.Device{}, expr.Stored(m), kind, promote.Result(m.Type, promote.Float64))
	}
	switch {
	case m.Kind == store.Zero:
		return
	case m.Kind == store.Dense && l.field != patternField:
		l.array, m = true, as(store.Dense, m)
	case l.symmetry != general:
		l.byRow = as(store.CSR, m)
		m = as(store.COO, l.byRow)
	case m.Kind == store.CSC:
		m = as(store.COO, m.T()).T() // column by column needs no sorting
	default:
		m = as(store.COO, m)
	}
	l.triplets = triplets{store.View[int32](m.Row), store.View[int32](m.Idx), store.View[float64](m.Val)}
	l.stored = m.Len
}

// entry returns stored entry e. An array's are numbered column by column.
func (l *listing) entry(e int) (i, j int, v complex128) {
	if l.array {
		i, j = e%l.rows, e/l.rows
		e = i*l.cols + j
	} else {
		i, j = int(l.row[e]), int(l.col[e])
	}
	return i, j, valueAt(l.val, e, l.valueWidth)
}

// at returns the value at (i, j) of a matrix that is to have a symmetry.
func (l *listing) at(i, j int) complex128 {
	switch {
	case l.array:
		return valueAt(l.val, i*l.cols+j, l.valueWidth)
	case l.valueWidth == 1:
		return complex(cpu.At[float64](l.byRow, i, j), 0)
	}
	return cpu.At[complex128](l.byRow, i, j)
}

// span is a run of stored entries, and what a stage of writing made of them.
type span struct {
	lo, hi int
	listed int
	text   []byte
	err    error
}

// eachSpan passes all stored entries through a pipeline.
func (l *listing) eachSpan(work func(*span), drain func(*span) error) error {
	next := 0
	return files.Pipeline(func(s *span) bool {
		*s = span{lo: next, hi: min(next+entriesPerBlock, l.stored), text: s.text[:0]}
		next = s.hi
		return next < l.stored
	}, work, drain)
}

// verify checks the field and the symmetry, and counts the entries to write.
func (l *listing) verify() error {
	l.entries = 0
	return l.eachSpan(func(s *span) {
		for e := s.lo; e < s.hi && s.err == nil; e++ {
			i, j, v := l.entry(e)
			s.err = l.verifyEntry(i, j, v)
			if i >= l.symmetry.firstRow(j) {
				s.listed++
			}
		}
	}, func(s *span) error {
		l.entries += s.listed
		return s.err
	})
}

func (l *listing) verifyEntry(i, j int, v complex128) error {
	switch {
	case l.field == patternField && v != 1:
		return fault.New(fault.ErrData, "a pattern has only ones, but (%d, %d) is %v", i, j, shown(v))
	case l.field == integerField && (imag(v) != 0 || !isWhole(real(v))):
		return fault.New(fault.ErrData, "(%d, %d) is %v, which is not an integer", i, j, shown(v))
	case l.symmetry == general:
	case i == j && !l.symmetry.allowsOnDiagonal(v):
		return fault.New(fault.ErrData, "the matrix is not %s: (%d, %d) is %v", symmetryNames[l.symmetry], i, j, shown(v))
	case i != j && !elem.Same(l.at(j, i), l.symmetry.mirror(v)):
		return fault.New(fault.ErrData, "the matrix is not %s: (%d, %d) is %v, but (%d, %d) is %v",
			symmetryNames[l.symmetry], i, j, shown(v), j, i, shown(l.at(j, i)))
	}
	return nil
}

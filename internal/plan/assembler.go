package plan

import (
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Assembler evaluates one expression again and again. It remembers what each
// step found out about patterns, in the order of the steps, and reuses that
// wherever the same step meets the same patterns.
type Assembler struct{ records []record }

// record is one step's analysis. Its matrices have no values.
type record struct {
	step             string
	a, b             *store.Matrix // the operands
	pattern, sources *store.Matrix
}

// ToCSR returns n as CSR of type t. After a failure the assembler is as it was.
func (a *Assembler) ToCSR(dev step.Device, n *expr.Node, t promote.Type) *store.Matrix {
	r := &replay{Device: dev, old: a.records}
	m := To(r, n, store.CSR, t)
	a.records = r.records
	return m
}

// Held returns the matrices that the assembler needs.
func (a *Assembler) Held() (held []*store.Matrix) {
	for _, r := range a.records {
		held = append(held, r.a, r.b, r.pattern, r.sources)
	}
	return held
}

// replay is a device that consults and rewrites an Assembler's records.
type replay struct {
	step.Device
	old, records []record
}

var none = &store.Matrix{}

// recall returns the record of the next step, which analyse fills in unless the old one fits.
func (r *replay) recall(name string, a, b *store.Matrix, same func(a, b *store.Matrix) bool, analyse func(*record)) record {
	fits := func(old, m *store.Matrix) bool {
		return old.Kind == m.Kind && old.Rows == m.Rows && old.Cols == m.Cols && old.Len == m.Len && (!m.Kind.IsSparse() || same(old, m))
	}
	next := record{name, patternOf(a), patternOf(b), none, none}
	if i := len(r.records); i < len(r.old) && r.old[i].step == name && fits(r.old[i].a, a) && fits(r.old[i].b, b) {
		next.pattern, next.sources = r.old[i].pattern, r.old[i].sources
	} else {
		analyse(&next)
	}
	for _, m := range []*store.Matrix{next.a, next.b, next.pattern, next.sources} {
		r.Pin(m)
	}
	r.records = append(r.records, next)
	return next
}

func patternOf(m *store.Matrix) *store.Matrix { return withValues(m, none) }

func withValues(pattern, values *store.Matrix) *store.Matrix {
	m := pattern.Clone()
	m.Type, m.Val, m.ForBlocks = values.Type, values.Val, nil
	return m
}

// Load brings only the values of a host matrix whose pattern is here already.
func (r *replay) Load(m *store.Matrix) *store.Matrix {
	if m.Owner != nil || !m.Kind.IsSparse() {
		return r.Device.Load(m)
	}
	var values *store.Matrix
	rec := r.recall("Load", m, none, (*store.Matrix).SharesPattern, func(rec *record) {
		values = r.Device.Load(m)
		rec.pattern = patternOf(values)
	})
	if values == nil {
		values = r.Device.Load(&store.Matrix{Kind: store.Dense, Type: m.Type, Len: m.Len, Val: m.Val})
	}
	return withValues(rec.pattern, values)
}

func (r *replay) Kernels(t promote.Type) step.Kernels { return replayed{r.Device.Kernels(t), r} }

// replayed is the steps of a replay on one type.
type replayed struct {
	step.Kernels
	r *replay
}

// numberable reports whether Analyse can take the entries of a and b.
func numberable(a, b *store.Matrix) bool { return a.Len+b.Len <= store.MaxDim }

func (k replayed) Assemble(m *store.Matrix) *store.Matrix {
	if !numberable(m, none) {
		return k.Kernels.Assemble(m)
	}
	rec := k.r.recall("Assemble", m, none, k.r.SamePattern, func(rec *record) { rec.pattern, rec.sources = k.Analyse(m, none) })
	return k.Gather(rec.pattern, rec.sources, m, none)
}

func (k replayed) Transpose(m *store.Matrix) *store.Matrix {
	if m.Kind == store.Dense || !numberable(m, none) {
		return k.Kernels.Transpose(m)
	}
	rec := k.r.recall("Transpose", m, none, k.r.SamePattern, func(rec *record) { rec.pattern, rec.sources = k.Analyse(k.Expand(m).T(), none) })
	return k.Gather(rec.pattern, rec.sources, m, none)
}

func (k replayed) Add(a, b *store.Matrix) *store.Matrix {
	if !numberable(a, b) {
		return k.Kernels.Add(a, b)
	}
	rec := k.r.recall("Add", a, b, k.r.SamePattern, func(rec *record) {
		if !k.r.SamePattern(a, b) {
			rec.pattern, rec.sources = k.Analyse(k.Expand(a), k.Expand(b))
		}
	})
	if rec.sources == none {
		return k.Zip(step.Plus, a, b)
	}
	return k.Gather(rec.pattern, rec.sources, a, b)
}

func (k replayed) Mul(a, b *store.Matrix) *store.Matrix {
	var c *store.Matrix
	rec := k.r.recall("Mul", a, b, k.r.SamePattern, func(rec *record) {
		c = k.Kernels.Mul(a, b)
		rec.pattern = patternOf(c)
	})
	if c == nil {
		c = k.MulValues(rec.pattern, a, b)
	}
	return c
}

// Compress reuses the indices of a diagonal or dense matrix that keeps its zeros.
func (k replayed) Compress(m *store.Matrix, tol float64) *store.Matrix {
	if tol >= 0 || m.Kind == store.CSR {
		return k.Kernels.Compress(m, tol)
	}
	return withValues(k.r.recall("Compress", m, none, nil, func(rec *record) { rec.pattern = patternOf(k.Kernels.Compress(m, tol)) }).pattern, m)
}

// Slice lays a matrix out whatever its values, since those are going to change.
func (r *replay) Slice(m *store.Matrix, _ bool) *store.Matrix {
	var s *store.Matrix
	rec := r.recall("Slice", m, none, r.SamePattern, func(rec *record) {
		s = r.Device.Slice(m, false)
		rec.pattern = patternOf(s)
	})
	if s == nil {
		s = r.Reslice(rec.pattern, m)
	}
	return s
}

package plan

import (
	"cmp"
	"slices"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// half is the left or the right factors of a step.KronSum. They are
// (weights ⊗ I)·stack, where stack has the half of each term, one below another,
// and weights has a row for each group with its terms' scalars. New scalars
// therefore need only the values of a small product.
type half struct {
	pieces []*expr.Node // the blocks of stack
	scales []scalar     // one for each piece
	starts []int        // the first piece of each row of weights
	stride int          // from one piece's first row to the next
	matrices
}

// matrices is what is computed of a half.
type matrices struct {
	stack, weights, identity *store.Matrix
	product                  *store.Matrix // CSR
	current                  []coefficient // the scalars in product
}

// kronSum is a sum of terms that are cut in two.
type kronSum struct {
	step.KronSum
	left, right half
	t           promote.Type
	entries     float64 // an estimate for the two stacks
}

// newKronSum lays out terms for applying. It computes nothing.
func (z *normalizer) newKronSum(halves []halved, c cut, rows int) *kronSum {
	groups := z.merge(halves)
	s := &kronSum{KronSum: step.KronSum{Terms: len(groups), RightRows: rows / c.rows, LeftOnly: -1, RightOnly: -1}, t: z.precision}
	s.RightStride = (s.RightRows + step.SliceRows - 1) / step.SliceRows * step.SliceRows
	s.left.stride, s.right.stride = c.rows, s.RightStride
	for t, g := range groups {
		if isPlainIdentity(g.right) {
			s.LeftOnly = t
		} else if isPlainIdentity(g.left) {
			s.RightOnly = t
		}
		s.left.add(z, g.left)
		s.right.add(z, g.right)
	}
	for _, h := range []*half{&s.left, &s.right} {
		for i, n := range h.pieces {
			s.entries += z.facts[n].entries + float64(n.Rows)
			if n.Elem.IsComplex() || z.steps[h.scales[i]].complex {
				s.t = promote.Result(s.t, promote.NeutralComplex)
			}
		}
	}
	return s
}

// add puts the sum of terms below what the half has.
func (h *half) add(z *normalizer, terms []term) {
	h.starts = append(h.starts, len(h.pieces))
	for _, t := range terms {
		h.pieces, h.scales = append(h.pieces, z.nodeOf(t.factors)), append(h.scales, t.scale)
	}
}

func isPlainIdentity(terms []term) bool {
	return len(terms) == 1 && terms[0].scale == one && isIdentity(terms[0].factors)
}

func (s *kronSum) pieces() []*expr.Node { return slices.Concat(s.left.pieces, s.right.pieces) }

// build computes both halves. It reports false if a value is not finite, since
// regrouping would then change which entries are NaN.
func (s *kronSum) build(e *evaluator, values []coefficient, onDevice bool) bool {
	stacker := newEvaluator(fetching{from: e.dev}, s.pieces()...)
	if onDevice || s.entries > Limits.HostEntries {
		stacker.dev, stacker.shared = e.dev, e.shared
	}
	if !s.left.build(e, stacker, values, s.t) || !s.right.build(e, stacker, values, s.t) {
		return false
	}
	s.Left, s.Right = s.left.product, s.right.product
	return true
}

// build computes the half on e's device from a stack that stacker forms, if that is finite.
func (h *half) build(e, stacker *evaluator, values []coefficient, t promote.Type) bool {
	h.stack = stacker.scoped(func() *store.Matrix { return stacker.stack(h, t) })
	if !stacker.isFinite(h.stack) {
		return false
	}
	if stacker.dev != e.dev {
		h.stack = e.dev.Load(h.stack)
	}
	n := len(h.pieces)
	h.weights = e.dev.Load(&store.Matrix{Kind: store.CSR, Type: promote.Float32, Rows: len(h.starts), Cols: n, Len: n,
		Ptr: store.Host(append(slices.Clip(h.starts), n)), Idx: store.Host(span(0, n)), Val: store.Host(make([]float32, n))})
	h.identity = e.csr(constant(h.stride, 1, t), t, step.KeepZeros)
	h.weigh(e, values)
	return true
}

// fetching is the host, with operands fetched from another device. Halves are
// made of many tiny products, for which a GPU's launches would cost more than the work.
type fetching struct {
	cpu.Device
	from step.Device
}

func (f fetching) Load(m *store.Matrix) *store.Matrix { return f.from.Fetch(m) }

func (f fetching) Fetch(m *store.Matrix) *store.Matrix { return f.from.Fetch(m) }

// stack returns a half's pieces one below another.
func (e *evaluator) stack(h *half, t promote.Type) *store.Matrix {
	w := want{precision: t.Real()}
	factors, work := make([][]*store.Matrix, len(h.pieces)), 0
	for i, n := range h.pieces {
		atoms := []*expr.Node{n}
		if n.Op == expr.OpKron {
			atoms = n.Args
		}
		for _, a := range atoms {
			factors[i] = append(factors[i], e.summed(e.eval(a, w), t))
		}
		work += int(e.facts[n].entries) + n.Rows
	}
	workers := 1
	if _, onHost := e.dev.(fetching); onHost {
		workers = min(par.Workers(4*work), len(factors))
	}
	blocks, errs := make([]step.Block, len(factors)), make([]error, workers)
	par.Each(workers, func(worker int) {
		defer fault.Catch(&errs[worker])
		for i := worker; i < len(factors); i += workers {
			header := &store.Matrix{Kind: store.CSR, Type: t, Rows: h.pieces[i].Rows, Cols: h.pieces[i].Cols}
			blocks[i] = step.Block{Matrix: e.kronOfAtoms(header, factors[i]), Top: i * h.stride}
		}
	})
	fault.Check(cmp.Or(errs...))
	return e.joinSparse(len(blocks)*h.stride, h.pieces[0].Cols, blocks, t)
}

// kronOfAtoms is kronSparse for atoms, all of whose entries count.
func (e *evaluator) kronOfAtoms(result *store.Matrix, atoms []*store.Matrix) *store.Matrix {
	for i, a := range atoms {
		if a.Kind != store.Fill {
			atoms[i] = e.csr(a, result.Type, step.KeepZeros)
		}
	}
	return e.kronSparse(result, atoms)
}

func (e *evaluator) isFinite(m *store.Matrix) bool {
	// A sum is the quickest to find, but may overflow.
	return isFinite(m.Scalar) && (m.Len == 0 || isFinite(e.dev.Reduce(m, step.Sum, 1)) || isFinite(e.dev.Reduce(m, step.Largest, 1)))
}

// weigh computes the half for the given values of its scalars. It reports
// whether they are new, and whether the half has kept its pattern.
func (h *half) weigh(e *evaluator, values []coefficient) (isNew, samePattern bool) {
	scales := make([]coefficient, len(h.scales))
	for i, s := range h.scales {
		scales[i] = values[s]
	}
	samePattern = slices.EqualFunc(scales, h.current, func(a, b coefficient) bool { return a.absent == b.absent })
	if slices.Equal(scales, h.current) {
		return false, true
	}
	h.current, h.product = scales, e.scoped(func() *store.Matrix {
		k := e.dev.Kernels(h.stack.Type)
		switch weights := h.weighted(e, scales); {
		case weights.Len == 0:
			return e.dev.Empty(weights.Rows*h.stride, h.stack.Cols, h.stack.Type)
		case samePattern:
			return k.MulValues(h.product, k.Kron(weights, h.identity), h.stack)
		default:
			return k.Mul(k.Kron(weights, h.identity), h.stack)
		}
	})
	return true, samePattern
}

// weighted returns weights with the given values, less those that are absent.
func (h *half) weighted(e *evaluator, scales []coefficient) *store.Matrix {
	k, weights := e.dev.Kernels(h.stack.Type), e.dev.NewValues(h.weights, h.stack.Type)
	present, values := make([]complex128, len(scales)), make([]complex128, 0, len(scales))
	for i, c := range scales {
		if !c.absent {
			present[i], values = 1, append(values, c.value)
		}
	}
	if len(values) < len(scales) {
		k.SetEach(weights, present)
		weights = k.Compress(weights, 0)
	}
	k.SetEach(weights, values)
	return weights
}

// refreshed returns s with new values of its scalars.
func (s kronSum) refreshed(e *evaluator, values []coefficient) *kronSum {
	s.left.weigh(e, values)
	s.Left = s.left.product
	if isNew, samePattern := s.right.weigh(e, values); !samePattern {
		s.Right = e.dev.Slice(s.right.product, false)
	} else if isNew {
		s.Right = e.dev.Reslice(s.Right, s.right.product)
	}
	return &s
}

func (s *kronSum) held() []*store.Matrix {
	return []*store.Matrix{s.Right, s.left.stack, s.left.weights, s.left.identity, s.left.product, s.right.stack, s.right.weights, s.right.identity, s.right.product}
}

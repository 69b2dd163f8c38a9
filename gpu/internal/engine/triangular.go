package engine

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// Survey looks over a square CSR matrix.
func (c *Call) Survey(m *store.Matrix) step.Survey {
	found := c.upload(store.Host([]step.Survey{step.NothingFound}))
	c.launch(typed{c, m.Type}.kernel(kernels.Triangular, "survey"), min(blocksFor(m.Rows, 1), c.residentBlocks()), found, m)
	return read[step.Survey](c, found, 1)[0]
}

// Analyses holds a triangular matrix and the vendor's analysis of it for each
// width of block that it has met.
type Analyses struct {
	*Holding
	byWidth map[int]driver.Solver
}

// Analyse holds a, analysed for blocks of the given width.
func (c *Call) Analyse(a *store.Matrix, lower bool, width int) *Analyses {
	const what = "triangular matrix"
	s := &Analyses{byWidth: map[int]driver.Solver{}}
	if a.Rows == 0 {
		s.Holding = c.Hold(what)
		return s
	}
	solver, workspace := c.analyse(a, lower, width) // first, so that a failure leaves nothing held
	s.Holding = c.Hold(what, a)
	s.keep(width, solver, workspace)
	return s
}

// analyse returns the vendor's solver, and the buffers of this call that it uses.
func (c *Call) analyse(a *store.Matrix, lower bool, width int) (driver.Solver, []*buffer) {
	if (offsets{a.Ptr}).wide() {
		fault.Raise(fault.ErrTooLarge, "PrepareTriangular: a %v needs 64-bit offsets, which the vendor's solve does not take", a)
	}
	r := vendorSolveBlock
	if width == 1 {
		r = vendorSolve
	}
	library, mark := typed{c, a.Type}.sparse(r), c.Mark()
	solver := fault.Must(library.Triangular(vendorCSR(a), lower, width, c.allocForVendor))
	return solver, c.allocated[mark:]
}

// keep makes a solver and its workspace last as long as the Holding.
func (s *Analyses) keep(width int, solver driver.Solver, workspace []*buffer) {
	for _, b := range workspace {
		b.refs++
	}
	s.claim.buffers = append(s.claim.buffers, workspace...)
	s.claim.solvers = append(s.claim.solvers, solver)
	s.byWidth[width] = solver
}

// Substitution returns the step that solves with the held matrix during c.
func (s *Analyses) Substitution(c *Call) step.Substitution {
	return func(x, a *store.Matrix, lower bool, b *store.Matrix) {
		if s.byWidth[x.Cols] == nil {
			solver, workspace := c.analyse(a, lower, x.Cols)
			s.keep(x.Cols, solver, workspace)
		}
		if x.Val == b.Val { // the vendor's operands must be apart
			b = c.NewValues(x, x.Type)
			c.Convert(b, x, step.Whole)
		}
		fault.Check(s.byWidth[x.Cols].Solve(address(x.Val), address(b.Val)))
	}
}

// substituteOnce is a step.Substitution that keeps nothing.
func (c *Call) substituteOnce(x, a *store.Matrix, lower bool, b *store.Matrix) {
	solver, _ := c.analyse(a, lower, x.Cols)
	defer func() { c.memory.note(solver.Close()) }()
	fault.Check(solver.Solve(address(x.Val), address(b.Val)))
}

// trialSolve is trial for the triangular solves: one with each triangle, into
// outputs that hold NaN, with pivots that divide exactly.
func trialSolve(dev step.Device, r routine, load func(*store.Matrix) *store.Matrix) *store.Matrix {
	substitute := cpu.Substitute
	if c, ok := dev.(*Call); ok {
		substitute = c.substituteOnce
	}
	triangle := func(ptr []int, idx []int32) *store.Matrix {
		return load(fault.Must(cpu.NewCompressed(store.CSR, 3, 3, ptr, idx, []complex128{2, 3 - 1i, 1 + 1i, 0, -4})))
	}
	v := []complex128{1, 2 - 1i, 3, 4, 5i + 1, 6}
	if r == vendorSolve {
		v = v[:3]
	}
	block := func(v []complex128) *store.Matrix { return load(store.Block(3, len(v)/3, v)) }
	nan := slices.Repeat([]complex128{complex(math.NaN(), math.NaN())}, len(v))
	y, x := block(nan), block(nan)
	substitute(y, triangle([]int{0, 1, 3, 5}, []int32{0, 0, 1, 1, 2}), true, block(v))
	substitute(x, triangle([]int{0, 2, 4, 5}, []int32{0, 2, 1, 2, 2}), false, y)
	return x
}

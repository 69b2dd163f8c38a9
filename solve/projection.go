package solve

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"
)

// projection is an operator A in a Krylov basis V of m vectors: A·V = V·H + h·v·eₘᵀ.
//
// V·u(s), where u(s) = exp(s·t·H)·e₁, fails the differential equation by a defect of
// |t·h·uₘ(s)|. Its integral over a step bounds the step's error, and may be the
// tolerance times the step's length, which is in parts of t. Where u has decayed the
// defect counts for more, so that a small result is accurate too.
type projection struct {
	columns   [][]complex128 // of H, each with its entry below the diagonal
	t         complex128
	tolerance float64
	// A wary basis grows until its bound is down to epsilon. It would otherwise stop
	// short of a mode that is faint in a smooth vector, but grows fast.
	wary    bool
	epsilon float64
}

// add appends a column, and turns wary if its vector grows.
func (p *projection) add(column []complex128) {
	growth := real(p.t * column[len(p.columns)])
	p.columns, p.wary = append(p.columns, column), p.wary || growth > cmplx.Abs(p.t)*cmplxs.Norm(column, 2)/16
}

// norm returns a lower bound on ‖t·A‖.
func (p *projection) norm() (norm float64) {
	for _, column := range p.columns {
		norm = max(norm, cmplxs.Norm(column, 2))
	}
	return norm * cmplx.Abs(p.t)
}

// growthRate estimates the highest rate at which exp(s·t·A) lengthens a vector: the
// top eigenvalue of the Hermitian part of t·H. Magnitudes in place of its entries off
// the diagonal change nothing if H is tridiagonal, and otherwise err on the high side.
func (p *projection) growthRate() float64 {
	m, norm := len(p.columns), p.norm()
	if norm == 0 {
		return 0
	}
	hermitian := mat.NewSymDense(m, nil)
	for j, column := range p.columns {
		hermitian.SetSym(j, j, real(p.t*column[j])/norm)
		for i, v := range column[:j] {
			if v *= p.t; i == j-1 {
				v += cmplx.Conj(p.t * p.columns[i][j])
			}
			hermitian.SetSym(i, j, cmplx.Abs(v)/norm/2)
		}
	}
	if bound := hermitian.Norm(1) * norm; bound < 1.0/16 { // too little to be worth finding exactly
		return bound
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(hermitian, true) { // without vectors, gonum panics on tiny values
		return 2 * norm
	}
	return eigen.RawValues()[m-1] * norm
}

// startsWithRounding reports whether the first vector is an eigenvector but for its
// last bits. The others may then be copies of it, which show nothing of A.
func (p *projection) startsWithRounding() bool {
	rest := cmplx.Abs(p.t * p.columns[0][1])
	return 0 < rest && rest < 8*p.epsilon*p.norm()
}

// logBound returns the logarithm of a cheap bound on that integral, for a step of
// length 1 and the first m vectors: |t|ᵐ·Πh/m!. Further vectors are
// taken to be like the last.
func (p *projection) logBound(m int) float64 {
	bound := 0.0
	for j := range m {
		last := p.columns[min(j, len(p.columns)-1)]
		bound += math.Log(cmplx.Abs(p.t) * real(last[len(last)-1]) / float64(j+1))
	}
	return bound
}

func (p *projection) covers(m int, length, tolerance float64) bool {
	const margin = 2 // for the sampling in step
	return p.logBound(m)+float64(m-1)*math.Log(length) <= math.Log(tolerance/margin)
}

// aim is the tolerance that the size of the basis goes by.
func (p *projection) aim() float64 {
	if p.wary {
		return min(p.tolerance, p.epsilon)
	}
	return p.tolerance
}

// suffices reports whether more vectors are needless. The first few are always taken,
// since they show a mode that is faint but grows fast.
func (p *projection) suffices(length float64) bool {
	m := len(p.columns)
	return m > 0 && p.columns[m-1][m] == 0 || m >= 3 && p.covers(m, length, p.aim())
}

// missing estimates how many more vectors will suffice.
func (p *projection) missing(length float64, most int) int {
	m := len(p.columns) + 1
	for m < 3 || len(p.columns) > 0 && m < most && !p.covers(m, length, p.aim()) {
		m++
	}
	return m - len(p.columns)
}

// timeStep is a step that keeps to its allowance.
type timeStep struct {
	length, error float64
	size          float64      // ‖u‖
	coefficients  []complex128 // u/‖u‖
}

// step returns the longest step up to the given length, or one of length 0 if there is none.
func (p *projection) step(length float64) timeStep {
	const samples = 32
	m, stride := len(p.columns), length/samples
	for stride > 0 && !p.covers(m, stride*samples/2, p.tolerance) {
		stride /= 2
	}
	for ; stride > length*0x1p-60; stride /= samples {
		if s := p.march(length, stride); s.length > 0 {
			return s
		}
	}
	return timeStep{}
}

// march samples u at a stride, length/2ᵏ, which doubles as the step grows long.
func (p *projection) march(length, stride float64) (s timeStep) {
	const (
		samplesPerDoubling = 32
		mostGrowth         = 100 // of u in a step, which bounds cancellation in V·u
	)
	m := len(p.columns)
	advance := p.exponential(stride)
	parts, _ := advance.Dims()
	u, next := mat.NewVecDense(parts, nil), mat.NewVecDense(parts, nil)
	u.SetVec(0, 1)
	entry := func(u *mat.VecDense, i int) complex128 {
		if parts == m {
			return complex(u.AtVec(i), 0)
		}
		return complex(u.AtVec(i), u.AtVec(m+i))
	}
	weight, before := cmplx.Abs(p.t)*real(p.columns[m-1][m]), cmplx.Abs(entry(u, m-1))
	for taken := 0.0; taken*stride < length; taken++ {
		if taken == 2*samplesPerDoubling {
			advance.Mul(advance, advance)
			stride, taken = 2*stride, samplesPerDoubling
		}
		next.MulVec(advance, u)
		end, size := (taken+1)*stride, next.Norm(2)
		defect := relative(cmplx.Abs(entry(next, m-1)), min(size, 1))
		total := s.error + stride*weight*max(before, defect)
		if !(total <= p.tolerance*end && size <= mostGrowth) {
			break
		}
		u, next, before, s.length, s.error, s.size = next, u, defect, end, total, size
	}
	for i := range m {
		v := entry(u, i)
		s.coefficients = append(s.coefficients, complex(relative(real(v), s.size), relative(imag(v), s.size)))
	}
	return s
}

// exponential returns exp(length·t·H), as [Re −Im; Im Re] if it is complex.
func (p *projection) exponential(length float64) *mat.Dense {
	m, isComplex := len(p.columns), false
	h := mat.NewDense(2*m, 2*m, nil)
	for j, column := range p.columns {
		for i, v := range column[:min(j+2, m)] {
			v *= p.t * complex(length, 0)
			h.Set(i, j, real(v))
			h.Set(m+i, m+j, real(v))
			h.Set(m+i, j, imag(v))
			h.Set(i, m+j, -imag(v))
			isComplex = isComplex || imag(v) != 0
		}
	}
	var e mat.Dense
	if isComplex {
		e.Exp(h)
	} else {
		e.Exp(h.Slice(0, m, 0, m))
	}
	return &e
}

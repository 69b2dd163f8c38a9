package solve

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// ChebyshevSettings tune Chebyshev. Zero fields are defaults.
type ChebyshevSettings struct {
	// Degree is the number of products with A in each application. The default is 4.
	Degree int
	// Lowest and Highest are the range of eigenvalues of inner·A to damp. Highest
	// must be above them all. By default both are estimated, with 16 products.
	Lowest, Highest float64
}

// Chebyshev returns a polynomial in inner·A, times inner, that approximates A⁻¹ for
// a Hermitian positive definite A. inner is another such preconditioner, often
// Jacobi, or nil. Both stay in use.
//
// It trades inner products for products with A, which pays where those are cheap
// or sums are slow, as across many ranks.
func Chebyshev[V any](a, inner Operator[V], like V, settings *ChebyshevSettings) (*Preconditioner[V], error) {
	set := *cmp.Or(settings, &ChebyshevSettings{})
	return newPreconditioner(nil, like, func(s, _ *space.Space, like *space.Vector, _ spargo.Matrix) space.Operator {
		p := polynomial{degree: cmp.Or(set.Degree, 4), m: space.Operator{Apply: (*space.Space).Copy}}
		s.Alone(func() {
			if p.a = operatorOf("Chebyshev", "operator", a, like); !isNil(inner) {
				p.m = operatorOf("Chebyshev", "inner preconditioner", inner, like)
			}
			if p.degree < 0 || !(set.Lowest >= 0 && set.Highest >= 0 && isFinite(set.Highest)) {
				fault.Raise(fault.ErrData, "Chebyshev: the settings %+v are negative or not finite", set)
			}
		})
		if !s.Same(set, p.a.Kind, p.m.Kind) {
			fault.Raise(fault.ErrData, "Chebyshev: the ranks have different settings or kinds of inner preconditioner")
		}
		if p.lowest, p.highest = set.Lowest, set.Highest; p.lowest == 0 || p.highest == 0 {
			lowest, highest := eigenvalueRange(s, p.a, p.m, like)
			p.highest = cmp.Or(p.highest, 1.1*highest)
			// A polynomial that reaches further down damps nothing well.
			p.lowest = cmp.Or(p.lowest, max(lowest, p.highest/float64(2*(p.degree+1)*(p.degree+1))))
		}
		if !(p.lowest < p.highest) {
			fault.Raise(fault.ErrData, "Chebyshev: the eigenvalues are to lie from %g to %g; the operator must be finite and positive definite", p.lowest, p.highest)
		}
		p.r, p.z, p.d = s.New(like), s.New(like), s.New(like)
		return space.Operator{Apply: p.apply, Kind: "Chebyshev over " + p.m.Kind}
	})
}

// polynomial is Chebyshev's iteration for A·y = x, from y = 0.
type polynomial struct {
	a, m            space.Operator
	degree          int
	lowest, highest float64
	r, z, d         *space.Vector
}

func (p *polynomial) apply(s *space.Space, y, x *space.Vector) {
	centre, radius := (p.highest+p.lowest)/2, (p.highest-p.lowest)/2
	p.m.Apply(s, p.d, x)
	s.Set(p.d, p.d.Times(s.Real(1/centre)))
	s.Copy(y, p.d)
	rho := radius / centre
	for range p.degree {
		next := 1 / (2*centre/radius - rho)
		p.a.Apply(s, p.r, y)
		s.Set(p.r, p.r.Times(s.Real(-1)), x.Times(s.Real(1)))
		p.m.Apply(s, p.z, p.r)
		s.Set(p.d, p.d.Times(s.Real(next*rho)), p.z.Times(s.Real(2*next/radius)))
		s.Add(y, p.d.Times(s.Real(1)))
		rho = next
	}
}

// eigenvalueRange estimates that of m·a from within, by Lanczos's method in m's inner product.
func eigenvalueRange(s *space.Space, a, m space.Operator, like *space.Vector) (lowest, highest float64) {
	const steps = 16
	if like.Total() == 0 {
		return 1, 1
	}
	defer s.Release(s.Mark())
	u, before, q, z := s.New(like), s.New(like), s.New(like), s.New(like)
	s.Draw(q, 0)
	s.Set(u)
	for range steps {
		m.Apply(s, z, q)
		beta := s.Dot(q, z).Sqrt()
		shrink := beta.Inverse()
		s.Set(z, z.Times(shrink))
		s.Set(q, q.Times(shrink))
		u, before, q = q, u, before
		alpha := s.ApplyDot(a, q, z).Real()
		s.Record(alpha, beta)
		s.Add(q, u.Times(alpha.Neg()), before.Times(beta.Neg()))
	}
	records, t := s.Records(), mat.NewSymDense(steps, nil)
	for j := range steps {
		if t.SetSym(j, j, real(records[2*j])); j > 0 {
			t.SetSym(j-1, j, real(records[2*j+1]))
		}
	}
	var eigen mat.EigenSym
	if !isFinite(mat.Sum(t)) || !eigen.Factorize(t, true) { // without vectors, gonum panics on tiny or huge values
		return math.NaN(), math.NaN()
	}
	return eigen.RawValues()[0], eigen.RawValues()[steps-1]
}

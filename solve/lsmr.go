package solve

import (
	"context"

	"github.com/spargo-la/spargo/internal/space"
)

const lsmrName = "LSMR"

// LSMR minimises ‖b − A·x‖ for an A of any shape and rank. adjoint applies Aᴴ.
// From a first guess of zero, x is the solution of least norm.
//
// Besides a small residual r, it counts ‖Aᴴ·r‖ ≤ Tolerance·‖A‖·‖r‖ as converged,
// since most such systems have no exact solution. It is otherwise like CG.
func LSMR[V any](ctx context.Context, a, adjoint Operator[V], x, b V, settings *Settings[V]) (Result, error) {
	return solveLinear(ctx, lsmrName, lsmr, a, adjoint, x, b, settings)
}

// bidiagonalization is Golub and Kahan's, of A with the rows Damp·I below it. They
// are spelled out so that a cycle can start from any x.
type bidiagonalization struct {
	*cycle
	u, below, v *space.Vector // below is u's part in those rows, or nil
	av, au      *space.Vector
	alpha, beta space.Scalar
}

func (g *bidiagonalization) nextU() {
	g.a.Apply(g.Space, g.av, g.v)
	g.Set(g.u, g.u.Times(g.alpha.Neg()), g.av.Times(g.Real(1)))
	squares := g.Dot(g.u, g.u)
	if g.below != nil {
		g.Set(g.below, g.below.Times(g.alpha.Neg()), g.v.Times(g.Real(g.damp)))
		squares = squares.Add(g.Dot(g.below, g.below))
	}
	g.beta = squares.Sqrt()
	shrink := g.beta.Inverse()
	if g.Set(g.u, g.u.Times(shrink)); g.below != nil {
		g.Set(g.below, g.below.Times(shrink))
	}
}

// nextV leaves v to be divided by alpha.
func (g *bidiagonalization) nextV() {
	g.adjoint.Apply(g.Space, g.au, g.u)
	if g.Set(g.v, g.v.Times(g.beta.Neg()), g.au.Times(g.Real(1))); g.below != nil {
		g.Add(g.v, g.below.Times(g.Real(g.damp)))
	}
	g.alpha = g.Dot(g.v, g.v).Sqrt()
}

// lsmr follows Fong and Saunders, and has their names.
func lsmr(c *cycle) Stop {
	zero, one, h, hBar := c.Real(0), c.Real(1), c.New(c.x), c.New(c.x)
	g := bidiagonalization{cycle: c, u: c.r, v: c.New(c.x), av: c.New(c.b), au: c.New(c.x), beta: zero}
	if c.damp != 0 {
		g.below = c.New(c.x)
		c.Rescale(g.below, c.x, c.scale, c.damp)
		c.Set(g.below, g.below.Times(one.Neg()))
	}
	g.nextV()
	c.Set(g.v, g.v.Times(g.alpha.Inverse()))
	c.Copy(h, g.v)
	alphaBar, zetaBar, rho, rhoBar, cosBar, sinBar, normA := g.alpha, g.alpha, one, one, one, zero, c.Real(c.normA)
	estimate := residualEstimate{betaDD: one, betaD: zero, rhoD: one, tauTilde: zero, thetaTilde: zero, zeta: zero}
	stop := c.iterate(func() {
		g.nextU()
		normA = normA.Max(g.alpha.Hypot(g.beta))
		g.nextV()
		before := rho.Mul(rhoBar)
		rho = alphaBar.Hypot(g.beta)
		cos, sin := alphaBar.Div(rho), g.beta.Div(rho)
		theta, thetaBar, turned := sin.Mul(g.alpha), sinBar.Mul(rho), cosBar.Mul(rho)
		alphaBar, rhoBar = cos.Mul(g.alpha), turned.Hypot(theta)
		cosBar, sinBar = turned.Div(rhoBar), theta.Div(rhoBar)
		zeta := cosBar.Mul(zetaBar)
		zetaBar = sinBar.Mul(zetaBar).Neg()

		residual := estimate.next(cos, sin, thetaBar, rhoBar, zeta)
		unfinished := c.Real(c.goal()).Less(residual).If(normA.Mul(residual).Scale(c.aim * c.tolerance).Less(zetaBar.Abs()))
		step := zeta.Div(rho.Mul(rhoBar)).If(c.judgeUntil(unfinished, residual, rhoBar))
		ofHBar, ofH, shrink := thetaBar.Mul(rho).Div(before).Neg(), theta.Div(rho).Neg(), g.alpha.Inverse()
		c.Set(hBar, hBar.Times(ofHBar), h.Times(one))
		c.advance(hBar.Times(step))
		c.Set(g.v, g.v.Times(shrink))
		c.Set(h, h.Times(ofH), g.v.Times(one))
	})
	if bound := real(c.Value(normA)); isFinite(bound) {
		c.normA = bound
	}
	return stop
}

// residualEstimate follows ‖r‖, which takes LSMR a third rotation.
type residualEstimate struct {
	betaDD, betaD, rhoD, tauTilde, thetaTilde, zeta space.Scalar
}

func (e *residualEstimate) next(cos, sin, thetaBar, rhoBar, zeta space.Scalar) space.Scalar {
	rhoTilde := e.rhoD.Hypot(thetaBar)
	cosTilde, sinTilde := e.rhoD.Div(rhoTilde), thetaBar.Div(rhoTilde)
	e.betaD, e.betaDD = cosTilde.Mul(cos).Mul(e.betaDD).Sub(sinTilde.Mul(e.betaD)), sin.Mul(e.betaDD).Neg()
	e.tauTilde = e.zeta.Sub(e.thetaTilde.Mul(e.tauTilde)).Div(rhoTilde)
	e.thetaTilde, e.rhoD, e.zeta = sinTilde.Mul(rhoBar), cosTilde.Mul(rhoBar), zeta
	tauD := zeta.Sub(e.thetaTilde.Mul(e.tauTilde)).Div(e.rhoD)
	return e.betaD.Sub(tauD).Hypot(e.betaDD)
}

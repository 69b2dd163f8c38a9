package solve

import "context"

// MINRES solves A·x = b for a Hermitian A, which may be indefinite. It is
// otherwise like CG.
func MINRES[V any](ctx context.Context, a Operator[V], x, b V, settings *Settings[V]) (Result, error) {
	return solveLinear(ctx, "MINRES", minres, a, nil, x, b, settings)
}

// minres follows Paige and Saunders: Lanczos vectors u, with z = M·u, and one
// reflection (cos, sin) an iteration that keeps their tridiagonal matrix triangular.
func minres(c *cycle) Stop {
	zero, one := c.Real(0), c.Real(1)
	u, uBefore, q, w, wBefore := c.New(c.x), c.New(c.x), c.New(c.x), c.New(c.x), c.New(c.x)
	z, zNext := c.newIfPreconditioned(), c.newIfPreconditioned()
	z = c.precondition(z, c.r)
	phiBar := c.Dot(c.r, z).Sqrt()
	shrink := phiBar.Inverse()
	c.Set(u, c.r.Times(shrink))
	if c.preconditioned() {
		c.Set(z, z.Times(shrink))
	} else {
		z = u
	}
	beta, cos, sin, deltaBar, epsilon, normT := zero, one.Neg(), zero, zero, zero, zero
	audit := newAudit(c)
	c.credible = audit.passes
	stop := c.iterate(func() {
		c.a.Apply(c.Space, q, z)
		c.Add(q, uBefore.Times(beta.Neg()))
		alpha := c.Dot(z, q).Real()
		c.Add(q, u.Times(alpha.Neg()))
		mq := c.precondition(zNext, q)
		squares := c.Dot(q, mq)
		beta = squares.Sqrt()
		shrink := beta.Inverse()

		delta, gammaBar := cos.Mul(deltaBar).Add(sin.Mul(alpha)), sin.Mul(deltaBar).Sub(cos.Mul(alpha))
		gamma := gammaBar.Hypot(beta)
		ofW, ofWBefore := delta.Div(gamma).Neg(), epsilon.Div(gamma).Neg()
		epsilon, deltaBar = sin.Mul(beta), cos.Mul(beta).Neg()
		cos, sin = gammaBar.Div(gamma), beta.Div(gamma)
		phi, ofZ := cos.Mul(phiBar), gamma.Inverse()
		phiBar, normT = sin.Mul(phiBar), normT.Max(alpha.Hypot(beta))

		// A pivot at the level of rounding means a singular A, and negative squares an indefinite M.
		pivot, residual := normT.Scale(4*c.Epsilon()).Less(gamma), phiBar
		if c.preconditioned() { // phiBar is then in M's norm
			pivot = pivot.If(normT.Mul(normT).Scale(-c.Epsilon()).Less(squares))
			c.Set(c.r, c.r.Times(sin.Mul(sin)), q.Times(phiBar.Mul(cos).Mul(shrink).Neg()))
			residual = c.Dot(c.r, c.r).Sqrt()
		}
		flattest := audit.isFlattest(gammaBar.Hypot(deltaBar).Div(normT))
		phi = phi.If(c.judge(residual, pivot))
		c.CopyIf(flattest, audit.plateau, c.d)
		c.Set(wBefore, wBefore.Times(ofWBefore), w.Times(ofW), z.Times(ofZ))
		w, wBefore = wBefore, w
		c.advance(w.Times(phi))

		c.Set(q, q.Times(shrink))
		u, uBefore, q = q, u, uBefore
		if z, zNext = mq, z; c.preconditioned() {
			c.Set(z, z.Times(shrink))
		}
	})
	audit.settle()
	return stop
}

package solve

import "context"

// CG solves A·x = b by conjugate gradients, for a Hermitian definite A. x holds
// the first guess, and on return the iterate with the lowest residual.
func CG[V any](ctx context.Context, a Operator[V], x, b V, settings *Settings[V]) (Result, error) {
	return solveLinear(ctx, "CG", cg, a, nil, x, b, settings)
}

func cg(c *cycle) Stop {
	one, r, p, q := c.Real(1), c.r, c.New(c.x), c.New(c.x)
	z := c.precondition(q, r)
	c.Copy(p, z)
	rho := c.Dot(r, z).Real()
	return c.iterate(func() {
		alpha := rho.Div(c.ApplyDot(c.a, q, p).Real())
		c.Add(r, q.Times(alpha.Neg()))
		squares := c.Dot(r, r)
		next := squares
		if c.preconditioned() {
			next = c.Dot(r, c.precondition(q, r)).Real()
		}
		beta := next.Div(rho)
		rho = next
		c.advance(p.Times(alpha.If(c.judge(squares.Sqrt(), alpha))))
		c.Set(p, p.Times(beta), z.Times(one))
	})
}

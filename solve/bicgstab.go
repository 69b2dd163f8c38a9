package solve

import "context"

// BiCGStab solves A·x = b for any square A, with two products an iteration. After
// a breakdown it starts afresh, if it has gained anything. It is otherwise like CG.
func BiCGStab[V any](ctx context.Context, a Operator[V], x, b V, settings *Settings[V]) (Result, error) {
	return solveLinear(ctx, "BiCGStab", bicgstab, a, nil, x, b, settings)
}

func bicgstab(c *cycle) Stop {
	one, r, shadow, p, v, s, t := c.Real(1), c.r, c.New(c.x), c.New(c.x), c.New(c.x), c.New(c.x), c.New(c.x)
	spareP, spareS := c.newIfPreconditioned(), c.newIfPreconditioned()
	c.Copy(shadow, r)
	c.Copy(p, r)
	rho := c.Dot(shadow, r)
	return c.iterate(func() {
		mp := c.precondition(spareP, p)
		c.a.Apply(c.Space, v, mp)
		alpha := rho.Div(c.Dot(shadow, v))
		c.Set(s, r.Times(one), v.Times(alpha.Neg()))
		ms := c.precondition(spareS, s)
		c.a.Apply(c.Space, t, ms)
		omega := c.Dot(t, s).Div(c.Dot(t, t))
		c.Set(r, s.Times(one), t.Times(omega.Neg()))
		squares, next := c.Dot(r, r), c.Dot(shadow, r)
		ratio := next.Div(rho).Mul(alpha)
		beta := ratio.Div(omega)
		rho = next
		taken := c.judge(squares.Sqrt(), alpha)
		c.advance(mp.Times(alpha.If(taken)), ms.Times(omega.If(taken)))
		c.Set(p, p.Times(beta), v.Times(ratio.Neg()), r.Times(one))
	})
}

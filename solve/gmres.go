package solve

import (
	"context"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
)

// GMRES solves A·x = b for any square A, restarting as the settings say. The
// preconditioner acts from the right, so the residual that it minimises is the
// true one. It is otherwise like CG.
func GMRES[V any](ctx context.Context, a Operator[V], x, b V, settings *Settings[V]) (Result, error) {
	return solveLinear(ctx, "GMRES", gmres, a, nil, x, b, settings)
}

func gmres(c *cycle) Stop {
	size := min(c.restart, c.x.Total())
	v, z := basis{Space: c.Space, like: c.x}, c.newIfPreconditioned()
	v.vectors = append(v.vectors, c.r)
	fit, stop := leastSquares{rhs: []complex128{1}, epsilon: c.Epsilon()}, goesOn
	for j := 0; j < size && stop == goesOn; {
		// Most of a new vector lies along the last two. With that gone, one full round
		// is enough for as long as it leaves more than it takes.
		end, depths := min(j+c.batch(), size), rounds{2, size}
		if c.twice {
			depths[0] = size
		}
		for k := j; k < end; k++ {
			c.a.Apply(c.Space, v.at(k+1), c.precondition(z, v.at(k)))
			v.extend(k, depths)
		}
		for records := c.Records(); j < end && stop == goesOn; j++ {
			column, took, rest := depths.column(j, records)
			if records = rest; !c.twice && j >= 2 && took > real(column[j+1]) {
				c.twice = true
				break
			}
			if stop = fit.add(column); stop == goesOn {
				if c.report(fit.residual()); fit.residual() <= c.goal() {
					stop = Converged
				}
			}
		}
		if stop == goesOn {
			stop = c.interruption()
		}
	}
	if y := fit.solution(); c.preconditioned() && len(y) > 0 {
		v.combine(z, y)
		c.m.Apply(c.Space, c.d, z)
	} else {
		v.combine(c.d, y)
	}
	return stop
}

// leastSquares minimises ‖e₁ − H·y‖ for a Hessenberg H that grows by columns,
// which rotations keep triangular.
type leastSquares struct {
	columns       [][]complex128
	cos, sin, rhs []complex128
	epsilon       float64
}

// add takes a column, or says why it cannot.
func (l *leastSquares) add(h []complex128) Stop {
	j, norm := len(l.columns), cmplxs.Norm(h, 2)
	for i := range j {
		h[i], h[i+1] = cmplx.Conj(l.cos[i])*h[i]+l.sin[i]*h[i+1], l.cos[i]*h[i+1]-l.sin[i]*h[i]
	}
	pivot := math.Hypot(cmplx.Abs(h[j]), real(h[j+1]))
	switch {
	case !isFinite(norm + pivot):
		return NotFinite
	case pivot <= 4*l.epsilon*norm:
		return Breakdown
	}
	cos, sin := h[j]/complex(pivot, 0), h[j+1]/complex(pivot, 0)
	h[j] = complex(pivot, 0)
	l.columns, l.cos, l.sin = append(l.columns, h), append(l.cos, cos), append(l.sin, sin)
	l.rhs = append(l.rhs, -sin*l.rhs[j])
	l.rhs[j] *= cmplx.Conj(cos)
	return goesOn
}

func (l *leastSquares) residual() float64 { return cmplx.Abs(l.rhs[len(l.columns)]) }

// solution overwrites the right-hand side.
func (l *leastSquares) solution() []complex128 {
	y := l.rhs[:len(l.columns)]
	for j := len(y) - 1; j >= 0; j-- {
		y[j] /= l.columns[j][j]
		cmplxs.AddScaled(y[:j], -y[j], l.columns[j][:j])
	}
	return y
}

package dist

import (
	"github.com/spargo-la/spargo/dist/internal/team"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/promote"
)

// Scatter returns a copy of the root's vector, spread over the ranks. It is
// collective, and ignores whole on the other ranks.
func Scatter[T promote.Number](c *Comm, root int, whole []T, options ...Option) (*Vector[T], error) {
	p := place(options)
	return newVector(c, p.gpu, func() layout {
		c.needRoot(root)
		return c.spread("rows", promote.Of[T](), team.Collect(c.team, len(whole))[root], p.rows)
	}, func(v *Vector[T]) {
		in, out := make([][]T, c.Size()), make([][]T, c.Size())
		if c.Rank() == root {
			out = parts(whole, v.layout)
		}
		if in[root] = v.Local(); v.gpu != nil {
			in[root] = make([]T, v.layout.of(c.Rank()).Len())
		}
		team.Transfer(c.team, in, out)
		fault.Check(v.Write(in[root]))
	})
}

// Gather returns the whole vector on the root, and nil on the other ranks. It is collective.
func (v *Vector[T]) Gather(root int) (whole []T, err error) {
	c := commOf(v)
	err = c.do(func() {
		c.needRoot(root)
		needSame(c, "Gather: the length", v.Len())
		for rank, first := range team.Collect(c.team, v.layout[c.Rank()]) {
			if first != v.layout[rank] {
				fault.Raise(fault.ErrShape, "Gather: rank %d gives a vector that is spread differently", rank)
			}
		}
		in, out := make([][]T, c.Size()), make([][]T, c.Size())
		if out[root] = v.Local(); out[root] == nil {
			out[root] = make([]T, v.layout.of(c.Rank()).Len())
			fault.Check(v.Read(out[root]))
		}
		if c.Rank() == root {
			whole = makeSlice[T](v.Len())
			in = parts(whole, v.layout)
		}
		team.Transfer(c.team, in, out)
	})
	if err != nil {
		return nil, err
	}
	return whole, nil
}

func parts[T any](whole []T, l layout) (parts [][]T) {
	for rank := range len(l) - 1 {
		parts = append(parts, whole[l[rank]:l[rank+1]])
	}
	return parts
}

func (c *Comm) needRoot(root int) {
	if root < 0 || root >= c.Size() {
		fault.Raise(fault.ErrData, "the root is %d, but there are %d ranks", root, c.Size())
	}
	needSame(c, "the root", root)
}

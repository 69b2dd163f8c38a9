package reference

import (
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// walk calls visit once for each node, with the results for its operands.
func walk[R any](root *Expr, visit func(e *Expr, args []R) R) R {
	done := map[*Expr]R{}
	var result func(e *Expr) R
	result = func(e *Expr) R {
		if _, ok := done[e]; !ok {
			args := make([]R, len(e.Args))
			for i, a := range e.Args {
				args[i] = result(a)
			}
			done[e] = visit(e, args)
		}
		return done[e]
	}
	return result(root)
}

// Matrix returns e as Spargo's own expression.
func (e *Expr) Matrix() spargo.Matrix {
	return e.Over(func(leaf *Expr) spargo.Matrix { return leaf.Stored })
}

// Over is Matrix with an operand of the caller's choice for each leaf.
func (e *Expr) Over(operand func(leaf *Expr) spargo.Matrix) spargo.Matrix {
	return walk(e, func(e *Expr, args []spargo.Matrix) spargo.Matrix {
		if e.Stored != nil {
			return operand(e)
		}
		return e.build(e, args)
	})
}

// Vary returns the same expression with other leaves, of the same shapes and
// types, and other scalars. A real Scale takes the real part of its new scalar.
func (e *Expr) Vary(leaf func(*Expr) *Expr, scalar func(complex128) complex128) *Expr {
	return walk(e, func(e *Expr, args []*Expr) *Expr {
		if e.Stored != nil {
			return leaf(e)
		}
		c := *e
		c.Args = args
		if e.Scalar != nil {
			if c.Scalar = new(scalar(*e.Scalar)); imag(*e.Scalar) == 0 {
				*c.Scalar = complex(real(*c.Scalar), 0)
			}
		}
		return &c
	})
}

// Eval returns what spargo.Eval must. It returns nil if the rules allow several
// patterns, because rounding decides whether an entry is dropped.
func Eval(e *Expr) *Value {
	return evaluate(e, e.Type, false, func(_ arithmetic, v *Value) *Value { return v })
}

// To is Eval for spargo.ToCSR and its like.
func To(e *Expr, kind store.Kind, t promote.Type) *Value {
	return evaluate(e, t, false, func(p arithmetic, v *Value) *Value {
		switch {
		case v.Kind == kind:
			return v
		case kind.IsSparse() && !v.Kind.IsSparse():
			v = p.sparse(v.mapped(func(n Number) Number { return p.round(n, t) }))
		}
		return newValue(kind, v.Rows, v.Cols, v.Entries)
	})
}

// Negate is Eval for spargo.Map in type t, with a function that negates the
// entries that chosen picks. Unlike most functions, that keeps rounding bounds.
func Negate(e *Expr, t promote.Type, chosen func(i, j int) bool) *Value {
	return evaluate(e, t, false, func(_ arithmetic, v *Value) *Value {
		c := *v
		if unique := summed(v.Entries); len(unique) < len(v.Entries) {
			c.Entries = unique
		}
		c.Entries = slices.Clone(c.Entries)
		for i, entry := range c.Entries {
			if chosen(entry.Row, entry.Col) {
				c.Entries[i].V = -entry.V
			}
		}
		if c.Kind == store.Fill {
			c.Kind = store.Diag
		}
		return &c
	})
}

// Apply is Eval for alpha·e·x + beta·y, where x and y are dense leaves of the
// call's type.
func Apply(y *Expr, alpha complex128, e, x *Expr, beta complex128) *Value {
	sum := Scale(alpha, Mul(e, x))
	if beta != 0 {
		sum = Add(sum, Scale(beta, y))
	}
	return evaluate(sum, x.Type, true, func(_ arithmetic, v *Value) *Value { return newValue(store.Dense, v.Rows, v.Cols, v.Entries) })
}

// evaluate computes root in a call of type t, which ends with finish.
func evaluate(root *Expr, t promote.Type, applied bool, finish func(arithmetic, *Value) *Value) *Value {
	type key struct {
		e    *Expr
		bits int
	}
	done := map[key]*Value{}
	var value func(e *Expr, p arithmetic) *Value
	value = func(e *Expr, p arithmetic) *Value {
		if e.Stored != nil {
			return e.Value
		}
		if e.converts {
			p.bits = bitsOf(promote.Result(e.Type, e.Args[0].Type))
		}
		if done[key{e, p.bits}] == nil {
			args := make([]*Value, len(e.Args))
			for i, a := range e.Args {
				args[i] = value(a, p)
			}
			done[key{e, p.bits}] = e.eval(e, p, args)
		}
		return done[key{e, p.bits}]
	}
	p := arithmetic{bits: bitsOf(t), applied: applied, undecided: new(false)}
	v := *finish(p, value(root, p))
	if v.Type, v.computed = t, p; v.Kind.HasValues() {
		v.Type = elem.Stored(t)
	}
	if *p.undecided {
		return nil
	}
	return &v
}

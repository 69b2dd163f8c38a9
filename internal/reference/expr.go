// Package reference is the plain evaluator that all others are held against.
//
// It has its own expression tree, which it evaluates node by node on lists of
// entries, straight from the rules and with no rewrites. Each tree also builds
// the same expression from Spargo's constructors. Shapes must be valid.
//
// To add an operation, write its constructor in expr.go and its meaning in
// algebra.go. Joins and slices have both in layout.go.
package reference

import (
	"fmt"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// Expr is a node of an expression. Nodes may be shared.
type Expr struct {
	Rows, Cols int
	Type       promote.Type
	Args       []*Expr
	Scalar     *complex128   // of a Scale
	Stored     spargo.Matrix // of a leaf
	Value      *Value        // what Stored held when the leaf was made

	name     string
	converts bool // its operand has a precision of its own
	build    func(e *Expr, args []spargo.Matrix) spargo.Matrix
	eval     func(e *Expr, p arithmetic, args []*Value) *Value
}

// Leaf returns the expression of a stored host matrix.
func Leaf(m spargo.Matrix) *Expr {
	v, err := Read(m)
	if err != nil {
		panic(err)
	}
	return &Expr{Rows: v.Rows, Cols: v.Cols, Type: v.Type, Stored: m, Value: v}
}

// node returns an operation with its first operand's shape and the promoted type.
func node(name string, args []*Expr, build func(...spargo.Matrix) spargo.Matrix, eval func(arithmetic, []*Value) *Value) *Expr {
	e := &Expr{name: name, Args: args, Rows: args[0].Rows, Cols: args[0].Cols}
	for _, a := range args {
		e.Type = promote.Result(e.Type, a.Type)
	}
	e.build = func(_ *Expr, m []spargo.Matrix) spargo.Matrix { return build(m...) }
	e.eval = func(_ *Expr, p arithmetic, v []*Value) *Value { return eval(p, v) }
	return e
}

func unary(name string, a *Expr, build func(spargo.Matrix) spargo.Matrix, eval func(arithmetic, *Value) *Value) *Expr {
	return node(name, []*Expr{a},
		func(m ...spargo.Matrix) spargo.Matrix { return build(m[0]) },
		func(p arithmetic, v []*Value) *Value { return eval(p, v[0]) })
}

func (e *Expr) shaped(rows, cols int) *Expr {
	e.Rows, e.Cols = rows, cols
	return e
}

// Add mirrors spargo.Add.
func Add(terms ...*Expr) *Expr {
	return node("Add", terms, spargo.Add, func(_ arithmetic, v []*Value) *Value { return fold(v, add) })
}

// Sub mirrors spargo.Sub.
func Sub(a, b *Expr) *Expr {
	return node("Sub", []*Expr{a, b},
		func(m ...spargo.Matrix) spargo.Matrix { return spargo.Sub(m[0], m[1]) },
		func(_ arithmetic, v []*Value) *Value { return add(v[0], scale(-1, v[1])) })
}

// Mul mirrors spargo.Mul.
func Mul(factors ...*Expr) *Expr {
	return node("Mul", factors, spargo.Mul, func(_ arithmetic, v []*Value) *Value { return fold(v, mul) }).
		shaped(factors[0].Rows, factors[len(factors)-1].Cols)
}

// Kron mirrors kron.Product.
func Kron(factors ...*Expr) *Expr {
	rows, cols := 1, 1
	for _, f := range factors {
		rows, cols = rows*f.Rows, cols*f.Cols
	}
	return node("kron.Product", factors, kron.Product, func(p arithmetic, v []*Value) *Value {
		return fold(append([]*Value{identity(1)}, v...), p.kron)
	}).shaped(rows, cols)
}

// KronSum mirrors kron.Sum.
func KronSum(terms ...*Expr) *Expr {
	dims := make([]int, len(terms))
	for i, t := range terms {
		dims[i] = t.Rows
	}
	return node("kron.Sum", terms, kron.Sum, func(p arithmetic, v []*Value) *Value {
		for site := range v {
			v[site] = p.embed(dims, site, v[site])
		}
		return fold(v, add)
	}).shaped(product(dims), product(dims))
}

// Embed mirrors kron.Embed.
func Embed(dims []int, site int, op *Expr) *Expr {
	return unary(fmt.Sprintf("kron.Embed%v[%d]", dims, site), op,
		func(m spargo.Matrix) spargo.Matrix { return kron.Embed(dims, site, m) },
		func(p arithmetic, v *Value) *Value { return p.embed(dims, site, v) },
	).shaped(product(dims), product(dims))
}

// Scale mirrors spargo.Scale.
func Scale[S float64 | complex128](s S, a *Expr) *Expr {
	e := unary("Scale", a, nil, nil)
	e.eval = func(e *Expr, p arithmetic, v []*Value) *Value {
		// An operator passes through a zero scalar without forming anything again,
		// so it cannot know that 0·Inf leaves an entry where kron skips zeros.
		if p.applied && *e.Scalar == 0 && !v[0].Kind.IsSparse() && !v[0].isFinite() {
			*p.undecided = true
		}
		return scale(*e.Scalar, v[0])
	}
	switch s := any(s).(type) {
	case float64:
		e.Scalar = new(complex(s, 0))
		e.build = func(e *Expr, m []spargo.Matrix) spargo.Matrix { return spargo.Scale(real(*e.Scalar), m[0]) }
	case complex128:
		e.Scalar, e.Type = &s, promote.Result(a.Type, promote.NeutralComplex)
		e.build = func(e *Expr, m []spargo.Matrix) spargo.Matrix { return spargo.Scale(*e.Scalar, m[0]) }
	}
	return e
}

// Transpose mirrors spargo.Transpose.
func Transpose(a *Expr) *Expr {
	return unary("Transpose", a, spargo.Transpose, func(_ arithmetic, v *Value) *Value { return transpose(v) }).shaped(a.Cols, a.Rows)
}

// Adjoint mirrors spargo.Adjoint.
func Adjoint(a *Expr) *Expr {
	return unary("Adjoint", a, spargo.Adjoint, func(_ arithmetic, v *Value) *Value { return conj(transpose(v)) }).shaped(a.Cols, a.Rows)
}

// Conj mirrors spargo.Conj.
func Conj(a *Expr) *Expr {
	return unary("Conj", a, spargo.Conj, func(_ arithmetic, v *Value) *Value { return conj(v) })
}

// Hadamard mirrors spargo.Hadamard.
func Hadamard(a, b *Expr) *Expr {
	return node("Hadamard", []*Expr{a, b},
		func(m ...spargo.Matrix) spargo.Matrix { return spargo.Hadamard(m[0], m[1]) },
		func(_ arithmetic, v []*Value) *Value { return hadamard(v[0], v[1]) })
}

// Real mirrors spargo.Real.
func Real(a *Expr) *Expr {
	return part("Real", a, spargo.Real, func(p arithmetic, n Number) Number {
		if !a.Type.IsComplex() {
			return n
		}
		return p.part(n, real(n.V))
	})
}

// Imag mirrors spargo.Imag.
func Imag(a *Expr) *Expr {
	return part("Imag", a, spargo.Imag, func(p arithmetic, n Number) Number {
		if !a.Type.IsComplex() {
			return Exact(0)
		}
		return p.part(n, imag(n.V))
	})
}

func part(name string, a *Expr, build func(spargo.Matrix) spargo.Matrix, take func(arithmetic, Number) Number) *Expr {
	e := unary(name, a, build, func(p arithmetic, v *Value) *Value {
		return v.mapped(func(n Number) Number { return take(p, n) })
	})
	e.Type = a.Type.Real()
	return e
}

// Convert mirrors spargo.Convert.
func Convert(a *Expr, t promote.Type) *Expr {
	e := unary(fmt.Sprintf("Convert[%v]", t), a,
		func(m spargo.Matrix) spargo.Matrix { return spargo.Convert(m, t) },
		func(p arithmetic, v *Value) *Value { return v.mapped(func(n Number) Number { return p.round(n, t) }) })
	e.Type, e.converts = t, true
	return e
}

// Prune mirrors spargo.Prune.
func Prune(a *Expr, tol float64) *Expr {
	return unary(fmt.Sprintf("Prune[%v]", tol), a,
		func(m spargo.Matrix) spargo.Matrix { return spargo.Prune(m, tol) },
		func(p arithmetic, v *Value) *Value { return p.prune(v, tol) })
}

// String lists the nodes one to a line, operands first, so that sharing shows.
func (e *Expr) String() string {
	var lines []string
	walk(e, func(e *Expr, args []string) string {
		name, text := fmt.Sprint("m", len(lines)), e.name
		switch {
		case e.Stored != nil:
			text = e.Value.String()
		case e.Scalar != nil:
			text += fmt.Sprintf("(%v, %s)", *e.Scalar, args[0])
		default:
			text += "(" + strings.Join(args, ", ") + ")"
		}
		lines = append(lines, name+" = "+text)
		return name
	})
	return strings.Join(lines, "\n")
}

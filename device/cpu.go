package device

import (
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// CPU returns the Device of slices. Its arithmetic uses all cores, and gives the
// same bits whatever their number.
func CPU[T promote.Number]() Device[T, []T] { return host[T]{} }

type host[T promote.Number] struct{ cpu cpu.Device }

func vector[T promote.Number](v []T) *store.Matrix { return store.Block(len(v), 1, v) }

func (h host[T]) Memory() int { return h.cpu.Limit() }
func (host[T]) Sync() error   { return nil }

func (host[T]) NewVector(host []T) ([]T, error) { return slices.Clone(host), nil }

func (h host[T]) MakeVector(n int) (_ []T, err error) {
	defer fault.Catch(&err)
	if n < 0 {
		return nil, fault.New(fault.ErrShape, "MakeVector: the length %d is negative", n)
	}
	(&store.Matrix{Kind: store.Dense, Type: promote.Of[T](), Len: n}).CheckSize(h.cpu.Limit())
	return make([]T, n), nil
}

func (host[T]) Read(host, x []T) error  { return transfer("Read", host, x) }
func (host[T]) Write(y, host []T) error { return transfer("Write", y, host) }

func transfer[T any](name string, y, x []T) (err error) {
	defer fault.Catch(&err)
	plan.NeedLength(name, len(y), len(x))
	copy(y, x)
	return nil
}

func (h host[T]) Fill(y []T, value T) error {
	plan.Fill(h.cpu, vector(y), elem.Widen(value))
	return nil
}

func (h host[T]) Scale(y []T, alpha T) error { return h.Axpby(y, alpha, y, 0) }

func (h host[T]) Axpby(y []T, alpha T, x []T, beta T) (err error) {
	defer fault.Catch(&err)
	plan.Axpby(h.cpu, vector(y), elem.Widen(alpha), vector(x), elem.Widen(beta))
	return nil
}

func (h host[T]) Multiply(y, x, z []T) (err error) {
	defer fault.Catch(&err)
	plan.Multiply(h.cpu, vector(y), vector(x), vector(z))
	return nil
}

func (h host[T]) Dot(x, y []T) (_ T, err error) {
	defer fault.Catch(&err)
	plan.NeedLength("Dot", len(x), len(y))
	return elem.Narrow[T](h.cpu.Dot(vector(x), vector(y))), nil
}

func (h host[T]) Sum(x []T) (T, error) {
	return elem.Narrow[T](h.cpu.Reduce(vector(x), step.Sum, 1)), nil
}

func (h host[T]) Norm(x []T) (float64, error)  { return plan.Euclidean(h.cpu, vector(x)), nil }
func (h host[T]) Norm1(x []T) (float64, error) { return h.cpu.Norm1(vector(x)), nil }

func (h host[T]) NormInf(x []T) (float64, error) {
	return real(h.cpu.Reduce(vector(x), step.Largest, 1)), nil
}

func (host[T]) Eval(m spargo.Matrix) (spargo.Matrix, error) { return spargo.Eval(m) }

func (h host[T]) ToCSR(m spargo.Matrix) (_ spargo.Matrix, err error) {
	defer fault.Catch(&err)
	n := expr.Of(m)
	return public(plan.To(h.cpu, n, store.CSR, elem.Stored(n.Elem)))
}

// public returns m as the type of its kind's package.
func public(m *store.Matrix) (spargo.Matrix, error) { return spargo.Eval(expr.Stored(m)) }

func (h host[T]) WithValues(m spargo.Matrix, values []T) (_ spargo.Matrix, err error) {
	defer fault.Catch(&err)
	stored := expr.Of(m).Stored
	if stored == nil || stored.Owner != nil {
		return nil, errNotHere
	}
	return public(plan.WithValues(h.cpu, stored, vector(values)))
}

func (host[T]) MulVec(y []T, m spargo.Matrix, x []T) error { return spargo.MulVec(y, m, x) }

func (host[T]) Prepare(m spargo.Matrix, strategy ...spargo.Strategy) (Operator[T, []T], error) {
	return as[Operator[T, []T]](spargo.Prepare[T](m, strategy...))
}

func (host[T]) NewAssembler() (Assembler, error) { return new(hostAssembler), nil }

type hostAssembler struct{ plan plan.Assembler }

func (a *hostAssembler) ToCSR(m spargo.Matrix) (_ spargo.Matrix, err error) {
	defer fault.Catch(&err)
	n := expr.Of(m)
	return public(a.plan.ToCSR(cpu.Device{}, n, elem.Stored(n.Elem)))
}

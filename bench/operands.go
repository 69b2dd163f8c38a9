package main

import (
	"os"
	"path/filepath"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// operands makes the inputs of one workload's rows on one device, when first
// needed. peers/operands.py makes the same ones under the same names.
type operands[T elem.Number] struct {
	workload
	dev     device[T]
	storage promote.Type   // of matrices; vectors are T
	folder  string         // for files that the peers read too
	python  string         // that runs the peers, if one does
	host    map[string]any // shared between devices
	kept    map[any]any    // on the device until the workload ends
	scratch []any          // on the device until the row ends
}

// operand is a matrix with the bytes that reading it once would move.
type operand struct {
	spargo.Matrix
	bytes int
}

func (o *operands[T]) get(name string) operand {
	switch name {
	case "a":
		return stored(o.a())
	case "model":
		return operand{Matrix: models[o.kind](o.size, o.place)}
	case "drive":
		return operand{Matrix: drive(o.size, o.place)}
	case "flipped":
		return operand{spargo.Transpose(o.a()), stored(o.a()).bytes}
	case "adjoint":
		return operand{spargo.Adjoint(o.a()), stored(o.a()).bytes}
	case "transposed": // joined to nothing, so that it never shares a's pattern
		n, _ := o.a().Dims()
		return o.formed(spargo.VStack(spargo.Transpose(o.a()), fill.Zero(0, n)))
	case "lowered":
		return o.formed(lowered(o.a()))
	case "shifted":
		return o.formed(spargo.Transpose(lowered(o.a())))
	case "complex":
		return stored(forRow(o, o.dev.Eval(spargo.Scale(0.6+0.8i, o.a()))))
	case "triangle":
		n, _ := o.a().Dims()
		pivot := o.dev.Norm(o.a(), spargo.NormInf) // so that the solution stays small
		return o.formed(spargo.Add(spargo.Tril(o.a(), -1), spargo.Scale(pivot, fill.Identity(n))))
	case "triplets":
		return o.triplets(memo(o.host, name, func() *coo.Matrix[T] { return shuffle(o.hostCSR()) }))
	case "elements":
		return o.triplets(o.generated().(*coo.Matrix[T]))
	case "diagonal":
		n, _ := o.a().Dims()
		return o.diagonal(n)
	case "diagonal16":
		return o.diagonal(16)
	case "band_rows":
		n, _ := o.a().Dims()
		return o.band(n)
	case "band_cols":
		_, n := o.a().Dims()
		return o.band(n)
	case "identity2":
		return operand{Matrix: fill.Identity(2)}
	case "band2":
		return o.band(2)
	case "identity10":
		return operand{Matrix: fill.Identity(10)}
	case "identity16":
		return operand{Matrix: fill.Identity(16)}
	case "random":
		return stored(o.place(randomSparse[T](100)))
	}
	panic("unknown operand " + name)
}

// a returns the workload's matrix on the device.
func (o *operands[T]) a() spargo.Matrix {
	return memo(o.kept, "a", func() spargo.Matrix {
		if models[o.kind] != nil {
			return o.dev.ToCSR(o.get("model").Matrix)
		}
		m := o.narrow(o.generated())
		if o.storedAs != "" {
			return o.dev.Upload(must(spargo.Eval(m)))
		}
		if o.kind == "dense" {
			return o.dev.Eval(m)
		}
		return o.dev.ToCSR(m)
	})
}

func (o *operands[T]) generated() spargo.Matrix {
	return memo(o.host, "generated", func() spargo.Matrix { return generate[T](o.workload) })
}

// hostCSR returns the workload's matrix on the host.
func (o *operands[T]) hostCSR() *csr.Matrix[T] {
	return memo(o.host, "a", func() *csr.Matrix[T] {
		a := o.a()
		if m, ok := o.host["generated"].(*csr.Matrix[T]); ok {
			return m
		}
		return must(spargo.ToCSR[T](a))
	})
}

// formed computes m on the device, and keeps it until the row ends.
func (o *operands[T]) formed(m spargo.Matrix) operand {
	return stored(forRow(o, o.form()(m)))
}

// form returns how results are formed: as CSR, unless the workload has a cheaper kind.
func (o *operands[T]) form() formFunc {
	if o.storedAs == "dense" || o.storedAs == "diag" || o.storedAs == "fill" {
		return o.dev.Eval
	}
	return o.dev.ToCSR
}

// band returns a tridiagonal matrix of order n.
func (o *operands[T]) band(n int) operand {
	return stored(memo(o.kept, any(n), func() spargo.Matrix { return o.dev.ToCSR(o.narrow(secondDifference(n))) }))
}

func (o *operands[T]) triplets(m *coo.Matrix[T]) operand {
	return operand{o.place(m), m.NNZ() * (8 + elem.Size(o.storage))}
}

// order returns a shuffle of the rows, and leaves it in a file for the peers.
func (o *operands[T]) order() []int {
	return memo(o.host, "order", func() []int {
		n, _ := o.a().Dims()
		order := store.Make[int](n)
		par.For(n, 16, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				order[i] = permute(i, n)
			}
		})
		check(os.WriteFile(filepath.Join(o.folder, "order"), store.View[byte](store.Host(order)), 0o600))
		return order
	})
}

func (o *operands[T]) diagonal(n int) operand {
	return operand{o.place(diag.New(noise[T](diagonalStream, n))), n * elem.Size(o.storage)}
}

// place puts m on the device, in the storage type, until the row ends.
func (o *operands[T]) place(m spargo.Matrix) spargo.Matrix {
	return forRow(o, o.dev.Upload(must(spargo.Eval(o.narrow(m)))))
}

func (o *operands[T]) narrow(m spargo.Matrix) spargo.Matrix {
	t := o.storage
	if m.Type().IsComplex() { // a real model may have complex factors
		t = promote.Result(t, promote.NeutralComplex)
	}
	if m.Type() == t {
		return m
	}
	return spargo.Convert(m, t)
}

// noise returns a random vector on the device.
func (o *operands[T]) noise(s stream, n int) vector {
	return memo(o.kept, any([2]int{int(s), n}), func() vector { return o.dev.Noise(s, n) })
}

// vectorOf puts one number on the device until the row ends.
func (o *operands[T]) vectorOf(v complex128) vector {
	return forRow(o, o.dev.Vector([]T{elem.Narrow[T](v)}))
}

// forRow returns object, which endRow will release.
func forRow[T elem.Number, V any](o *operands[T], object V) V {
	o.scratch = append(o.scratch, object)
	return object
}

func (o *operands[T]) endRow() {
	for _, object := range o.scratch {
		release(object)
	}
	o.scratch = nil
}

func (o *operands[T]) close() {
	for _, object := range o.kept {
		forRow(o, object)
	}
	clear(o.kept)
	clear(o.host)
	o.endRow()
	o.dev.Trim()
}

func memo[K comparable, V any](cache map[K]any, key K, build func() V) V {
	if cache[key] == nil {
		cache[key] = build()
	}
	return cache[key].(V)
}

// entries returns how many values m stores, and whether it has indices for them.
func entries(m spargo.Matrix) (n int, sparse bool) {
	rows, cols := m.Dims()
	if s := expr.Of(m).Stored; s != nil && s.Kind.IsDiagonal() {
		return s.Len, false
	}
	if s, ok := m.(interface{ NNZ() int }); ok && s.NNZ() != rows*cols {
		return s.NNZ(), true
	}
	return rows * cols, false
}

// stored returns m with its size as 32-bit CSR, or as an array if it is full.
func stored(m spargo.Matrix) operand {
	rows, _ := m.Dims()
	n, sparse := entries(m)
	if !sparse {
		return operand{m, n * elem.Size(m.Type())}
	}
	return operand{m, n*(4+elem.Size(m.Type())) + 4*(rows+1)}
}

// lowered moves each row down by one and drops the last.
func lowered(m spargo.Matrix) spargo.Matrix {
	rows, cols := m.Dims()
	return spargo.VStack(fill.Zero(1, cols), spargo.Slice(m, 0, rows-1, 0, cols))
}

// shuffle returns m's entries in random order.
func shuffle[T elem.Number](m *csr.Matrix[T]) *coo.Matrix[T] {
	rows, cols := m.Dims()
	ptr, idx, values := m.Raw()
	n := len(idx)
	i, j, v := store.Make[int32](n), store.Make[int32](n), store.Make[T](n)
	par.Rows(ptr, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			for e := ptr[row]; e < ptr[row+1]; e++ {
				to := permute(e, n)
				i[to], j[to], v[to] = int32(row), idx[e], values[e]
			}
		}
	})
	return must(coo.New(rows, cols, i, j, v))
}

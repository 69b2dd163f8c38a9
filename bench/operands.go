package main

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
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
	case "transposed":
		return o.transposed(o.a())
	case "shifted":
		return o.transposed(o.place(shiftRows(o.hostCSR())))
	case "triplets":
		m := memo(o.host, name, func() *coo.Matrix[T] { return shuffle(o.hostCSR()) })
		return operand{o.place(m), m.NNZ() * (8 + elem.Size(o.storage))}
	case "diagonal":
		n, _ := o.a().Dims()
		return o.diagonal(n)
	case "diagonal16":
		return o.diagonal(16)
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
			return o.dev.toCSR(o.get("model").Matrix)
		}
		m := o.narrow(memo(o.host, "generated", func() spargo.Matrix { return generate[T](o.workload) }))
		if o.kind == "dense" {
			return o.dev.eval(m)
		}
		return o.dev.toCSR(m)
	})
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

func (o *operands[T]) transposed(m spargo.Matrix) operand {
	return stored(forRow(o, o.dev.toCSR(spargo.Transpose(m))))
}

func (o *operands[T]) diagonal(n int) operand {
	return operand{o.place(diag.New(noise[T](diagonalStream, n))), n * elem.Size(o.storage)}
}

// place puts m on the device, in the storage type, until the row ends.
func (o *operands[T]) place(m spargo.Matrix) spargo.Matrix {
	return forRow(o, o.dev.upload(must(spargo.Eval(o.narrow(m)))))
}

func (o *operands[T]) narrow(m spargo.Matrix) spargo.Matrix {
	if m.Type() == o.storage {
		return m
	}
	return spargo.Convert(m, o.storage)
}

// noise returns a random vector on the device.
func (o *operands[T]) noise(s stream, n int) vector {
	return memo(o.kept, any([2]int{int(s), n}), func() vector { return o.dev.vector(noise[T](s, n)) })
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
	o.dev.trim()
}

func (o *operands[T]) close() {
	for _, object := range o.kept {
		forRow(o, object)
	}
	clear(o.kept)
	clear(o.host)
	o.endRow()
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

// shiftRows moves each row down by one and drops the last.
func shiftRows[T elem.Number](m *csr.Matrix[T]) spargo.Matrix {
	rows, cols := m.Dims()
	ptr, idx, v := m.Raw()
	end := ptr[rows-1]
	return must(csr.New(rows, cols, append([]int{0}, ptr[:rows]...), idx[:end], v[:end]))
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

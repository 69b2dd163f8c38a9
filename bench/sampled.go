package main

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// sampled is the product with a heisenberg chain that no peer can hold. It is
// checked against the chain's definition, at states spread over the whole vector.
func (o *operands[T]) sampled(chain spargo.Matrix) trial {
	t := o.prepared(chain, 1)
	whole := t.output
	t.output = func(any) (vector, int) {
		y, _ := whole(nil)
		low := o.size / 2
		heads, pickHead := pick[T](1 << (o.size - low))
		tails, pickTail := pick[T](1 << low)
		var want []T
		for _, head := range heads {
			for _, tail := range tails {
				want = append(want, elem.Narrow[T](chainRow[T](o.size, int(head)<<low|int(tail))))
			}
		}
		// No matrix has as many columns as y has values, so y is taken as a block.
		strips, got := forRow(o, o.dev.Zeros(len(heads)<<low)), forRow(o, o.dev.Zeros(len(want)))
		o.dev.Mul(strips, pickHead, y, 1<<low)
		o.dev.Mul(got, kron.Product(fill.Identity(len(heads)), pickTail), strips, 1)
		wanted := o.digestVector(forRow(o, o.dev.Vector(want)), len(want))
		if how := wanted.differs(o.digestVector(got, len(want)), o.storage); how != "" {
			panic("the samples are not what they should be: " + how)
		}
		return got, len(want)
	}
	return t
}

// pick returns indices from 0 to n−1, and the matrix that takes them from a vector.
func pick[T elem.Number](n int) (indices []int32, m spargo.Matrix) {
	const count = 14 // its steps give irregular bit patterns
	ptr, ones := []int{0}, []T{}
	for k := range count {
		indices, ptr, ones = append(indices, int32(k*(n-1)/(count-1))), append(ptr, k+1), append(ones, 1)
	}
	return indices, must(csr.New(count, n, ptr, indices, ones))
}

// chainRow returns one entry of the product with the input noise. A bond is twice
// the exchange of its spins, minus the identity.
func chainRow[T elem.Number](spins, state int) (sum complex128) {
	x := func(i int) complex128 {
		if promote.Of[T]().IsComplex() {
			return complex(inputStream.uniform(2*i), inputStream.uniform(2*i+1))
		}
		return complex(inputStream.uniform(i), 0)
	}
	for bond := range spins - 1 {
		differ := (state>>bond ^ state>>(bond+1)) & 1
		sum += 2*x(state^differ*3<<bond) - x(state)
	}
	return sum
}

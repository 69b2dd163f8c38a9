package cpu

import "github.com/spargo-la/spargo/internal/elem"

// These loops merge a's entries from p to pEnd with b's from q to qEnd. They
// write to c from out on, and return where they stopped.

//go:noinline
func addBranching[T elem.Number](c, a, b *compressed[T], out, p, pEnd, q, qEnd int) int {
	aIdx, aVal, bIdx, bVal, idx, val := a.idx, a.val, b.idx, b.val, c.idx, c.val
	for ; p < pEnd && q < qEnd; out++ {
		switch x, y := *aIdx.at(p), *bIdx.at(q); {
		case x < y:
			*idx.at(out), *val.at(out) = x, *aVal.at(p)
			p++
		case x > y:
			*idx.at(out), *val.at(out) = y, *bVal.at(q)
			q++
		default:
			*idx.at(out), *val.at(out) = x, *aVal.at(p)+*bVal.at(q)
			p, q = p+1, q+1
		}
	}
	if q < qEnd {
		aIdx, aVal, p, pEnd = bIdx, bVal, q, qEnd
	}
	for ; p < pEnd; p, out = p+1, out+1 {
		*idx.at(out), *val.at(out) = *aIdx.at(p), *aVal.at(p)
	}
	return out
}

//go:noinline
func addBranchless[T elem.Number](c, a, b *compressed[T], out, p, pEnd, q, qEnd int) int {
	aIdx, aVal, bIdx, bVal, idx, val := a.idx, a.val, b.idx, b.val, c.idx, c.val
	var choices [4]T
	for ; p < pEnd && q < qEnd; out++ {
		x, y, u, v := *aIdx.at(p), *bIdx.at(q), *aVal.at(p), *bVal.at(q)
		fromA, fromB := oneIf(x <= y), oneIf(x >= y)
		choices[1], choices[2], choices[3] = u, v, u+v
		*idx.at(out), *val.at(out) = min(x, y), choices[(fromA+2*fromB)&3]
		p, q = p+fromA, q+fromB
	}
	if q < qEnd {
		aIdx, aVal, p, pEnd = bIdx, bVal, q, qEnd
	}
	for ; p < pEnd; p, out = p+1, out+1 {
		*idx.at(out), *val.at(out) = *aIdx.at(p), *aVal.at(p)
	}
	return out
}

// multiplyRows writes at every step below the limit, and moves on only where the
// columns agree.
//
//go:noinline
func multiplyRows[T elem.Number](c, a, b *compressed[T], out, p, pEnd, q, qEnd, limit int) int {
	aIdx, aVal, bIdx, bVal, idx, val := a.idx, a.val, b.idx, b.val, c.idx, c.val
	for p < pEnd && q < qEnd && out < limit {
		x, y := *aIdx.at(p), *bIdx.at(q)
		*idx.at(out), *val.at(out) = x, times(*aVal.at(p), *bVal.at(q))
		out, p, q = out+oneIf(x == y), p+oneIf(x <= y), q+oneIf(x >= y)
	}
	return out
}

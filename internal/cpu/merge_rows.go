package cpu

import "github.com/spargo-la/spargo/internal/elem"

// These loops merge a's entries from p to pEnd with b's from q to qEnd. Those
// that write to c start at out and return where they stopped.

// countBranching returns how many columns the rows share.
//
//go:noinline
func countBranching(a, b raw[int32], p, pEnd, q, qEnd int) (common int) {
	for p < pEnd && q < qEnd {
		switch x, y := *a.at(p), *b.at(q); {
		case x < y:
			p++
		case x > y:
			q++
		default:
			p, q, common = p+1, q+1, common+1
		}
	}
	return common
}

// countBranchless works from both ends at once, since each step waits for the last.
//
//go:noinline
func countBranchless(a, b raw[int32], p, pEnd, q, qEnd int) (common int) {
	for p < pEnd && q < qEnd {
		x, y := *a.at(p), *b.at(q)
		common, p, q = common+oneIf(x == y), p+oneIf(x <= y), q+oneIf(x >= y)
		if p == pEnd || q == qEnd {
			break
		}
		x, y = *a.at(pEnd - 1), *b.at(qEnd - 1)
		common, pEnd, qEnd = common+oneIf(x == y), pEnd-oneIf(x >= y), qEnd-oneIf(x <= y)
	}
	return common
}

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

package bulk

// Pattern is some rows of a valid CSR matrix: their offsets, and all its columns.
type Pattern struct {
	Ptr []int
	Idx []int32
}

// CountCommon sets counts[i] to the number of columns that row i of a and row i
// of b both have.
func CountCommon(counts []int, a, b Pattern) {
	a.Ptr, b.Ptr = a.Ptr[:len(counts)+1], b.Ptr[:len(counts)+1]
	for i := commonRows(counts, a, b); i < len(counts); i++ {
		counts[i] = common(a.Idx[a.Ptr[i]:a.Ptr[i+1]], b.Idx[b.Ptr[i]:b.Ptr[i+1]])
	}
}

// common works from both ends at once, since each step waits for the last.
func common(a, b []int32) (n int) {
	for p, q, pEnd, qEnd := 0, 0, len(a), len(b); p < pEnd && q < qEnd; {
		x, y := a[p], b[q]
		n, p, q = n+oneIf(x == y), p+oneIf(x <= y), q+oneIf(x >= y)
		if p == pEnd || q == qEnd {
			break
		}
		x, y = a[pEnd-1], b[qEnd-1]
		n, pEnd, qEnd = n+oneIf(x == y), pEnd-oneIf(x >= y), qEnd-oneIf(x <= y)
	}
	return n
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

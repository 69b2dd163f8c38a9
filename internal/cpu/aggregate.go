package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Groups are numbered from 1 while they form, so that 0 means none.

// Aggregate takes roots in the order of the rows, which packs a mesh tightly.
func (k kernels[T]) Aggregate(strong, a *store.Matrix, reach int) *store.Matrix {
	groups, count := seedGroups(store.View[int](strong.Ptr), store.View[int32](strong.Idx), int8(reach))
	groups = k.joinGroups(k.joinGroups(groups, strong), a)
	c := newCSR(a.Rows, count, a.Type)
	ptr := store.View[int](c.Ptr)
	for i, g := range groups {
		ptr[i+1] = ptr[i] + oneIf(g != 0)
	}
	addEntries(c, ptr[a.Rows])
	_, idx, val := k.arrays(c)
	par.For(a.Rows, 1, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if groups[i] != 0 {
				idx[ptr[i]], val[ptr[i]] = groups[i]-1, 1
			}
		}
	})
	return c
}

// seedGroups picks the roots, and puts each row that is under reach steps from one
// in the nearest one's group.
func seedGroups(ptr []int, idx []int32, reach int8) (groups []int32, count int) {
	groups = store.Make[int32](len(ptr) - 1)
	nearness := make([]int8, len(groups)) // 1 at the edge of a root's reach
	var queue []int32
	for i := range groups {
		if nearness[i] > 0 || ptr[i+1]-ptr[i] < 2 { // one entry is the diagonal
			continue
		}
		for _, j := range idx[ptr[i]:ptr[i+1]] { // links may run one way only
			if nearness[j]-1 > nearness[i] {
				nearness[i], groups[i] = nearness[j]-1, groups[j]
			}
		}
		if nearness[i] > 0 {
			continue
		}
		count++
		nearness[i], groups[i], queue = reach+1, int32(count), append(queue[:0], int32(i))
		for head := 0; head < len(queue); head++ {
			from := queue[head]
			near := nearness[from] - 1
			for _, j := range idx[ptr[from]:ptr[from+1]] {
				if nearness[j] >= near {
					continue
				}
				if nearness[j] = near; near > 1 {
					groups[j], queue = int32(count), append(queue, j)
				}
			}
		}
	}
	return groups, count
}

// joinGroups puts each free row in the group that has its largest entry.
func (k kernels[T]) joinGroups(groups []int32, a *store.Matrix) []int32 {
	ptr, idx, val := k.arrays(a)
	if !slices.Contains(groups, 0) {
		return groups
	}
	joined := slices.Clone(groups)
	par.For(a.Rows, 2, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if groups[i] != 0 {
				continue
			}
			largest := 0.0
			for e := ptr[i]; e < ptr[i+1]; e++ {
				if g := groups[idx[e]]; g != 0 && abs(val[e]) > largest {
					largest, joined[i] = abs(val[e]), g
				}
			}
		}
	})
	return joined
}

package cpu

import (
	"math"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

const tallestTile = math.MaxUint8 + 1

// kronTile is one row of a KronSum's left factors times a run of rows of the
// right ones. Its columns count from the window's first.
type kronTile[T elem.Number] struct {
	step.KronSum
	window     store.Window
	from, rows int // the run
	blocks     []kronBlock[T]
	unions     union // the root, which has no terms
	held       int   // entries in the unions
	sorter     sorter[int32]
	sums       []T
	cursors    [tallestTile]int
}

// kronBlock is the terms that have an entry at one position of the left factors.
type kronBlock[T any] struct {
	*union
	firstCol int
	weights  []T
}

// union is the pattern of some terms' right factors together, in a run of rows.
// Unions form a tree in which each has one more term than its parent.
type union struct {
	term     int32
	parent   *union
	children map[int32]*union
	recent   *union // of the children

	ptr    []int // nil until needed
	single bool  // each row has one entry
	rows   []uint8
	idx    []int32
	parts  [][2]int // each term's range of entries in Right
	places []int32  // of those entries among the union's, if there are several terms
}

func (u *union) with(term int32) *union {
	if u.recent == nil || u.recent.term != term {
		u.findChild(term)
	}
	return u.recent
}

func (u *union) findChild(term int32) {
	if u.recent = u.children[term]; u.recent != nil {
		return
	}
	if u.children == nil {
		u.children = map[int32]*union{}
	}
	u.recent = &union{term: term, parent: u}
	u.children[term] = u.recent
}

// seek moves to row i of the left factors and n rows of the right ones.
func (t *kronTile[T]) seek(i, from, n int) {
	if from != t.from || t.held > 16*CacheEntries {
		t.unions, t.held = union{}, 0
	}
	t.from, t.rows, t.blocks = from, n, t.blocks[:0]
	ptr, idx, val := kernels[T]{}.arrays(t.Left)
	for p, end := ptr[i], ptr[i+1]; p < end; {
		first, col, u := p, idx[p]>>t.Shift, &t.unions
		for ; p < end && idx[p]>>t.Shift == col; p++ {
			u = u.with(idx[p] - col<<t.Shift)
		}
		firstCol := int(col) * t.Right.Cols
		if firstCol >= t.window.C1 || firstCol+t.Right.Cols <= t.window.C0 {
			continue
		}
		if u.ptr == nil {
			t.build(u, p-first)
		}
		if len(u.idx) > 0 {
			t.blocks = append(t.blocks, kronBlock[T]{u, firstCol - t.window.C0, val[first:p]})
		}
	}
}

func (t *kronTile[T]) build(u *union, terms int) {
	ptr, idx := store.View[int](t.Right.Ptr), store.View[int32](t.Right.Idx)
	firstRows := make([]int, terms)
	for at, p := u, terms-1; p >= 0; at, p = at.parent, p-1 {
		firstRows[p] = int(at.term)*t.RightStride + t.from
	}
	all := t.sorter.row[:0]
	for _, first := range firstRows {
		u.parts = append(u.parts, [2]int{ptr[first], ptr[first+t.rows]})
		for k := range t.rows {
			for _, j := range idx[ptr[first+k]:ptr[first+k+1]] {
				all = append(all, triplet[int32]{int32(k), j, int32(len(all))})
			}
		}
	}
	t.sorter.row, t.held = all, t.held+len(all)+t.rows+32*terms
	u.ptr, u.rows, u.idx = make([]int, t.rows+1), make([]uint8, 0, len(all)), make([]int32, 0, len(all))
	if terms > 1 {
		u.places, all = make([]int32, len(all)), t.sorter.sort(all, 0, t.rows)
	}
	for e, entry := range all {
		if e == 0 || !entry.isAt(all[e-1]) {
			u.rows, u.idx = append(u.rows, uint8(entry.row)), append(u.idx, entry.col)
			u.ptr[entry.row+1]++
		}
		if terms > 1 {
			u.places[entry.val] = int32(len(u.idx) - 1)
		}
	}
	accumulateFrom(0, u.ptr)
	u.single = hasOneInEachRow(u.ptr)
}

// count finds the lengths of the tile's rows.
func (t *kronTile[T]) count(lengths []int) {
	clear(lengths)
	ones := 0
	for _, b := range t.blocks {
		if b.single {
			ones++
			continue
		}
		for k, end := range b.ptr[1:][:len(lengths)] {
			lengths[k] += end - b.ptr[k]
		}
	}
	for k := range lengths {
		lengths[k] += ones
	}
}

// write puts the tile's rows at their starts, a block at a time.
func (t *kronTile[T]) write(idx raw[int32], val raw[T], starts []int) {
	cursors := t.cursors[:copy(t.cursors[:], starts)]
	right := store.View[T](t.Right.Val)
	for _, b := range t.blocks {
		t.sums = resized(t.sums, len(b.idx))
		if places := b.places; places == nil {
			scale(t.sums, b.weights[0], right[b.parts[0][0]:])
		} else {
			clear(t.sums)
			for p, part := range b.parts {
				n := part[1] - part[0]
				addScaledAt(rawOf(t.sums), places[:n], b.weights[p], right[part[0]:])
				places = places[n:]
			}
		}
		if len(b.idx) > 4*len(cursors) {
			appendRows(idx, val, cursors, &compressed[T]{rawOf(b.ptr), rawOf(b.idx), rawOf(t.sums)}, 0, int32(b.firstCol))
		} else {
			appendEntries(idx, val, &t.cursors, b.rows, rawOf(b.idx), rawOf(t.sums), int32(b.firstCol))
		}
	}
}

//go:noinline
func scale[T elem.Number](to []T, factor T, from []T) {
	for e, v := range from[:len(to)] {
		to[e] = factor * v
	}
}

//go:noinline
func addScaledAt[T elem.Number](sums raw[T], places []int32, factor T, from []T) {
	for e, v := range from[:len(places)] {
		*sums.at(int(places[e])) += factor * v
	}
}

// appendEntries is appendRows for rows too short to be worth a loop.
//
//go:noinline
func appendEntries[T any](toIdx raw[int32], toVal raw[T], cursors *[tallestTile]int, rows []uint8, idx raw[int32], val raw[T], shift int32) {
	for e, k := range rows {
		out := cursors[k]
		cursors[k], *toIdx.at(out), *toVal.at(out) = out+1, *idx.at(e)+shift, *val.at(e)
	}
}

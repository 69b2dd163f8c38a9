package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// kronTile is one row of a KronSum's left factors times a run of rows of the
// right ones. Its columns count from the window's first.
type kronTile[T elem.Number] struct {
	step.KronSum
	window     store.Window
	from, rows int // the run
	blocks     []kronBlock[T]
	overhangs  bool  // a block has columns outside the window
	unions     union // the root, which has no terms
	held       int   // entries in the unions
	sorter     sorter[int32]
	sums       []T
}

// kronBlock is the terms that have an entry at one position of the left factors.
type kronBlock[T any] struct {
	compressed[T] // the run's rows, which are yet to be scaled and shifted
	scale         T
	shift         int32
	union         *union
	weights       []T // of its terms
}

// union is the pattern of some terms' right factors together, in a run of rows.
// Unions form a tree in which each has one more term than its parent.
type union struct {
	term     int32
	parent   *union
	children map[int32]*union
	recent   *union // of the children

	ptr    []int // nil until needed
	idx    []int32
	single bool     // each row has one entry
	parts  [][2]int // each term's range of entries in Right, if there are several
	places []int32  // of those entries among the union's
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
	t.from, t.rows, t.blocks, t.overhangs = from, n, t.blocks[:0], false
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
		t.overhangs = t.overhangs || firstCol < t.window.C0 || firstCol+t.Right.Cols > t.window.C1
		if u.ptr == nil {
			t.build(u, p-first)
		}
		if u.ptr[0] < u.ptr[n] {
			rows := compressed[T]{rawOf(u.ptr), rawOf(u.idx), rawOf(store.View[T](t.Right.Val))}
			t.blocks = append(t.blocks, kronBlock[T]{rows, val[first], int32(firstCol - t.window.C0), u, val[first:p]})
		}
	}
}

func (t *kronTile[T]) build(u *union, terms int) {
	ptr, idx := store.View[int](t.Right.Ptr), store.View[int32](t.Right.Idx)
	runOf := func(term int32) []int { return ptr[int(term)*t.RightStride+t.from:][:t.rows+1] }
	if t.held += 32 * terms; terms == 1 {
		u.ptr, u.idx = runOf(u.term), idx
		u.single = hasOneInEachRow(u.ptr)
		return
	}
	runs, all := make([][]int, terms), t.sorter.row[:0]
	for at, p := u, terms-1; p >= 0; at, p = at.parent, p-1 {
		runs[p] = runOf(at.term)
	}
	for _, run := range runs {
		u.parts = append(u.parts, [2]int{run[0], run[t.rows]})
		for k := range t.rows {
			for _, j := range idx[run[k]:run[k+1]] {
				all = append(all, triplet[int32]{int32(k), j, int32(len(all))})
			}
		}
	}
	t.sorter.row, t.held = all, t.held+len(all)+t.rows
	u.ptr, u.idx, u.places = make([]int, t.rows+1), make([]int32, 0, len(all)), make([]int32, len(all))
	all = t.sorter.sort(all, 0, t.rows)
	for e, entry := range all {
		if e == 0 || !entry.isAt(all[e-1]) {
			u.idx = append(u.idx, entry.col)
			u.ptr[entry.row+1]++
		}
		u.places[entry.val] = int32(len(u.idx) - 1)
	}
	accumulateFrom(0, u.ptr)
	u.single = hasOneInEachRow(u.ptr)
}

// count finds the lengths of the tile's rows.
func (t *kronTile[T]) count(lengths []int) {
	clear(lengths)
	ones := 0
	for b := range t.blocks {
		u := t.blocks[b].union
		if u.single {
			ones++
			continue
		}
		ptr := u.ptr
		for k, end := range ptr[1:][:len(lengths)] {
			lengths[k] += end - ptr[k]
		}
	}
	for k := range lengths {
		lengths[k] += ones
	}
}

// write puts the tile's rows one after another.
func (t *kronTile[T]) write(idx []int32, val []T) {
	n := 0
	for b := range t.blocks {
		n += len(t.blocks[b].union.places)
	}
	t.sums = resized(t.sums, n)
	sums, right := t.sums, store.View[T](t.Right.Val)
	for i := range t.blocks {
		b := &t.blocks[i]
		places := b.union.places
		if places == nil {
			continue
		}
		clear(sums[:len(b.union.idx)])
		b.val, b.scale, sums = rawOf(sums), 1, sums[len(b.union.idx):]
		for p, part := range b.union.parts {
			n := part[1] - part[0]
			addScaledAt(b.val, places[:n], b.weights[p], right[part[0]:])
			places = places[n:]
		}
	}
	writeBlocks(rawOf(idx), rawOf(val), t.blocks, t.rows)
}

//go:noinline
func addScaledAt[T elem.Number](sums raw[T], places []int32, factor T, from []T) {
	for e, v := range from[:len(places)] {
		*sums.at(int(places[e])) += times(factor, v)
	}
}

//go:noinline
func writeBlocks[T elem.Number](idx raw[int32], val raw[T], blocks []kronBlock[T], rows int) {
	for k, out := 0, 0; k < rows; k++ {
		for i := range blocks {
			b := &blocks[i]
			for e, end := b.row(k); e < end; e, out = e+1, out+1 {
				*idx.at(out), *val.at(out) = b.shift+*b.idx.at(e), times(b.scale, *b.val.at(e))
			}
		}
	}
}

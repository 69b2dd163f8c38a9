package simd

import (
	"math/bits"

	"github.com/spargo-la/spargo/internal/store"
)

func (t *twin[F, V]) sliced(a *store.Matrix, lo, hi int) {
	heads, slots := store.View[head](a.Ptr), store.View[slot](a.Idx)
	var buffer [tile]F
	for top := lo; top < hi; top += SliceRows {
		h, rows := heads[top/SliceRows], min(SliceRows, hi-top)
		if t.width <= 2 {
			clear(buffer[:SliceRows*t.width])
			for _, s := range slots[h.first:h.end] {
				t.addSlot(buffer[:SliceRows*t.width], s, int(h.values), s.columnOf(top))
			}
			t.finish(t.y[(top-lo)*t.width:], buffer[:rows*t.width])
			continue
		}
		for r := range rows {
			for c := 0; c < t.width; c += tile {
				sums := buffer[:min(tile, t.width-c)]
				clear(sums)
				for _, s := range slots[h.first:h.end] {
					if s.rows>>r&1 != 0 {
						t.addScaled(sums, int(h.values)+s.valueOf(r), t.x[s.columnOf(top+r)*t.width+c:])
					}
				}
				t.finish(t.y[(top+r-lo)*t.width+c:], sums)
			}
		}
	}
}

// addSlot adds a slot's products to the sums of a whole slice, for rows of one
// or two numbers. left is the slot's column in the slice's first row.
func (t *twin[F, V]) addSlot(sums []F, s slot, values, left int) {
	e, step, x := values+s.valueOf(0), int(min(s.owners, 1)), t.x
	switch isWhole := s.rows == 1<<SliceRows-1; {
	case s.value&upright != 0:
		for rows := s.rows; rows != 0; rows, e = rows&(rows-1), e+step {
			t.addScaled(sums[bits.TrailingZeros32(rows)*t.width:][:t.width], e, x[left*t.width:])
		}
	case isWhole && step == 0:
		t.addScaled(sums, e, x[left*t.width:])
	case isWhole && t.width == 1:
		sums, val, x := (*[SliceRows]F)(sums), (*[SliceRows]V)(t.val[e:]), (*[SliceRows]F)(x[left:])
		for r := range sums {
			sums[r] += widen[F](val[r]) * x[r]
		}
	case t.width == 1:
		for rows := s.rows; rows != 0; rows, e = rows&(rows-1), e+step {
			r := bits.TrailingZeros32(rows)
			sums[r] += widen[F](t.val[e]) * x[left+r]
		}
	default:
		for rows := s.rows; rows != 0; rows, e = rows&(rows-1), e+step {
			r := bits.TrailingZeros32(rows)
			if sum, u := (*[2]F)(sums[2*r:]), (*[2]F)(x[2*(left+r):]); t.complex {
				re, im := widen[F](t.val[2*e]), widen[F](t.val[2*e+1])
				sum[0], sum[1] = sum[0]+(re*u[0]-im*u[1]), sum[1]+(re*u[1]+im*u[0])
			} else {
				v := widen[F](t.val[e])
				sum[0], sum[1] = sum[0]+v*u[0], sum[1]+v*u[1]
			}
		}
	}
}

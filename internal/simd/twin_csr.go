package simd

import "github.com/spargo-la/spargo/internal/store"

func (t *twin[F, V]) csr(ptr []int, idx []int32, cols int) bool {
	var buffer [tile]F
	if t.stride <= 2 && t.width == t.stride {
		for i, rows := 0, tile/t.width; i < len(ptr)-1; i += rows {
			ptr := ptr[i:min(i+rows+1, len(ptr))]
			sums, x := buffer[:(len(ptr)-1)*t.width], t.x[:cols*t.width]
			if t.width == 1 && !dots(sums, ptr, idx, t.val, x) || t.width == 2 && !t.pairDots(sums, ptr, idx, x) {
				return false
			}
			t.finish(t.y[i*t.width:], sums)
		}
		return true
	}
	for i := range len(ptr) - 1 {
		for c := 0; c < t.width; c += tile {
			sums := buffer[:min(tile, t.width-c)]
			clear(sums)
			for e := ptr[i]; e < ptr[i+1]; e++ {
				if uint(idx[e]) >= uint(cols) {
					return false
				}
				t.addScaled(sums, e, t.x[int(idx[e])*t.stride+c:])
			}
			t.finish(t.y[i*t.width+c:], sums)
		}
	}
	return true
}

// dots sums rows for one real vector. It is kept free of calls because rows are
// often only a few entries long.
func dots[F float, V stored](sums []F, ptr []int, idx []int32, val []V, x []F) bool {
	e, last := ptr[0], ptr[len(ptr)-1]
	idx, val = idx[:last], val[:last]
	for i, end := range ptr[1:] {
		var sum F
		for ; e < end; e++ {
			j := uint(idx[e])
			if j >= uint(len(x)) {
				return false
			}
			sum += widen[F](val[e]) * x[j]
		}
		sums[i] = sum
	}
	return true
}

// pairDots is dots for one complex vector, or two real ones.
func (t *twin[F, V]) pairDots(sums []F, ptr []int, idx []int32, x []F) bool {
	pairs, val, e := store.View[[2]F](store.Host(x)), t.val, ptr[0]
	for i, end := range ptr[1:] {
		var first, second F
		for ; e < end; e++ {
			j := uint(idx[e])
			if j >= uint(len(pairs)) {
				return false
			}
			if u := &pairs[j]; t.complex {
				re, im := widen[F](val[2*e]), widen[F](val[2*e+1])
				first, second = first+(re*u[0]-im*u[1]), second+(re*u[1]+im*u[0])
			} else {
				v := widen[F](val[e])
				first, second = first+v*u[0], second+v*u[1]
			}
		}
		sums[2*i], sums[2*i+1] = first, second
	}
	return true
}

func (t *twin[F, V]) csc(ptr []int, idx []int32, x []F, top int) bool {
	y, val, rows := t.y, t.val, uint(len(t.y)/t.width)
	for j, end := range ptr[1:] {
		for e, row := ptr[j], x[j*t.width:]; e < end; e++ {
			switch i := int(idx[e]) - top; {
			case uint(i) >= rows:
				return false
			case t.width == 1:
				y[i] += widen[F](val[e]) * row[0]
			default:
				t.addScaled(y[i*t.width:][:t.width], e, row)
			}
		}
	}
	return true
}

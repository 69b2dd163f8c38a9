package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// triangular is the steps of triangular solves on one type.
type triangular interface {
	survey(m *store.Matrix) step.Survey
	substitute(x, a *store.Matrix, lower bool, b *store.Matrix)
}

// Survey looks over a square CSR matrix.
func (Device) Survey(m *store.Matrix) step.Survey { return kernelsOf(m.Type).(triangular).survey(m) }

// Substitute is the host's step.Substitution.
func Substitute(x, a *store.Matrix, lower bool, b *store.Matrix) {
	kernelsOf(a.Type).(triangular).substitute(x, a, lower, b)
}

func (k kernels[T]) survey(m *store.Matrix) step.Survey {
	ptr, idx, val := k.arrays(m)
	note := func(side *step.Side, i, first, end int) {
		for e := first; e < end && side.Nonzero == step.NoCell; e++ {
			cell := i*m.Cols + int(idx[e])
			side.Stored = min(side.Stored, cell)
			if val[e] != 0 {
				side.Nonzero = cell
			}
		}
	}
	found := step.NothingFound
	for i := range m.Rows {
		e, hasPivot := slices.BinarySearch(idx[ptr[i]:ptr[i+1]], int32(i))
		e += ptr[i]
		if !hasPivot || val[e] == 0 {
			found.Singular = min(found.Singular, i*m.Cols+i)
		}
		note(&found.Below, i, ptr[i], e)
		if hasPivot {
			e++
		}
		note(&found.Above, i, e, ptr[i+1])
	}
	return found
}

// Rows depend on each other, so workers share out the right-hand sides, in
// panels wide enough that they seldom write to one cache line.
const panel = 16

func (k kernels[T]) substitute(x, a *store.Matrix, lower bool, b *store.Matrix) {
	out, in, width := store.View[T](x.Val), store.View[T](b.Val), x.Cols
	if width == 1 {
		substituteVector(rawOf(out), compressedOf[T](a), a.Rows, lower, rawOf(in))
		return
	}
	panels := (width + panel - 1) / panel
	workers := min(par.Workers(a.Len*width), panels)
	par.Each(workers, func(w int) {
		lo, hi := par.Share(panels, workers, w)
		k.substituteColumns(out, a, lower, in, width, lo*panel, min(hi*panel, width))
	})
}

// substituteColumns solves for columns lo to hi. It walks each row towards the
// pivot, so that the unknown found last is the last one needed.
func (k kernels[T]) substituteColumns(x []T, a *store.Matrix, lower bool, b []T, width, lo, hi int) {
	ptr, idx, val := k.arrays(a)
	i, end, forward := 0, a.Rows, 1
	if !lower {
		i, end, forward = a.Rows-1, -1, -1
	}
	for ; i != end; i += forward {
		first, pivot := ptr[i], ptr[i+1]-1
		if !lower {
			first, pivot = pivot, first
		}
		c, d := lo, val[pivot]
		for ; c+4 <= hi; c += 4 {
			row := (*[4]T)(b[i*width+c:])
			s0, s1, s2, s3 := row[0], row[1], row[2], row[3]
			for e := first; e != pivot; e += forward {
				v, known := val[e], (*[4]T)(x[int(idx[e])*width+c:])
				s0, s1, s2, s3 = s0-v*known[0], s1-v*known[1], s2-v*known[2], s3-v*known[3]
			}
			row = (*[4]T)(x[i*width+c:])
			row[0], row[1], row[2], row[3] = s0/d, s1/d, s2/d, s3/d
		}
		for ; c < hi; c++ {
			s := b[i*width+c]
			for e := first; e != pivot; e += forward {
				s -= val[e] * x[int(idx[e])*width+c]
			}
			x[i*width+c] = s / d
		}
	}
}

// substituteVector is substituteColumns for one. Each row waits for the unknown
// before it, which is therefore kept in a register.
func substituteVector[T elem.Number](x raw[T], a *compressed[T], rows int, lower bool, b raw[T]) {
	idx, val := a.idx, a.val
	i, end, forward := 0, rows, 1
	if !lower {
		i, end, forward = rows-1, -1, -1
	}
	var last T
	for ; i != end; i += forward {
		e, pivot := a.row(i)
		if pivot--; !lower {
			e, pivot = pivot, e
		}
		s := *b.at(i)
		for ; e != pivot; e += forward {
			if j := int(*idx.at(e)); j == i-forward {
				s -= *val.at(e) * last
			} else {
				s -= *val.at(e) * *x.at(j)
			}
		}
		last = s / *val.at(pivot)
		*x.at(i) = last
	}
}

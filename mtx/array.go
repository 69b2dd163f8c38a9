package mtx

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// valueAt returns value e of an array whose values take width float64s each.
func valueAt(values []float64, e, width int) complex128 {
	if width == 1 {
		return complex(values[e], 0)
	}
	return complex(values[2*e], values[2*e+1])
}

func setValue(values []float64, e, width int, v complex128) {
	if width == 1 {
		values[e] = real(v)
	} else {
		values[2*e], values[2*e+1] = real(v), imag(v)
	}
}

// unpack returns all cells by row, given what an array file lists by column.
func (h *header) unpack(listed []float64) []float64 {
	if h.symmetry == general && min(h.rows, h.cols) <= 1 {
		return listed
	}
	const band = 64 // rows filled together, so that their cache lines are used whole
	width := h.width()
	cells := store.Make[float64](h.rows * h.cols * width)
	par.For(h.rows, h.cols, func(lo, hi int) {
		for top := lo; top < hi; top += band {
			for j := range h.cols {
				first := h.symmetry.firstRow(j)
				column := h.arrayEntriesBefore(j) - first
				for i := max(top, first); i < min(top+band, hi); i++ {
					v := valueAt(listed, column+i, width)
					setValue(cells, i*h.cols+j, width, v)
					if h.symmetry != general && i != j {
						setValue(cells, j*h.cols+i, width, h.symmetry.mirror(v))
					}
				}
			}
		}
	})
	return cells
}

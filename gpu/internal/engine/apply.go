package engine

import (
	"fmt"
	"math/bits"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k typed) Apply(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	if a.Kind == store.CSC {
		if x.Cols == 1 && !k.vendor {
			k.mulTransposed(y, alpha, a.T(), x, beta)
			return
		}
		a = k.byRow(a)
	}
	switch {
	case a.Kind == store.Sliced:
		k.mulSliced(y, alpha, a, x, beta)
	case a.IsRelabelled() && x.Cols == 1:
		k.mulRelabelled(y, alpha, a, x, beta)
	case k.vendorApplies(a) && elem.Round(alpha, k.t) != 0: // at 0 the vendor skips a and x, and their NaNs
		k.vendorApply(y, alpha, a, x, beta)
	case x.Cols == 1 && a.Kind != store.Diag:
		k.mulVec(y, alpha, a, x, beta)
	default:
		k.mulBlock(y, alpha, a, x, beta)
	}
}

func (k typed) SumRows(m *store.Matrix) *store.Matrix {
	sums := k.NewValues(store.Header(store.Dense, m.Rows, 1), k.t)
	k.mulVec(sums, 1, m, &store.Matrix{}, 0)
	return sums
}

func (k typed) Explain(a *store.Matrix) string {
	switch {
	case a.IsRelabelled():
		return "kernel spmv, with the most used columns together"
	case k.vendorApplies(a):
		return "the vendor's SpMV"
	case a.Kind == store.Sliced:
		return fmt.Sprintf("kernel sliced_spmv, holding %.1f bytes an entry", float64(bytesIn(a))/float64(a.Len))
	case a.Kind == store.Diag:
		return "kernel spmm"
	}
	return "kernel spmv"
}

// byRow returns a CSC matrix as CSR.
func (c *Call) byRow(a *store.Matrix) *store.Matrix {
	if t := elem.Computed(a.Type); t != a.Type {
		wide := c.NewValues(a, t)
		c.Convert(wide, a, step.Whole)
		a = wide
	}
	return c.Kernels(a.Type).Transpose(a.T())
}

func (k typed) mixed(file kernels.File, a *store.Matrix, name string) kernel {
	return kernel{kernels.Module{File: file, T: k.t, S: a.Type}, name}
}

func (k typed) mulVec(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	tiles := blocksFor(a.Len+a.Rows, 8) // ITEMS in spmv.cu
	var firstRows, carries store.Array
	if tiles > 1 {
		firstRows, carries = k.alloc(4*(tiles+1)), k.alloc(tiles*elem.Size(k.t))
		k.launch(k.mixed(kernels.SpMV, a, "split_path"), blocksFor(tiles+1, 1), firstRows, tiles, a)
	}
	k.launch(k.mixed(kernels.SpMV, a, "spmv"), tiles, y.Val, alpha, a, x.Val, beta, firstRows, tiles, carries)
	if tiles > 1 {
		k.launch(k.mixed(kernels.SpMV, a, "add_carries"), blocksFor(tiles, 1), y.Val, alpha, a, firstRows, tiles, carries)
	}
}

func (k typed) mulTransposed(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	parts := y.Len * elem.Size(k.t) / elem.Size(k.t.Real())
	room := k.zeroed(16 * parts)
	sums := []any{room, skip(room, 8*parts), skip(room, 12*parts)}
	k.launch(k.mixed(kernels.SpMVTransposed, a, "find_exponents"), k.entryBlocks(a.Len), sums, a, x.Val)
	k.launch(k.mixed(kernels.SpMVTransposed, a, "add_terms"), k.entryBlocks(a.Len), sums, a, x.Val)
	k.launch(k.mixed(kernels.SpMVTransposed, a, "round_sums"), blocksFor(y.Len, mapItems), y.Val, alpha, sums, beta, y.Len)
}

func (k typed) mulBlock(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	runBits := max(bits.Len(uint(a.Len))/3-1, 4) // a small product waits for its longest walk
	spanBits, size, width := min(runBits, 6), elem.Size(k.t), x.Cols
	for a.Len>>spanBits*width > max(a.Len, y.Len, x.Len/16) { // the sums take no more room than an operand
		spanBits++
	}
	// A dense matrix with many rows is even enough as it is.
	var spans store.Array
	if count := a.Len >> spanBits; a.Cols>>spanBits > 0 && (a.Kind == store.CSR || a.Kind == store.Dense && a.Rows < a.Cols/8) {
		spans = k.alloc(count * width * size)
		name, shift := k.spreadKernel("sum_spans", count, width)
		k.launch(k.mixed(kernels.SpMM, a, name), blocksFor(count<<shift, 1), spans, a, x.Val, width, shift, spanBits)
		if a.Cols>>spanBits>>runBits > 0 {
			k.launch(k.mixed(kernels.SpMM, a, "sum_runs"), blocksFor(count>>runBits*width, 1), spans, a, width, spanBits, runBits)
		}
	}
	name, shift := k.spreadKernel("spmm", a.Rows, width)
	k.launch(k.mixed(kernels.SpMM, a, name), blocksFor(a.Rows<<shift, 1), y.Val, alpha, a, x.Val, beta, width, shift, spans, spanBits, runBits)
}

// spreadKernel is blockKernel with more than a wave for each of n rows, if they
// are too few to fill the device and the block is wide enough.
func (k typed) spreadKernel(name string, n, width int) (string, int) {
	name, shift := k.blockKernel(name, width)
	for 16<<shift < width*elem.Size(k.t) && blocksFor(n<<shift, 1) < 16*k.residentBlocks() {
		shift++
	}
	return name, shift
}

// blockKernel returns the version of a kernel for blocks of the given width, and
// log₂ of the lanes that share a row.
func (k typed) blockKernel(name string, width int) (string, int) {
	if bytes := width * elem.Size(k.t); bytes%16 == 0 {
		return name + "_words", k.groupShift(bytes/16, 0)
	}
	return name, k.groupShift(width, 0)
}

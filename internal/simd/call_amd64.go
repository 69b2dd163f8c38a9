//go:build !purego

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func detect() Level {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2 || !x.HasPOPCNT: // F16C is older than these
		return Go
	case x.HasAVX512F:
		return AVX512
	}
	return AVX2
}

// args is what every assembly routine takes.
type args struct {
	y, x          *byte
	starts, index *byte // offsets from the first row on, and columns; or heads, and slots
	val           *byte
	first, rows   int
	width, stride int // in bytes
	cols, entries int // bounds for the columns and offsets of CSR
	ahead         int // if not 0, the row of x for the entry this far ahead is prefetched
	stream        int // if not 0, y is aligned and bypasses the cache
	turns, adds   int // not 0 if alpha is complex, and if y is read

	alpha64, alphaImag64, beta64 float64
	alpha32, alphaImag32, beta32 float32
}

// routines are for one type of matrix and one of vectors.
type routines struct{ csrVector, cscVector, csrBlock, slicedVector, slicedBlock func(args) bool }

const types = promote.Complex128 + 1

const (
	cacheLine = 64
	nearBytes = 1 << 20 // of x, that the inner caches can be expected to hold
	lookAhead = 64      // entries with one vector, which take about as long as a read from memory
)

func (p *Product) inAssembly(a *store.Matrix, lo, hi int) bool {
	size, t := elem.Size(p.Type), p.Type
	c := args{y: &p.Y[0], x: &p.X[0], index: address(a.Idx), val: address(a.Val), first: lo, rows: hi - lo, width: p.Width * size, stride: p.Stride * size,
		cols: a.Cols, alpha64: real(p.Alpha), alphaImag64: imag(p.Alpha), beta64: p.Beta,
		alpha32: float32(real(p.Alpha)), alphaImag32: float32(imag(p.Alpha)), beta32: float32(p.Beta)}
	if imag(p.Alpha) != 0 && t.IsComplex() {
		c.turns = 1
	}
	if p.Beta != 0 {
		c.adds = 1
	}
	isVector := p.Stride == 1
	if p.Stride == 2 && p.Width == 2 && !t.IsComplex() { // two real vectors are one complex one
		isVector, t = true, promote.Result(t, promote.NeutralComplex)
	}
	if p.Stream && p.Beta == 0 && uintptr(unsafe.Pointer(c.y))%cacheLine == 0 && (isVector || c.width%cacheLine == 0) {
		c.stream = 1
	}
	r := &assembly[Active][a.Type*types+t]
	if a.Kind == store.Sliced {
		c.starts = address(store.Host(store.View[head](a.Ptr)[lo/SliceRows:]))
		if isVector {
			return r.slicedVector(c)
		}
		return r.slicedBlock(c)
	}
	run := r.csrBlock
	if isVector {
		run = r.csrVector
	}
	return c.walk(run, a, lo, hi, p.Width == p.Stride, func(rows int) { c.y = &p.Y[rows*c.width] })
}

func (p *Product) columnsInAssembly(t *store.Matrix, lo, hi, top int) bool {
	size := elem.Size(p.Type)
	c := args{y: &p.Y[0], x: &p.X[lo*size], index: address(t.Idx), val: address(t.Val), first: top, stride: size, cols: len(p.Y) / size}
	return c.walk(assembly[Active][t.Type*types+p.Type].cscVector, t, lo, hi, top == 0, func(rows int) { c.x = &p.X[(lo+rows)*size] })
}

// walk runs a routine on rows lo to hi of a CSR matrix. If it prefetches, the
// last rows, which have no entries to look ahead to, take a second call. Before
// that, skip moves the vectors past the rows that are done.
func (c *args) walk(run func(args) bool, a *store.Matrix, lo, hi int, mayPrefetch bool, skip func(rows int)) bool {
	ptr, end := store.View[int](a.Ptr)[:hi+1], lo
	ahead := lookAhead
	if c.stride > 16 {
		ahead /= 2
	}
	if mayPrefetch && isScattered(a, lo, hi, c.stride) {
		for end = hi; end > lo && ptr[end] > a.Len-ahead; {
			end--
		}
	}
	rows := func(lo, hi, ahead int) bool {
		c.starts, c.rows, c.ahead, c.entries = address(store.Host(ptr[lo:])), hi-lo, ahead, a.Len-ahead
		return run(*c)
	}
	switch {
	case end > lo && !rows(lo, end, ahead):
		return false
	case end == hi:
		return true
	}
	skip(end - lo)
	return rows(end, hi, 0)
}

// isScattered reports whether some rows of a seem to read x in an order that
// the processor cannot foresee. It samples how far columns are from those of the row before.
func isScattered(a *store.Matrix, lo, hi, stride int) bool {
	const samples = 16
	if a.Cols*stride < nearBytes || hi-lo < 2*samples || a.Len < lookAhead {
		return false
	}
	ptr, idx, far := store.View[int](a.Ptr), store.View[int32](a.Idx), 0
	for s := range samples {
		i := lo + (hi-lo)/samples*s
		e, next := uint(ptr[i]), uint(ptr[i+1])
		if max(e, next) < uint(len(idx)) && max(int(idx[e]-idx[next]), int(idx[next]-idx[e]))*stride > nearBytes/16 {
			far++
		}
	}
	return far >= samples/4
}

func (r *Ranking) inAssembly(n int) uint64 { return rankAVX2(&r.Keys[0], &r.Ranks[0], n) }

func address(a store.Array) *byte { return unsafe.SliceData(store.View[byte](a)) }

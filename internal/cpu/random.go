package cpu

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// RandomDense returns a dense matrix whose parts are uniform in [0, 1).
func RandomDense(t promote.Type, rows, cols int, seed uint64) (_ *store.Matrix, err error) {
	defer fault.Catch(&err)
	fault.Check(store.CheckDims(rows, cols))
	m := Device{}.NewValues(&store.Matrix{Kind: store.Dense, Rows: rows, Cols: cols, Len: rows * cols}, t)
	randomValues(m, seed)
	return m, nil
}

// RandomCSR returns a matrix with round(density·rows·cols) such values, in which
// every pattern is equally likely.
func RandomCSR(t promote.Type, rows, cols int, density float64, seed uint64) (_ *store.Matrix, err error) {
	defer fault.Catch(&err)
	fault.Check(store.CheckDims(rows, cols))
	if !(density >= 0 && density <= 1) {
		fault.Raise(fault.ErrData, "Random: the density %v is not between 0 and 1", density)
	}
	entries := min(int(math.Round(density*float64(rows*cols))), rows*cols)
	m := &store.Matrix{Kind: store.CSR, Type: t, Rows: rows, Cols: cols}
	addEntries(m, entries)

	s := newSegments(rows, cols, entries)
	starts, idx := s.shareOut(entries, stream(seed, forCounts, 0)), store.View[int32](m.Idx)
	eachChunk(len(starts)-1, seed, forColumns, func(r *rand.Rand, lo, hi int) {
		for g := lo; g < hi; g++ {
			if starts[g] < starts[g+1] {
				first, width := s.columns(g)
				chooseColumns(idx[starts[g]:starts[g+1]], first, width, r)
			}
		}
	})
	ptr := starts
	if s.perRow > 1 {
		ptr = store.Make[int](rows + 1)
		for i := range ptr {
			ptr[i] = starts[i*s.perRow]
		}
	}
	m.Ptr = store.Host(ptr)
	randomValues(m, seed)
	return m, nil
}

// segments cuts rows into runs of 2^shift cells that each expect a few entries,
// so that choosing them in order needs no sort however long a row is.
type segments struct{ rows, cols, shift, perRow int }

func newSegments(rows, cols, entries int) segments {
	const expected = 4 // to 8, as the width is rounded up
	width := expected * min(rows*cols/max(entries, 1), cols)
	shift := bits.Len(uint(width))
	return segments{rows, cols, shift, max(cols-1, 0)>>shift + 1}
}

func (s segments) columns(segment int) (first, width int) {
	first = segment % s.perRow << s.shift
	return first, min(1<<s.shift, s.cols-first)
}

// shareOut returns the offsets of the segments' entries. It draws cells without
// replacement, but only counts them: a segment that has n may as well have its
// first n cells. Past half of all cells it draws the holes, so few draws miss.
func (s segments) shareOut(entries int, r *rand.Rand) []int {
	starts := store.Make[int](s.rows*s.perRow + 1)
	counts, holes := starts[1:], s.rows*s.cols-entries
	for left := min(entries, holes); left > 0; {
		i, j := r.IntN(s.rows), r.IntN(s.cols)
		count, hit := &counts[i*s.perRow+j>>s.shift], 0
		if j&(1<<s.shift-1) >= *count {
			hit = 1 // compiles to no branch, which could not be predicted
		}
		*count += hit
		left -= hit
	}
	total := 0
	for g, count := range counts {
		if holes < entries {
			_, width := s.columns(g)
			count = width - count
		}
		total += count
		counts[g] = total
	}
	return starts
}

// chooseColumns fills idx with distinct rising columns among width from first on.
func chooseColumns(idx []int32, first, width int, r *rand.Rand) {
	for n := range idx {
		// j starts as if all n columns so far came before it.
		j, at := int32(first+n+r.IntN(width-n)), n
		for ; at > 0 && idx[at-1] >= j; at-- {
			idx[at] = idx[at-1]
			j--
		}
		idx[at] = j
	}
}

func randomValues(m *store.Matrix, seed uint64) {
	switch m.Type.Real() {
	case promote.Float16:
		// Rounding a finer number could give 1.
		randomParts(m, seed, func(r *rand.Rand) float16.Float16 { return float16.Fromfloat32(float32(r.IntN(2048)) / 2048) })
	case promote.Float32:
		randomParts(m, seed, (*rand.Rand).Float32)
	default:
		randomParts(m, seed, (*rand.Rand).Float64)
	}
}

func randomParts[R any](m *store.Matrix, seed uint64, draw func(*rand.Rand) R) {
	parts := store.View[R](m.Val)
	eachChunk(len(parts), seed, forValues, func(r *rand.Rand, lo, hi int) {
		for i := lo; i < hi; i++ {
			parts[i] = draw(r)
		}
	})
}

// purpose keeps the streams of one seed apart.
type purpose byte

const (
	forCounts purpose = iota
	forColumns
	forValues
)

func stream(seed uint64, p purpose, chunk int) *rand.Rand {
	key := [32]byte{16: byte(p)}
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(chunk))
	mixed := rand.NewChaCha8(key) // PCG is faster, but needs unrelated seeds
	return rand.New(rand.NewPCG(mixed.Uint64(), mixed.Uint64()))
}

// eachChunk covers [0, n) in chunks of a fixed size that each have their own
// stream, so that the number of threads does not matter.
func eachChunk(n int, seed uint64, p purpose, do func(r *rand.Rand, lo, hi int)) {
	const size = 4096
	par.For((n+size-1)/size, size, func(first, end int) {
		for chunk := first; chunk < end; chunk++ {
			do(stream(seed, p, chunk), chunk*size, min((chunk+1)*size, n))
		}
	})
}

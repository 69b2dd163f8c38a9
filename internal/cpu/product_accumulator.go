package cpu

import "github.com/spargo-la/spargo/internal/elem"

// accumulator holds one row of a product, and is empty between rows. The parts
// that are as wide as b are made when a row first needs them.
type accumulator[T elem.Number] struct {
	short shortRow[T]
	cols  int
	sums  []T
	set   *columnSet
	marks marks
	scratch
}

func newAccumulator[T elem.Number](cols int) *accumulator[T] {
	w := &accumulator[T]{cols: cols}
	for j := range w.short.cols {
		w.short.cols[j] = int32(j) // as a narrow b has them
	}
	return w
}

func (w *accumulator[T]) allSums() raw[T] {
	if w.sums == nil {
		w.sums = borrowZeros[T](&w.scratch, w.cols)
	}
	return rawOf(w.sums)
}

func (w *accumulator[T]) columns() *columnSet {
	if w.set == nil {
		w.set = newColumnSet(w.cols)
	}
	return w.set
}

func (w *accumulator[T]) allMarks() marks {
	if w.marks == nil {
		w.marks = borrowZeros[uint64](&w.scratch, w.cols/8+1)
	}
	return w.marks
}

// borrowZeros pads its array, so that two workers share no cache line.
func borrowZeros[T any](s *scratch, n int) []T {
	zeros := borrow[T](s, n+128)[:n]
	clear(zeros)
	return zeros
}

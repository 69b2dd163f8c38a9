package mtx

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/files"
	"github.com/spargo-la/spargo/internal/store"
)

// ReadFile is Read for the file at path. Errors name the file.
func ReadFile(path string) (spargo.Matrix, error) {
	return files.Read(path, func(f *os.File, size int64) (spargo.Matrix, error) { return read(f, int(size)) })
}

// Read reads one matrix or vector, plain or gzipped, from all of r.
//
// A coordinate file gives a *coo.Matrix that keeps the file's order and
// duplicates; an entry that symmetry implies follows the one that implies it.
// An array file gives a *dense.Matrix. A vector has one column. Elements are
// complex128 if the field is complex, and otherwise float64.
//
// Malformed, truncated or ambiguous input is ErrFormat. A matrix that would
// pass the memory limit is spargo.ErrTooLarge. Other errors are r's own.
func Read(r io.Reader) (spargo.Matrix, error) { return read(r, 0) }

// read takes the input's size in bytes, or zero if that is unknown.
func read(r io.Reader, size int) (spargo.Matrix, error) {
	src, err := newSource(r)
	if err != nil {
		return nil, atLine(1, err)
	}
	start := src.start()
	h, line, err := readHeader(src)
	if err != nil {
		if cause := foreign(start); cause != nil && errors.Is(err, ErrFormat) {
			line, err = 1, cause
		}
		return nil, atLine(line, err)
	}
	const leastBytesPerNumber = 2
	c := collector{header: h, line: line, plausible: size / (leastBytesPerNumber * len(h.layout()))}
	err = files.Pipeline(
		func(b *block) (more bool) {
			if b.text.Cap() == 0 { // growing by doubling would cost a mid-sized file more than parsing it
				b.text.Grow(min(size, bytesPerBlock) + 2*bytes.MinRead)
			}
			more, b.readErr = src.lines(&b.text, bytesPerBlock)
			return more
		},
		func(b *block) { b.parse(&h, math.MaxInt, 0) },
		c.collect)
	if err != nil {
		return nil, err
	}
	if c.listed < h.entries {
		return nil, atLine(c.line, malformed("the file ends after %d of its %d entries", c.listed, h.entries))
	}
	m := h.matrix(len(c.row))
	if h.array {
		c.val = h.unpack(c.val)
	} else {
		m.Row, m.Idx = store.Host(c.row), store.Host(c.col)
	}
	m.Val = store.Host(c.val)
	return spargo.Eval(expr.Stored(m))
}

// collector joins blocks, in order, and checks what no block can know alone.
type collector struct {
	header
	triplets
	line      int // the last one collected
	listed    int // lines of data so far
	plausible int // lines of data that the input's size has room for
	triangle  triangle
	column    int // of an array, the first whose diagonal is unchecked
}

func (c *collector) collect(b *block) error {
	if room := c.entries - c.listed; b.err != nil || b.entries > room || b.triangle|c.triangle == bothTriangles {
		b.parse(&c.header, room, c.triangle) // now it can find the first bad line
		return atLine(c.line+b.lines+1, b.err)
	}
	if err := c.checkArrayDiagonal(b); err != nil {
		return err
	}
	c.line, c.listed, c.triangle = c.line+b.lines, c.listed+b.entries, c.triangle|b.triangle
	if b.readErr != nil {
		return atLine(c.line+1, b.readErr)
	}
	if err := c.checkSize(len(c.row) + len(b.row)); err != nil {
		return atLine(c.line, err)
	}
	// The size line is believed only as far as the input bears it out.
	capacity := c.mostValues(max(min(c.entries, c.plausible), files.Capacity(c.entries, c.listed)))
	if c.checkSize(capacity) != nil { // only if few entries have a mirror can the result still fit
		capacity = cpu.Device{}.Limit() / (8 + 8*c.width())
	}
	c.row = extend(c.row, b.row, capacity)
	c.col = extend(c.col, b.col, capacity)
	c.val = extend(c.val, b.val, capacity*c.width())
	return nil
}

// checkArrayDiagonal checks the diagonal values in a block of a hermitian
// array. Only the blocks before it tell which values those are.
func (c *collector) checkArrayDiagonal(b *block) error {
	if !c.array || c.symmetry != hermitian {
		return nil
	}
	for ; c.column < c.cols; c.column++ {
		e := c.arrayEntriesBefore(c.column) - c.listed
		if e >= b.entries {
			break
		}
		if err := c.checkDiagonal(c.column, valueAt(b.val, e, c.width())); err != nil {
			b.parse(&c.header, e, 0) // stops at entry e's line
			return atLine(c.line+b.lines+1, err)
		}
	}
	return nil
}

// extend appends more to s, moving s to the given capacity if it is full.
func extend[T any](s, more []T, capacity int) []T {
	if len(s)+len(more) > cap(s) {
		s = append(store.Make[T](capacity)[:0], s...)
	}
	return append(s, more...)
}

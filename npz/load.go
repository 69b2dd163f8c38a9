package npz

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// load reads all of x, in row-major order. convert turns a block of elements in
// native byte order into Ts, or is nil if they are Ts already.
func load[T any](x *array, convert func(dst []T, src []byte)) []T {
	n, step := x.count(), max(bytesPerBlock/x.size, 1)
	var block []byte
	if convert != nil {
		block = store.Unwritten[byte](min(n, step) * x.size)
	}
	var all []T
	for len(all) < n {
		have, need := len(all), min(len(all)+step, n)
		if need > cap(all) {
			capacity := files.Capacity(n, max(need, x.stored/x.size))
			all = append(store.Unwritten[T](capacity)[:0], all...)
		}
		all = all[:need]
		if convert == nil {
			x.read(store.View[byte](store.Host(all[have:])))
		} else {
			src := block[:(need-have)*x.size]
			x.read(src)
			convert(all[have:], src)
		}
	}
	if _, err := io.ReadFull(x.elements, make([]byte, 1)); !errors.Is(err, io.EOF) { // only now is the checksum tested
		x.check(cmp.Or(err, malformed("it is longer than its shape")))
	}
	if x.columnMajor && len(x.shape) > 1 {
		return rowMajor(all, x.shape)
	}
	return all
}

// read fills block with the next elements, in native byte order.
func (x *array) read(block []byte) {
	_, err := io.ReadFull(x.elements, block)
	x.check(err)
	if !x.isSwapped() {
		return
	}
	unit := x.size
	if x.kind == 'c' {
		unit /= 2
	}
	for number := range slices.Chunk(block, unit) {
		slices.Reverse(number)
	}
}

// rowMajor reorders a column-major array of two or three dimensions.
func rowMajor[T any](all []T, shape []int) []T {
	if len(all) == 0 {
		return all
	}
	first, last := shape[0], shape[len(shape)-1]
	middle := len(all) / first / last
	result := store.Unwritten[T](len(all))
	par.For(first, middle*last, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j := range middle {
				for k := range last {
					result[(i*middle+j)*last+k] = all[(k*middle+j)*first+i]
				}
			}
		}
	})
	return result
}

// text reads an array of one short string, of bytes or of ASCII in UTF-32.
func (x *array) text() string {
	x.require((x.kind == 'S' || x.kind == 'U') && x.count() == 1, "it is not one string")
	x.order = '|'
	var text string
	load(x, func(_ []bool, src []byte) { text = string(bytes.ReplaceAll(src, []byte{0}, nil)) })
	return text
}

// together runs loads on as many cores as the work deserves, and raises the
// error of the first that has one.
func together(work int, loads ...func()) {
	errs := make([]error, len(loads))
	var taken atomic.Int64 // in turn, since the largest array may be the quickest to inflate
	par.Each(min(par.Workers(work), len(loads)), func(int) {
		for i := taken.Add(1) - 1; i < int64(len(loads)); i = taken.Add(1) - 1 {
			func() {
				defer fault.Catch(&errs[i])
				loads[i]()
			}()
		}
	})
	fault.Check(cmp.Or(errs...))
}

package engine

import (
	"encoding/binary"
	"math"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// LoadFunction makes a user's function ready for Map and MapVec. It stays
// loaded until the device closes.
func (c *Call) LoadFunction(f *kernels.Function) {
	if c.modules[f.Module] == nil {
		image := fault.Must(f.Image(c.cache, c.drv.Compiler(), c.info.Wave))
		c.modules[f.Module] = fault.Must(c.drv.Load(image))
	}
}

// Map sets y's values to f of x's entries. params is the parameters on the host.
func (c *Call) Map(f *kernels.Function, y, x *store.Matrix, params store.Array) {
	blocks := blocksFor(x.Len, mapItems)
	switch {
	case x.Kind == store.Dense:
		c.mapCells(f, y, x, x.Cols, params)
	case x.Kind == store.Diag:
		c.mapCells(f, y, x, 1, params)
	case x.Kind == store.COO:
		c.launchFunction(f, "map_triplets", blocks, params, y.Val, x.Val, x.Len, x.Row, x.Idx)
	case x.Kind == store.CSR && f.UsesRow:
		c.launchFunction(f, "map_rows", c.entryBlocks(x.Len), params, y.Val, x, false)
	case x.Kind == store.CSC && f.UsesCol:
		c.launchFunction(f, "map_rows", c.entryBlocks(x.Len), params, y.Val, x.T(), true)
	default: // f ignores the index that takes a search, so the stored one stands in for it
		c.launchFunction(f, "map_triplets", blocks, params, y.Val, x.Val, x.Len, x.Idx, x.Idx)
	}
}

// MapVec is Map for the values of two vectors. y may be x.
func (c *Call) MapVec(f *kernels.Function, y, x *store.Matrix, params store.Array) {
	c.mapCells(f, y, x, 1, params)
}

func (c *Call) mapCells(f *kernels.Function, y, x *store.Matrix, width int, params store.Array) {
	inverse := int(math.MaxUint64 / uint64(width))
	c.launchFunction(f, "map_cells", blocksFor(x.Len, mapItems), params, y.Val, x.Val, x.Len, width, inverse, x.Kind == store.Diag)
}

// launchFunction launches one of f's kernels with the parameters after args.
func (c *Call) launchFunction(f *kernels.Function, name string, blocks int, params store.Array, args ...any) {
	if f.ByAddress {
		args = append(args, c.upload(params))
	} else {
		bytes := store.View[byte](params)
		for at := 0; at < max(len(bytes), 1); at += 8 {
			var word [8]byte
			copy(word[:], bytes[at:])
			args = append(args, int(binary.NativeEndian.Uint64(word[:])))
		}
	}
	c.launch(kernel{module: f.Module, name: name}, blocks, args...)
}

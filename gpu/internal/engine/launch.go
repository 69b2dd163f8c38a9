package engine

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// kernel names a function in a module.
type kernel struct {
	module kernels.Module
	name   string
}

func untyped(file kernels.File, name string) kernel {
	return kernel{kernels.Module{File: file}, name}
}

func (k typed) kernel(file kernels.File, name string) kernel {
	return kernel{kernels.Module{File: file, T: k.t}, name}
}

// load compiles a kernel's module at its first use.
func (c *Call) load(k kernel) driver.Kernel {
	if loaded, ok := c.kernels[k]; ok {
		return loaded
	}
	if c.modules[k.module] == nil {
		image := fault.Must(c.cache.Image(c.drv.Compiler(), k.module.Name(), k.module.Source(c.info.Wave)))
		c.modules[k.module] = fault.Must(c.drv.Load(image))
	}
	c.kernels[k] = fault.Must(c.modules[k.module].Kernel(k.name))
	return c.kernels[k]
}

// launch queues a kernel. Kernels loop over their work, so any number of blocks
// covers it; none means that there is none.
func (c *Call) launch(k kernel, blocks int, args ...any) {
	if blocks == 0 {
		return
	}
	c.args = c.args[:0]
	for _, arg := range args {
		c.pack(arg)
	}
	if err := c.drv.Launch(c.load(k), min(blocks, c.config.MaxBlocks), kernels.Block, c.args); err != nil {
		fault.Check(fmt.Errorf("%w (launching %s)", err, k.name))
	}
}

// The tags in the word of a kernel's Offsets.
const (
	wideTag    = 1
	stridedTag = 2
)

// strided stands for the offsets 0, s, 2s and so on.
type strided int

// pack appends an argument as the structs of matrix.cuh lay it out.
func (c *Call) pack(arg any) {
	switch v := arg.(type) {
	case int:
		c.args = append(c.args, uint64(v))
	case bool:
		c.args = append(c.args, 0)
		if v {
			c.args[len(c.args)-1] = 1
		}
	case float64:
		c.args = append(c.args, math.Float64bits(v))
	case complex128:
		c.args = append(c.args, math.Float64bits(real(v)), math.Float64bits(imag(v)))
	case store.Array:
		c.args = append(c.args, uint64(address(v)))
	case strided:
		c.args = append(c.args, uint64(v)<<2|stridedTag)
	case offsets:
		c.args = append(c.args, uint64(address(v.Array)))
		if v.wide() {
			c.args[len(c.args)-1] |= wideTag
		}
	case []complex128:
		for _, s := range v {
			c.args = append(c.args, math.Float64bits(real(s)), math.Float64bits(imag(s)))
		}
	case []any:
		for _, member := range v {
			c.pack(member)
		}
	case store.Window:
		c.pack([]any{v.R0, v.R1, v.C0, v.C1, v.Lowest, v.Highest})
	case sliced:
		c.args = append(c.args, uint64(address(v.Ptr)), uint64(address(v.Idx)), uint64(address(v.Val)), uint64(address(v.Row)), uint64(v.Rows))
	case *step.Vector:
		c.packVector(v)
	case statements:
		c.packStatements(v)
	case program:
		c.packProgram(v)
	case marks:
		c.pack(v.bits)
		c.pack(v.counts)
	case *store.Matrix:
		switch v.Kind {
		case store.Dense:
			c.pack(strided(v.Cols))
		case store.Zero:
			c.pack(strided(0))
		case store.Diag:
			c.pack(strided(1))
		default:
			c.pack(offsets{v.Ptr})
		}
		c.args = append(c.args, uint64(address(v.Idx)), uint64(address(v.Val)), uint64(v.Rows), uint64(v.Cols), uint64(v.Len))
	default:
		panic("spargo: a kernel cannot take this argument")
	}
}

// address returns where an array starts, or 0 for an absent or empty one.
func address(a store.Array) driver.Ptr {
	if b, ok := a.Device.(*buffer); ok {
		return b.ptr
	}
	return 0
}

// skip returns a view of an array from a byte on, which owns nothing.
func skip(a store.Array, bytes int) store.Array {
	return store.Array{Device: &buffer{ptr: address(a) + driver.Ptr(bytes)}}
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// blocksFor returns the blocks that give each thread the given number of n items.
func blocksFor(n, each int) int { return ceilDiv(n, each*kernels.Block) }

// mapItems is MAP_ITEMS in grid.cuh.
const mapItems = 4

// entryBlocks returns the grid for for_each_entry: enough to fill the device,
// and beyond that long shares, because each begins with a search.
func (c *Call) entryBlocks(entries int) int {
	return max(min(blocksFor(entries, 1), c.residentBlocks()), blocksFor(entries, 32))
}

// residentBlocks is about how many blocks the device runs at once.
func (c *Call) residentBlocks() int { return 8 * c.info.Processors }

// groupShift returns log₂ of the lanes in a group for n items: the power of two
// that covers them, from 2^least up to a wave.
func (c *Call) groupShift(n, least int) int {
	return min(max(bits.Len(uint(max(n, 1)-1)), least), bits.Len(uint(c.info.Wave-1)))
}

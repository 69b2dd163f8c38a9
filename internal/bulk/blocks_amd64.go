//go:build !purego

package bulk

import (
	"unsafe"

	"github.com/x448/float16"
	"golang.org/x/sys/cpu"
)

// blocks returns how many of n values the assembly takes. Every processor with
// AVX2 also converts float16.
func blocks(n int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ 15
}

func widenBlocks(y []float32, x []float16.Float16) (done int) {
	if done = blocks(len(x)); done > 0 {
		widen(&y[0], &x[0], done)
	}
	return done
}

func roundBlocks(y []float16.Float16, x []float32) (done int) {
	if done = blocks(len(x)); done > 0 {
		round(&y[0], &x[0], done)
	}
	return done
}

func squareBlocks[R float32 | float64](x []R) (sums [4]float64, done int) {
	switch done = blocks(len(x)); {
	case done == 0:
	case unsafe.Sizeof(x[0]) == 4:
		squares32(&sums, unsafe.Pointer(&x[0]), done)
	default:
		squares64(&sums, unsafe.Pointer(&x[0]), done)
	}
	return sums, done
}

func largestBlocks[R float32 | float64](x []R) (lanes [4]float64, done int) {
	switch done = blocks(len(x)); {
	case done == 0:
	case unsafe.Sizeof(x[0]) == 4:
		largest32(&lanes, unsafe.Pointer(&x[0]), done)
	default:
		largest64(&lanes, unsafe.Pointer(&x[0]), done)
	}
	return lanes, done
}

func commonRows(counts []int, a, b Pattern) (done int) {
	if !cpu.X86.HasAVX2 || len(counts) == 0 {
		return 0
	}
	commonAVX2(&counts[0], &a.Ptr[0], unsafe.SliceData(a.Idx), &b.Ptr[0], unsafe.SliceData(b.Idx), len(counts))
	return len(counts)
}

//go:noescape
func commonAVX2(counts, aPtr *int, aIdx *int32, bPtr *int, bIdx *int32, rows int)

//go:noescape
func widen(y *float32, x *float16.Float16, n int)

//go:noescape
func round(y *float16.Float16, x *float32, n int)

//go:noescape
func squares32(sums *[4]float64, x unsafe.Pointer, n int)

//go:noescape
func squares64(sums *[4]float64, x unsafe.Pointer, n int)

//go:noescape
func largest32(lanes *[4]float64, x unsafe.Pointer, n int)

//go:noescape
func largest64(lanes *[4]float64, x unsafe.Pointer, n int)

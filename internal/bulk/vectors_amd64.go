//go:build !purego

package bulk

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// variant returns how many values the assembly takes, and which of a loop's four versions.
func variant[R float32 | float64](x []R, paired bool) (done, version int) {
	if paired {
		version = 2
	}
	if cpu.X86.HasFMA {
		done = blocks(len(x))
	}
	return done, version + int(unsafe.Sizeof(x[0]))/8
}

func start[R float32 | float64](x []R) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(x)) }

func combineBlocks[R float32 | float64](y, x, z []R, scalars *[8]R, paired bool) (done int) {
	done, version := variant(y, paired)
	combineAVX2(start(y), start(x), start(z), unsafe.Pointer(scalars), done, version)
	return done
}

func multiplyBlocks[R float32 | float64](y, x, z []R, paired bool) (done int) {
	done, version := variant(y, paired)
	multiplyAVX2(start(y), start(x), start(z), done, version)
	return done
}

// dotBlocks returns four lanes of x·z, and four with the values in each pair of z swapped.
func dotBlocks[R float32 | float64](x, z []R, paired bool) (sums [8]float64, done int) {
	done, version := variant(x, paired)
	dotAVX2(&sums, start(x), start(z), done, version)
	return sums, done
}

//go:noescape
func combineAVX2(y, x, z, scalars unsafe.Pointer, n, version int)

//go:noescape
func multiplyAVX2(y, x, z unsafe.Pointer, n, version int)

//go:noescape
func dotAVX2(y *[8]float64, x, z unsafe.Pointer, n, version int)

package emulator_test

import (
	"fmt"
	"log"
	"runtime"

	"github.com/spargo-la/spargo/gpu/internal/emulator"
)

// The example has no checked output because it needs g++.
func Example() {
	const source = `
#define KERNEL extern "C" __global__ void
KERNEL neighbours(char* out) { out[threadIdx.x] = __shfl_xor(threadIdx.x, 1); }`

	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dev, err := emulator.Open(emulator.Config{Wave: 64, Reverse: true})
	check(err)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	check(dev.Enter())
	defer dev.Close()

	image, err := dev.Compiler().Compile("neighbours", source)
	check(err)
	module, err := dev.Load(image)
	check(err)
	kernel, err := module.Kernel("neighbours")
	check(err)

	out, err := dev.Alloc(64)
	check(err)
	check(dev.Launch(kernel, 1, 64, []uint64{uint64(out)}))
	first := make([]byte, 4)
	check(dev.Download(first, out))
	fmt.Printf("%d\n", first) // [1 0 3 2]
}

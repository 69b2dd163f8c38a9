package cuda_test

import (
	"fmt"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
)

func ExamplePlatform() {
	devices, err := cuda.Platform(nil).Devices()
	if err != nil {
		fmt.Println(err) // says what is missing
	}
	for _, d := range devices {
		fmt.Println(d.Name, d.Arch, d.Driver)
	}
}

func ExampleNewCompiler() {
	c, err := cuda.NewCompiler(nil, "sm_90")
	if err != nil {
		fmt.Println(err)
		return
	}
	image, err := c.Compile("one.cu", `extern "C" __global__ void one(int* p) { *p = 1; }`)
	fmt.Println(len(image), err)
}

package drivertest

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

func checkCopies(t *testing.T, d driver.Device) {
	alloc, free := allocator(t, d)
	defer free()
	host := []byte("abcdef")
	p, q := upload(t, d, alloc, host), upload(t, d, alloc, []byte("......"))
	clear(host)
	must(t, d.Copy(q, p+1, 4))
	must(t, d.Clear(q+1, 2))
	if got, want := string(download[byte](t, d, q, 6)), "b\x00\x00e.."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if (p|q)%256 != 0 {
		t.Errorf("%#x and %#x are not both aligned to 256", p, q)
	}
	large := make([]byte, 5<<20+3) // several pieces, and a short last one
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	if !slices.Equal(download[byte](t, d, upload(t, d, alloc, large), len(large)), large) {
		t.Error("a large array came back changed")
	}
	expectNoGarbage(t, "Alloc and Free", func() error {
		p, err := d.Alloc(64)
		return errors.Join(err, d.Free(p))
	})
}

func expectNoGarbage(t *testing.T, what string, call func() error) {
	t.Helper()
	if n := testing.AllocsPerRun(100, func() { must(t, call()) }); n > 0 {
		t.Errorf("%s: %v Go allocations, want none", what, n)
	}
}

// The stand-in for the runtime plays this kernel, whatever it is given.
const countSource = `extern "C" __global__ void count(unsigned long long* out, unsigned long long first) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = first + i;
}`

func checkLaunch(t *testing.T, d driver.Device) {
	image, err := d.Compiler().Compile("count.cu", countSource)
	must(t, err)
	module, err := d.Load(image)
	must(t, err)
	if _, err := module.Kernel("absent"); !errors.Is(err, driver.ErrDevice) {
		t.Errorf("an absent kernel gives %v, want ErrDevice", err)
	}
	kernel, err := module.Kernel("count")
	must(t, err)

	alloc, free := allocator(t, d)
	defer free()
	const first = 1 << 40
	out := upload(t, d, alloc, make([]uint64, 7))
	args := []uint64{uint64(out), first}
	must(t, d.Launch(kernel, 3, 2, args))
	want := []uint64{first, first + 1, first + 2, first + 3, first + 4, first + 5, 0}
	if got := download[uint64](t, d, out, 7); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if err := d.Launch(kernel, d.Info().MaxBlocks+1, 2, args); !errors.Is(err, driver.ErrDevice) {
		t.Errorf("too large a grid gives %v, want ErrDevice", err)
	}
	expectNoGarbage(t, "Enter and Launch", func() error { return errors.Join(d.Enter(), d.Launch(kernel, 3, 2, args)) })
}

func checkOutOfMemory(t *testing.T, d driver.Device) {
	memory := d.Info().Memory
	// The second block fits only if the first one's memory is used again.
	for _, bytes := range []int{memory / 10 * 5, memory / 10 * 6} {
		p, err := d.Alloc(bytes)
		must(t, err)
		for _, tooMuch := range []int{memory - bytes/2, math.MaxInt} {
			if _, err := d.Alloc(tooMuch); !errors.Is(err, driver.ErrOutOfMemory) {
				t.Errorf("%d bytes more give %v, want ErrOutOfMemory", tooMuch, err)
			}
		}
		must(t, d.Free(p))
	}
	checkCopies(t, d)
}

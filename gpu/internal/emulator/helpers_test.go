package emulator

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

//go:embed testdata/kernels.hip
var testKernels string

// rig is an entered device whose helpers fail the test on an error.
type rig struct {
	*Device
	t      testing.TB
	module driver.Module
}

func open(t testing.TB, config Config) *rig {
	t.Helper()
	d, err := Open(config)
	if errors.Is(err, ErrUnsupported) || errors.Is(err, ErrNoCompiler) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	r := &rig{Device: d, t: t}
	r.ok(err)
	runtime.LockOSThread()
	r.ok(d.Enter())
	t.Cleanup(func() {
		defer runtime.UnlockOSThread()
		if !d.closed.Load() {
			r.ok(errors.Join(d.Enter(), d.Close()))
		}
	})
	return r
}

// onEachDevice runs test at both wave widths and in both orders.
func onEachDevice(t *testing.T, test func(*testing.T, *rig)) {
	for _, config := range []Config{{Wave: 32}, {Wave: 64}, {Wave: 32, Reverse: true}, {Wave: 64, Reverse: true}} {
		t.Run(fmt.Sprintf("wave=%d,reverse=%t", config.Wave, config.Reverse), func(t *testing.T) {
			t.Parallel()
			test(t, open(t, config))
		})
	}
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// wantFault checks that err is an ErrDevice that says all the given things.
func (r *rig) wantFault(err error, says ...string) {
	r.t.Helper()
	if !errors.Is(err, driver.ErrDevice) {
		r.t.Fatalf("got %v, want an ErrDevice that says %q", err, says)
	}
	for _, s := range says {
		if !strings.Contains(err.Error(), s) {
			r.t.Errorf("%q does not say %q", err, s)
		}
	}
}

func (r *rig) source() string { return fmt.Sprintf("#define WAVE %d\n%s", r.Info().Wave, testKernels) }

// images holds a compilation for each compiler and source.
var images sync.Map

func (r *rig) kernel(name string) driver.Kernel {
	r.t.Helper()
	if r.module == nil {
		compile, _ := images.LoadOrStore(r.Compiler().ID()+r.source(), sync.OnceValues(func() ([]byte, error) {
			return r.Compiler().Compile("kernels.hip", r.source())
		}))
		image, err := compile.(func() ([]byte, error))()
		r.ok(err)
		r.module, err = r.Load(image)
		r.ok(err)
	}
	k, err := r.module.Kernel(name)
	r.ok(err)
	return k
}

func (r *rig) launch(name string, blocks, threads int, args ...driver.Ptr) error {
	r.t.Helper()
	words := make([]uint64, len(args))
	for i, a := range args {
		words[i] = uint64(a)
	}
	return r.Launch(r.kernel(name), blocks, threads, words)
}

func (r *rig) alloc(bytes int) driver.Ptr {
	r.t.Helper()
	p, err := r.Alloc(bytes)
	r.ok(err)
	return p
}

func bytesOf[E any](s []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[E]())
}

func upload[E any](r *rig, s ...E) driver.Ptr {
	r.t.Helper()
	p := r.alloc(len(s) * sizeOf[E]())
	r.ok(r.Upload(p, bytesOf(s)))
	return p
}

func download[E any](r *rig, p driver.Ptr, n int) []E {
	r.t.Helper()
	s := make([]E, n)
	r.ok(r.Download(bytesOf(s), p))
	return s
}

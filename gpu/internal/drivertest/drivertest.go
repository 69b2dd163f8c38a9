// Package drivertest checks a driver.Device against the contract of package
// driver, on real hardware or on stand-ins for the vendor's libraries.
//
// A stand-in is built against the vendor's headers and computes on the host. It
// proves that arguments arrive in the right order, and nothing about the vendor.
package drivertest

import (
	"embed"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"testing/fstest"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/toolchain"
)

//go:embed standin
var standin embed.FS

// Build compiles a stand-in to the shared library at path. Its source may
// include the headers in standin/.
func Build(t testing.TB, path, source string, flags ...string) {
	t.Helper()
	include := t.TempDir()
	must(t, os.CopyFS(include, standin))
	args := []string{"-std=c++17", "-shared", "-fPIC", "-w", "-I" + include, "-o", path, source,
		"-Wl,-Bsymbolic,--no-as-needed"}
	if output, err := exec.Command(toolchain.CXX(t), append(args, flags...)...).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", source, err, output)
	}
}

// Lay returns a new folder with empty files at the given paths, which name
// Linux libraries.
func Lay(t testing.TB, paths ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || !dl.Supported {
		t.Skip("the test lays out a Linux machine")
	}
	files := fstest.MapFS{}
	for _, path := range paths {
		files[path] = new(fstest.MapFile)
	}
	root := t.TempDir()
	must(t, os.CopyFS(root, files))
	return root
}

// Run checks the platform's first device and its sparse library.
func Run(t *testing.T, p driver.Platform) {
	d, err := p.Open(0)
	must(t, err)
	for _, check := range []struct {
		name string
		run  func(*testing.T, driver.Device)
	}{
		{"copies", checkCopies},
		{"launch", checkLaunch},
		{"out of memory", checkOutOfMemory},
		{"float32", checkSparse[float32]},
		{"float64", checkSparse[float64]},
		{"complex64", checkSparse[complex64]},
		{"complex128", checkSparse[complex128]},
	} {
		t.Run(check.name, func(t *testing.T) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			must(t, d.Enter())
			check.run(t, d)
		})
	}
	must(t, d.Close())
	must(t, d.Close())
}

// RunOnStandIn is Run on a platform that loads the stand-in runtime at path. The
// device must match want, and leave nothing behind.
func RunOnStandIn(t *testing.T, p driver.Platform, path string, want driver.Info) {
	want.Name, want.Memory, want.Processors = "stand-in", 10<<20, 5
	if infos, err := p.Devices(); err != nil || len(infos) != 1 || infos[0] != want {
		t.Fatalf("got %+v, %v; want %+v", infos, err, want)
	}
	if _, err := p.Open(1); !errors.Is(err, driver.ErrNoDevice) {
		t.Errorf("a second device gives %v, want ErrNoDevice", err)
	}
	Run(t, p)

	var table dl.Table
	var leaks func() int32
	table.Func("standin_leaks", &leaks)
	must(t, dl.Load(path, &table))
	if n := leaks(); n != 0 {
		t.Errorf("%d objects outlive the device", n)
	}
}

// RunOnHardware is Run, skipped if the machine has no such device.
func RunOnHardware(t *testing.T, p driver.Platform) {
	infos, err := p.Devices()
	if errors.Is(err, driver.ErrNoDevice) {
		t.Skip(err)
	}
	must(t, err)
	t.Logf("%+v", infos)
	Run(t, p)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// allocator returns an Allocator whose memory is freed by the second result.
func allocator(t *testing.T, d driver.Device) (driver.Allocator, func()) {
	var taken []driver.Ptr
	alloc := func(bytes int) (driver.Ptr, error) {
		p, err := d.Alloc(bytes)
		if err == nil {
			taken = append(taken, p)
		}
		return p, err
	}
	return alloc, func() {
		for _, p := range taken {
			must(t, d.Free(p))
		}
	}
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}

func upload[T any](t *testing.T, d driver.Device, alloc driver.Allocator, values []T) driver.Ptr {
	t.Helper()
	p, err := alloc(len(bytesOf(values)))
	must(t, err)
	must(t, d.Upload(p, bytesOf(values)))
	return p
}

func download[T any](t *testing.T, d driver.Device, p driver.Ptr, n int) []T {
	t.Helper()
	values := make([]T, n)
	must(t, d.Download(bytesOf(values), p))
	return values
}

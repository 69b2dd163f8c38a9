package emulator

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

func TestOpenErrors(t *testing.T) {
	open(t, Config{})
	if _, err := Open(Config{Wave: 16}); err == nil {
		t.Error("a wave of 16 was accepted")
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Open(Config{}); !errors.Is(err, ErrNoCompiler) {
		t.Errorf("without g++: got %v", err)
	}
}

func TestFreshMemoryIsAlignedAndPoisoned(t *testing.T) {
	r := open(t, Config{})
	for _, size := range []int{8, 1000, 3 << 20} {
		p := r.alloc(size)
		if p%256 != 0 {
			t.Errorf("%#x is not aligned", p)
		}
		last := p + driver.Ptr(size-8)
		if !download[float16.Float16](r, last, 1)[0].IsNaN() ||
			!math.IsNaN(float64(download[float32](r, last, 1)[0])) ||
			!math.IsNaN(download[float64](r, last, 1)[0]) ||
			download[int32](r, last, 1)[0] > -1000 || download[int64](r, last, 1)[0] > -1000 {
			t.Errorf("%d bytes end in %x", size, download[byte](r, last, 8))
		}
		r.ok(r.Free(p))
	}
}

func TestFreedMemoryIsPoisoned(t *testing.T) {
	r := open(t, Config{})
	x, y := upload[float32](r, 1), upload[float32](r, 2)
	r.ok(r.Free(x))
	upload[float32](r, 3)
	r.ok(r.launch("copyAt", 1, 1, y, x, 0))
	if v := download[float32](r, y, 1)[0]; !math.IsNaN(float64(v)) {
		t.Errorf("a stale pointer read %v", v)
	}
}

func TestCopyAndClear(t *testing.T) {
	r := open(t, Config{})
	p := upload[byte](r, 1, 2, 3, 4, 5)
	r.ok(r.Copy(p+3, p, 2))
	r.ok(r.Clear(p+1, 1))
	r.ok(r.Clear(0, 0))
	if got, want := download[byte](r, p, 5), []byte{1, 0, 3, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadPointersAndRanges(t *testing.T) {
	r := open(t, Config{})
	p, large, freed := r.alloc(16), r.alloc(64), r.alloc(16)
	r.ok(r.Free(freed))
	_, allocErr := r.Alloc(0)
	errs := []error{
		allocErr,
		r.Free(freed),
		r.Free(p + 8),
		r.Upload(p+1, make([]byte, 16)),
		r.Upload(freed, make([]byte, 1)),
		r.Download(make([]byte, 17), p),
		r.Copy(p, large, 17),
		r.Copy(large, p, 17),
		r.Copy(p, p+4, 8),
		r.Clear(p-1, 1),
		r.Clear(p, -1),
	}
	for i, err := range errs {
		if !errors.Is(err, driver.ErrDevice) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	if got := r.Stats().Faults; got != len(errs) {
		t.Errorf("counted %d faults, want %d", got, len(errs))
	}
}

func TestOutOfMemory(t *testing.T) {
	r := open(t, Config{Memory: 100})
	fails := func(bytes int) bool {
		_, err := r.Alloc(bytes)
		return errors.Is(err, driver.ErrOutOfMemory)
	}
	p := r.alloc(60)
	if !fails(41) || !fails(math.MaxInt) || fails(40) {
		t.Error("the capacity is not 100 bytes")
	}
	r.ok(r.Free(p))
	r.FailAlloc(3)
	if got := []bool{fails(1), fails(1), fails(1), fails(1)}; !slices.Equal(got, []bool{false, false, true, true}) {
		t.Errorf("after FailAlloc(3) the failures are %v", got)
	}
	r.FailAlloc(0)
	if fails(1) {
		t.Error("Alloc fails after FailAlloc(0)")
	}
}

func TestStats(t *testing.T) {
	r := open(t, Config{})
	p := upload[int32](r, 1, 2, 3)
	r.ok(r.Free(r.alloc(100)))
	download[int32](r, p, 2)
	_, err := r.Compiler().Compile("empty", "")
	r.ok(err)
	compiles := r.Stats().Compiles
	r.ok(r.launch("nothing", 1, 1))
	r.ok(r.launch("nothing", 1, 1))
	r.ok(r.Close())
	got := r.Stats()
	got.Compiles = compiles // another test may have compiled the kernels
	want := Stats{
		LiveAllocs: 1, LiveBytes: 12, PeakBytes: 112, Allocs: 2,
		Uploads: 1, UploadBytes: 12, Downloads: 1, DownloadBytes: 8,
		Compiles: 1, Loads: 1, Launches: map[string]int{"nothing": 2},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestCallsNeedAnEnteredIdleOpenDevice(t *testing.T) {
	r := open(t, Config{})
	elsewhere := make(chan error)
	go func() { elsewhere <- r.Sync() }()
	r.wantFault(<-elsewhere, "without Enter")

	open(t, Config{})
	r.wantFault(r.Sync(), "without Enter")

	r.ok(r.Enter())
	r.wantFault(r.call("first", r.Sync), "during another call")

	r.ok(r.Close())
	r.ok(r.Close())
	r.wantFault(r.Sync(), "after Close")
}

func TestCompileErrorCarriesTheLog(t *testing.T) {
	_, err := open(t, Config{}).Compiler().Compile("bad.hip", "\nint f() { return missing; }")
	if !errors.Is(err, driver.ErrCompile) || !strings.Contains(err.Error(), "bad.hip:2:") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyRewritingCompilersDiffer(t *testing.T) {
	id := func(c Config) string { return open(t, c).Compiler().ID() }
	rewriting := Config{Rewrite: strings.TrimSpace}
	if id(Config{}) != id(Config{Reverse: true}) {
		t.Error("plain devices cannot share images")
	}
	if first := id(rewriting); first == id(Config{}) || first == id(rewriting) {
		t.Error("a rewriting device shares images")
	}
}

func TestLoadErrors(t *testing.T) {
	r := open(t, Config{})
	image, err := r.Compiler().Compile("empty", "")
	r.ok(err)
	for _, damaged := range [][]byte{nil, image[:len(image)/2]} {
		_, err := r.Load(damaged)
		r.wantFault(err, "damaged")
	}
	module, err := r.Load(image)
	r.ok(err)
	_, err = module.Kernel("absent")
	r.wantFault(err, "no kernel absent")
}

func TestDevicesRunAtOnce(t *testing.T) {
	var devices sync.WaitGroup
	for i := range 8 {
		r := open(t, Config{Wave: 32 << (i % 2), Reverse: i%4 < 2})
		r.kernel("sum")
		devices.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			if err := r.Enter(); err != nil {
				t.Error(err)
				return
			}
			for n := 1; n < 100; n++ {
				if !sumIsRight(r, 3, 256, 10*n) || r.launch("nullPointer", 1, 64, 0) == nil {
					t.Errorf("device %d went wrong in round %d", i, n)
				}
			}
		})
		r.Stats() // for the race detector
	}
	runtime.GC() // signals threads that are inside kernels
	devices.Wait()
}

package emulator

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

// sumIsRight adds 1 to n on the device.
func sumIsRight(r *rig, blocks, threads, n int) bool {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i + 1)
	}
	total := upload(r, 0.0)
	r.ok(r.launch("sum", blocks, threads, total, upload(r, x...), driver.Ptr(n)))
	return download[float64](r, total, 1)[0] == float64(n*(n+1)/2)
}

// previousIsRight passes values between the first n threads of two blocks.
func previousIsRight(r *rig, threads, n int) bool {
	out := r.alloc(4 * 2 * n)
	r.ok(r.launch("previous", 2, threads, out, driver.Ptr(n)))
	for i, got := range download[int32](r, out, 2*n) {
		if int(got) != i/n*threads+max(i%n-1, 0) {
			return false
		}
	}
	return true
}

func TestReduction(t *testing.T) {
	onEachDevice(t, func(t *testing.T, r *rig) {
		for _, threads := range []int{64, 256, 1024} {
			if !sumIsRight(r, 3, threads, 5000) {
				t.Errorf("wrong sum with %d threads", threads)
			}
		}
	})
}

func TestBarrierWithExitedThreads(t *testing.T) {
	onEachDevice(t, func(t *testing.T, r *rig) {
		for _, c := range [][2]int{{1, 1}, {256, 1}, {256, 100}, {100, 100}, {1024, 1024}} {
			if !previousIsRight(r, c[0], c[1]) {
				t.Errorf("wrong with %d of %d threads", c[1], c[0])
			}
		}
	})
}

func TestArgumentsAreUnpacked(t *testing.T) {
	r := open(t, Config{})
	y := r.alloc(8 * 3)
	const first, stride = 5, 3
	args := []uint64{uint64(y), math.Float64bits(2), stride<<32 | first, math.Float64bits(0.5), 3}
	r.ok(r.Launch(r.kernel("ramp"), 1, 256, args))
	if got, want := download[float64](r, y, 3), []float64{10.5, 16.5, 22.5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOrder(t *testing.T) {
	onEachDevice(t, func(t *testing.T, r *rig) {
		out := r.alloc(4 * 300)
		r.ok(r.launch("order", 3, 100, upload(r, int32(0)), out))
		got := download[int32](r, out, 300)
		if r.config.Reverse {
			slices.Reverse(got)
		}
		for i, thread := range got {
			if int(thread) != i {
				t.Fatalf("threads ran in the order %v", got)
			}
		}
	})
}

func TestShuffles(t *testing.T) {
	onEachDevice(t, func(t *testing.T, r *rig) {
		for _, width := range []int{8, r.config.Wave} {
			out := r.alloc(8 * 4 * 128)
			r.ok(r.launch("shuffles", 1, 128, out, driver.Ptr(width)))
			got := download[[4]int](r, out, 128)
			for i := range got {
				want := [4]int{i - i%width + 3, i - 2, i + 2, i ^ 5}
				if i%width < 2 {
					want[1] = i
				}
				if i%width >= width-2 {
					want[2] = i
				}
				if got[i] != want {
					t.Fatalf("width %d, thread %d: got %v, want %v", width, i, got[i], want)
				}
			}
		}
	})
}

func TestVotes(t *testing.T) {
	onEachDevice(t, func(t *testing.T, r *rig) {
		const threads = 150 // the last wave is partial
		wave := r.config.Wave
		out := r.alloc(8 * 5 * threads)
		r.ok(r.launch("votes", 1, threads, out))
		for i, got := range download[[5]uint64](r, out, threads) {
			want := [5]uint64{0, 0, 1, threads / 3, 1}
			for lane := range wave {
				if other := i - i%wave + lane; other < threads && other%3 == 0 {
					want[0] |= 1 << lane
				}
			}
			if i/wave == 70/wave {
				want[1], want[2] = 1, 0
			}
			if got != want {
				t.Fatalf("thread %d: got %x, want %x", i, got, want)
			}
		}
	})
}

func TestWaveBarrier(t *testing.T) {
	onEachDevice(t, func(t *testing.T, r *rig) {
		out := r.alloc(4 * 256)
		r.ok(r.launch("mirrorWave", 1, 256, out))
		for i, got := range download[int32](r, out, 256) {
			if want := i ^ (r.config.Wave - 1); int(got) != want {
				t.Fatalf("thread %d read %d, want %d", i, got, want)
			}
		}
	})
}

func TestSharedMemoryIsPoisonedForEachBlock(t *testing.T) {
	r := open(t, Config{})
	out := upload(r, 0.0, 0, 0)
	r.ok(r.launch("staleShared", 3, 1, out))
	for block, v := range download[float64](r, out, 3) {
		if !math.IsNaN(v) {
			t.Errorf("block %d found %v", block, v)
		}
	}
}

func TestDeviceLibrary(t *testing.T) {
	r := open(t, Config{})
	const checks = 9
	ok := r.alloc(4 * checks)
	r.ok(r.launch("library", 1, 1, ok, driver.Ptr(math.Float64bits(0.5))))
	for i, v := range download[int32](r, ok, checks) {
		if v != 1 {
			t.Errorf("check %d gave %d", i, v)
		}
	}
}

func replace(old, new string) func(string) string {
	return func(source string) string { return strings.Replace(source, old, new, 1) }
}

func TestHardCodedWidthGivesWrongSum(t *testing.T) {
	for _, wave := range []int{32, 64} {
		r := open(t, Config{Wave: wave, Rewrite: replace("by = WAVE / 2", "by = 16")})
		if right := sumIsRight(r, 2, 256, 1000); right != (wave == 32) {
			t.Errorf("wave %d: right = %t", wave, right)
		}
	}
}

func TestMissingBarrierShowsInReverse(t *testing.T) {
	for _, reverse := range []bool{false, true} {
		r := open(t, Config{Reverse: reverse, Rewrite: replace("__syncthreads();  // needed", "")})
		if right := previousIsRight(r, 256, 256); right == reverse {
			t.Errorf("reverse = %t: right = %t", reverse, right)
		}
	}
}

func TestFaultyKernels(t *testing.T) {
	onEachDevice(t, func(t *testing.T, r *rig) {
		for name, says := range map[string]string{
			"shuffleAfterReturn":   "28 have exited",
			"shuffleInBranches":    "different wave operation",
			"shuffleBesideBarrier": "0 have exited",
			"shuffleTooWide":       "shuffle of width",
			"barrierInBranches":    "deadlock",
			"misalignedVector":     "misaligned access",
			"sharedOverrun":        "index out of bounds",
			"nullPointer":          "illegal address",
			"narrowParameter":      "parameter 1 (4 bytes",
			"paddedParameter":      "parameter 2 (16 bytes",
			"nothing":              "takes 0 argument words, got 1",
			"ramp":                 "takes 5 argument words, got 1",
		} {
			r.wantFault(r.launch(name, 2, 256, r.alloc(4*256)), "kernel "+name, says)
			if !sumIsRight(r, 2, 256, 1000) {
				t.Errorf("wrong sum after %s", name)
			}
		}
	})
}

func TestGoStillRecoversItsOwnFaults(t *testing.T) {
	open(t, Config{})
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	var p *int
	t.Log(*p)
}

func TestOutOfBoundsWrites(t *testing.T) {
	r := open(t, Config{})
	x, y := upload[float32](r, 1, 2, 3), upload[float32](r, 1, 2, 3)
	r.ok(r.launch("copyAt", 1, 1, y, x, 2))
	r.wantFault(r.launch("copyAt", 1, 1, y, x, 3), "kernel copyAt", "past the end")
	r.wantFault(r.launch("copyAt", 1, 1, y, x, ^driver.Ptr(1)), "kernel copyAt", "before the start")
	r.wantFault(r.launch("addAt", 1, 1, y, 3), "kernel addAt", "past the end")

	// Launch does not see y behind the table.
	table := upload(r, y)
	for _, check := range []func() error{
		r.Sync,
		func() error { return r.Download(make([]byte, 4), x) },
		func() error { return r.Free(y) },
	} {
		r.ok(r.launch("writeThrough", 1, 1, table, 3))
		r.wantFault(check(), "past the end of the 12 bytes")
	}
}

func TestLaunchLimits(t *testing.T) {
	r := open(t, Config{MaxBlocks: 3})
	r.ok(r.launch("nothing", r.Info().MaxBlocks, 1024))
	r.wantFault(r.launch("nothing", 4, 256), "4 blocks")
	r.wantFault(r.launch("nothing", 0, 256), "0 blocks")
	r.wantFault(r.launch("nothing", 1, 1025), "1025 threads")
	r.wantFault(r.Launch(r.kernel("nothing"), 1, 1, make([]uint64, 513)), "513 argument words")
	r.wantFault(r.Launch(0, 1, 1, nil), "not from this device")
}

func BenchmarkLaunch(b *testing.B) {
	b.Run("never waits", func(b *testing.B) {
		r := open(b, Config{})
		k, args := r.kernel("ramp"), []uint64{uint64(r.alloc(80)), 0, 0, 0, 10}
		for b.Loop() {
			r.ok(r.Launch(k, 1, 256, args))
		}
	})
	b.Run("five shuffles and a barrier", func(b *testing.B) {
		r := open(b, Config{})
		k, args := r.kernel("sum"), []uint64{uint64(upload(r, 0.0)), uint64(upload(r, 1.0)), 1}
		for b.Loop() {
			r.ok(r.Launch(k, 1, 256, args))
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	r := open(b, Config{})
	for b.Loop() {
		_, err := r.Compiler().Compile("kernels.hip", r.source())
		r.ok(err)
	}
}

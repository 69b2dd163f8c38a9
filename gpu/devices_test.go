package gpu_test

import (
	"errors"
	"flag"
	"testing"

	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/toolchain"
)

var (
	cardIndex = flag.Int("card", 0, "the index of the GPU to test")
	exact     = flag.Bool("exact", false, "never round a card's allocations up, so that a sanitizer sees each overrun")
	emulating = flag.Bool("emulate", true, "also test on emulated devices")
)

// setup is a way to open a device for a test.
type setup struct {
	name   string
	host   *emulator.Config // nil for the real card
	config engine.Config
}

// The strained setups reach with small inputs what large ones reach: 64-bit
// offsets, grids that must loop, work past the cache, and vendor products in several pieces.
var (
	strained       = engine.Config{NarrowLimit: 6, MaxBlocks: 2, CacheBytes: 64, NoSpareBlocks: true}
	strainedVendor = engine.Config{Vendor: true, VendorTerms: 50, NoSpareBlocks: true}

	cardSetups = []setup{
		{"card/default", nil, engine.Config{}},
		{"card/strained", nil, strained},
		{"card/vendor", nil, engine.Config{Vendor: true, NoSpareBlocks: true}},
	}
	emulatedSetups = []setup{
		{"emulated/wave32", &emulator.Config{Wave: 32}, engine.Config{}},
		{"emulated/wave64-reversed", &emulator.Config{Wave: 64, Reverse: true}, engine.Config{NoSpareBlocks: true}},
		{"emulated/wave32-reversed-strained", &emulator.Config{Wave: 32, Reverse: true, MaxBlocks: 2}, strained},
		{"emulated/wave64-strained", &emulator.Config{Wave: 64, MaxBlocks: 2}, strained},
		{"emulated/vendor-stand-in", &emulator.Config{Wave: 32}, strainedVendor},
	}
)

// open returns the setup's device, or skips the test if this machine has none.
func (s setup) open(t testing.TB) *gpu.Device {
	t.Helper()
	if s.host != nil {
		dev, _ := emulate(t, *s.host, s.config)
		return dev
	}
	s.config.NoSpareBlocks = s.config.NoSpareBlocks || *exact
	dev, err := gpu.Open(gpu.WithConfig(s.config), gpu.WithIndex(*cardIndex))
	if errors.Is(err, gpu.ErrNoDevice) {
		t.Skip("this test needs a GPU, and there is none")
	}
	check(t, err)
	addToReport(t, dev.Info())
	t.Cleanup(func() { check(t, errors.Join(dev.Sync(), dev.Close())) })
	return dev
}

func newEmulator(t testing.TB, config emulator.Config) *emulator.Device {
	t.Helper()
	if !*emulating {
		t.Skip("-emulate=false")
	}
	host, err := emulator.Open(config)
	switch {
	case errors.Is(err, emulator.ErrUnsupported):
		t.Skip(err)
	case errors.Is(err, emulator.ErrNoCompiler):
		toolchain.Missing(t, err.Error())
	}
	check(t, err)
	return host
}

// emulate opens an emulated device, and checks at the end that closing it frees everything.
func emulate(t testing.TB, hostConfig emulator.Config, config engine.Config) (*gpu.Device, *emulator.Device) {
	t.Helper()
	host := newEmulator(t, hostConfig)
	dev, err := gpu.OpenOn(host, config)
	check(t, err)
	t.Cleanup(func() {
		check(t, dev.Close())
		if s := host.Stats(); s.LiveAllocs != 0 || s.Faults != 0 {
			t.Errorf("after Close: %d allocations are live, and there were %d faults", s.LiveAllocs, s.Faults)
		}
	})
	return dev, host
}

// onEachDevice runs test on the card and on emulated devices, in every setup.
func onEachDevice(t *testing.T, test func(t *testing.T, dev *gpu.Device)) {
	for _, s := range append(cardSetups, emulatedSetups...) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			test(t, s.open(t))
		})
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls that cannot fail unless the test is already lost.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

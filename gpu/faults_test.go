package gpu_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
)

func TestOpenRefusesPlantedFaults(t *testing.T) {
	for _, fault := range []struct{ check, right, wrong string }{
		{"grid coverage", "i < (n); i += gridDim.x)", "i < (n) && i < gridDim.x; i += gridDim.x)"},
		{"wave width", "#define WAVE 64", "#define WAVE 32"},
		{"float16 conversion", "(float)__builtin_bit_cast(_Float16, h.bits)", "(float)h.bits"},
		{"argument layout", "i64 rows, cols, len;", "i64 cols, rows, len;"},
	} {
		t.Run(fault.check, func(t *testing.T) {
			host := newEmulator(t, emulator.Config{Wave: 64, Rewrite: func(source string) string {
				if !strings.Contains(source, fault.right) {
					t.Errorf("the kernels no longer have %q to plant a fault in", fault.right)
				}
				return strings.Replace(source, fault.right, fault.wrong, 1)
			}})
			_, err := gpu.OpenOn(host, engine.Config{CacheDir: t.TempDir()})
			if !errors.Is(err, gpu.ErrDevice) || !strings.Contains(err.Error(), fault.check) {
				t.Errorf("got %v", err)
			}
			if live := host.Stats().LiveAllocs; live != 0 {
				t.Errorf("the refused device has %d allocations", live)
			}
		})
	}
}

// faultyVendor is a device whose sparse library has faults that real ones shipped.
type faultyVendor struct{ *emulator.Device }

func (d faultyVendor) Sparse() (driver.Sparse, error) {
	s, err := d.Device.Sparse()
	return faultySparse{s, d.Device}, err
}

type faultySparse struct {
	driver.Sparse
	device *emulator.Device
}

// MulVec reads y when beta is 0.
func (s faultySparse) MulVec(y driver.Ptr, alpha complex128, a driver.CSR, x driver.Ptr, beta complex128, alloc driver.Allocator) error {
	return s.Sparse.MulVec(y, alpha, a, x, beta+1e-30, alloc)
}

// Mul is right on small operands, and silently empty on large ones.
func (s faultySparse) Mul(a, b driver.CSR, alloc driver.Allocator) (driver.CSR, error) {
	c, err := s.Sparse.Mul(a, b, alloc)
	if a.NNZ > 8 {
		c.NNZ = 0
	}
	return c, err
}

// Transpose gives the last entry of a large operand a row past the end.
func (s faultySparse) Transpose(a driver.CSR, alloc driver.Allocator) (driver.CSR, error) {
	c, err := s.Sparse.Transpose(a, alloc)
	if err == nil && a.NNZ > 9 {
		err = s.device.Upload(c.Idx+driver.Ptr(4*(c.NNZ-1)), []byte{byte(a.Rows), 0, 0, 0})
	}
	return c, err
}

// cuSPARSE 12.6.3 transposes a matrix with rows of these lengths wrongly.
func TestTransposesAreRightWhereTheVendorsAreNot(t *testing.T) {
	b := coo.NewBuilder[float32](32, 33)
	for i, length := range []int{1, 4, 3, 0, 5, 2, 1, 4, 3, 4, 2, 2, 2, 5, 4, 5, 3, 1, 5, 4, 4, 5, 5, 4, 3, 4, 2, 3, 1, 4, 2, 5} {
		for e := range length {
			b.Add(i, (i+7*e)%33, float32(i+e))
		}
	}
	a := must(spargo.ToCSR[float32](must(b.Matrix())))
	test := func(t *testing.T, dev *gpu.Device) {
		if !sameArrays(must(dev.ToCSR(spargo.Transpose(a))), spargo.Transpose(a)) {
			t.Error("the device's transpose differs from the CPU's")
		}
	}
	t.Run(cardSetups[2].name, func(t *testing.T) { test(t, cardSetups[2].open(t)) })
	t.Run("planted", func(t *testing.T) {
		dev := must(gpu.OpenOn(faultyVendor{newEmulator(t, emulator.Config{})}, engine.Config{Vendor: true}))
		test(t, dev)
		check(t, dev.Close())
	})
}

func TestWrongVendorResultsAreRefused(t *testing.T) {
	dev := must(gpu.OpenOn(faultyVendor{newEmulator(t, emulator.Config{})}, engine.Config{Vendor: true}))
	a := must(spargo.ToCSR[float64](dense.Of([][]float64{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}})))
	x, y := must(gpu.MakeVector[float64](dev, 3)), must(gpu.MakeVector[float64](dev, 3))
	for i, err := range []error{gpu.MulVec(y, a, x), gpu.MulVec(y, a, x), errorOf(dev.Eval(spargo.Mul(a, a)))} {
		if !errors.Is(err, gpu.ErrDevice) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	agree(t, dev, "a routine that is right", spargo.Transpose(a))
	check(t, dev.Close())
}

func TestOpenGivesARealDeviceOrSaysWhyNot(t *testing.T) {
	dev, err := gpu.Open()
	if err != nil {
		if _, listErr := gpu.Devices(); !errors.Is(err, gpu.ErrNoDevice) || !errors.Is(listErr, gpu.ErrNoDevice) {
			t.Errorf("Open: %v; Devices: %v", err, listErr)
		}
		return
	}
	if info := dev.Info(); info != must(gpu.Devices())[0] || info.Vendor != "NVIDIA" && info.Vendor != "AMD" {
		t.Errorf("opened %+v", info)
	}
	check(t, dev.Close())
	if _, err := gpu.Open(gpu.WithIndex(1000)); !errors.Is(err, gpu.ErrNoDevice) {
		t.Errorf("device 1000: %v", err)
	}
}

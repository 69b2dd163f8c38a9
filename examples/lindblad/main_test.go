package main

import (
	"errors"
	"io"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/device"
)

func TestRun(t *testing.T) {
	for levels, enough := range map[int]bool{28: true, 6: false} {
		var out strings.Builder
		o := options{levels: levels, steps: 500, drive: 0.3, plot: filepath.Join(t.TempDir(), "cavity.svg")}
		err := run(t.Context(), &out, device.CPU[complex128](), &o)
		if (err == nil) != enough || strings.Contains(out.String(), "check    ok") != enough {
			t.Errorf("%d levels: error %v, output\n%s", levels, err, &out)
		}
		if _, err := os.Stat(o.plot); err != nil {
			t.Error(err)
		}
	}
}

func TestStepIsOfOrderFour(t *testing.T) {
	errorWith := func(steps int) float64 {
		o := options{levels: 28, steps: steps, drive: 0.3}
		samples, err := evolve(t.Context(), device.CPU[complex128](), &o)
		if err != nil {
			t.Fatal(err)
		}
		amplitude, _, _ := worstErrors(samples, o.drive)
		return amplitude
	}
	if order := math.Log2(errorWith(100) / errorWith(200)); !(math.Abs(order-4) < 0.1) {
		t.Errorf("the order is %.2f", order)
	}
}

func TestCheckLooksAtEachValue(t *testing.T) {
	for _, off := range []complex128{1e-5i, cmplx.NaN()} {
		wrong := []sample{exact(1, 1), exact(1, 1), exact(1, 1)}
		wrong[0].amplitude += off
		wrong[1].photons += off
		wrong[2].trace += off
		for _, s := range wrong {
			if check(io.Discard, []sample{s, exact(2, 1)}, 1) == nil {
				t.Errorf("%+v passed", s)
			}
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, o := range []options{{levels: 1, steps: 1}, {levels: 2}, {levels: 2, steps: 1, drive: math.NaN()}} {
		if o.Validate() == nil {
			t.Errorf("%+v passed", o)
		}
	}
	if err := run(t.Context(), io.Discard, device.CPU[complex128](), &options{levels: math.MaxInt}); !errors.Is(err, spargo.ErrTooLarge) {
		t.Errorf("the most levels: %v", err)
	}
}

package main

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/device"
)

func TestEachPreconditionerPassesTheCheck(t *testing.T) {
	for i, name := range preconditioners {
		var out strings.Builder
		o := options{size: 16 + 3*i, preconditioner: name, plot: filepath.Join(t.TempDir(), "residuals.svg")}
		if err := run(t.Context(), &out, device.CPU[float64](), &o); err != nil || !strings.Contains(out.String(), "check    ok") {
			t.Errorf("%s: error %v, output\n%s", name, err, &out)
		}
		if _, err := os.Stat(o.plot); err != nil {
			t.Error(err)
		}
	}
}

func TestMultigridHasRealWorkToSave(t *testing.T) {
	iterations := func(preconditioner string) int {
		g := grid{n: 24, h: 1.0 / 25}
		if err := solveOn(t.Context(), device.CPU[float64](), &g, preconditioner); err != nil {
			t.Fatal(err)
		}
		return g.iterations
	}
	if with, without := iterations("multigrid"), iterations("none"); 4*with > without {
		t.Errorf("%d iterations with multigrid, and %d without", with, without)
	}
}

func TestCheckCatchesAnotherOrder(t *testing.T) {
	for _, last := range []float64{0.125, 0.25, 0, math.NaN()} {
		if check(io.Discard, []*grid{{h: 1, err: 1}, {h: 0.5, err: 0.25}, {h: 0.25, err: last}}) == nil {
			t.Errorf("errors of 1, 0.25 and %v passed", last)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, o := range []options{{size: 15, preconditioner: "none"}, {size: 16, preconditioner: "magic"}} {
		if o.Validate() == nil {
			t.Errorf("%+v passed", o)
		}
	}
	if err := run(t.Context(), io.Discard, device.CPU[float64](), &options{size: math.MaxInt}); !errors.Is(err, spargo.ErrTooLarge) {
		t.Errorf("the largest size: %v", err)
	}
}

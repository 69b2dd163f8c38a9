package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/device"
)

func TestKnownEnergies(t *testing.T) {
	for c, want := range map[chain]string{
		{2, false}: "-0.7500000000",
		{2, true}:  "-1.5000000000", // two bonds join the pair
		{3, false}: "-1.0000000000",
		{3, true}:  "-0.7500000000",
		{4, true}:  "-2.0000000000",
		{5, true}:  "-1.8680339887", // −3/4 − √5/2
		{16, true}: "-7.1422963606", // from SciPy
	} {
		var out strings.Builder
		if err := run(t.Context(), &out, device.CPU[float64](), &c); err != nil || !strings.Contains(out.String(), "energy   "+want+"\n") {
			t.Errorf("%+v: want %s, got error %v and output\n%s", c, want, err, &out)
		}
	}
}

func TestShortChainsAgreeWithBethe(t *testing.T) {
	for spins := 2; spins <= 13; spins++ {
		for _, c := range []chain{{spins, false}, {spins, true}} {
			if err := run(t.Context(), io.Discard, device.CPU[float64](), &c); err != nil {
				t.Errorf("%+v: %v", c, err)
			}
		}
	}
}

func TestCheckCatchesAWrongLastDecimal(t *testing.T) {
	if check(io.Discard, &chain{16, true}, -7.1422963607) == nil {
		t.Error("it passed")
	}
}

func TestBadSizesAreRefused(t *testing.T) {
	for _, spins := range []int{-1, 0, 1, 63} {
		if (&chain{spins: spins}).Validate() == nil {
			t.Errorf("%d spins passed", spins)
		}
	}
	if err := run(t.Context(), io.Discard, device.CPU[float64](), &chain{spins: 62}); !errors.Is(err, spargo.ErrTooLarge) {
		t.Errorf("62 spins: %v", err)
	}
}

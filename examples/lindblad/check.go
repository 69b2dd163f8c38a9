package main

import (
	"fmt"
	"io"
	"math/cmplx"
)

// exact is the closed form. The amplitude obeys dα/dt = −z·α − iF·sin(Ωt), with
// z = κ/2 + iΔ, and the bath adds its own photons to |α|².
func exact(t, drive float64) sample {
	const z = decay/2 + detuning*1i
	time := complex(t, 0)
	response := z*cmplx.Sin(frequency*time) - frequency*(cmplx.Cos(frequency*time)-cmplx.Exp(-z*time))
	alpha := complex(0, -drive) * response / (z*z + frequency*frequency)
	return sample{t, alpha, alpha*cmplx.Conj(alpha) + thermal*(1-cmplx.Exp(-decay*time)), 1}
}

// worstErrors returns the largest errors at any time.
func worstErrors(samples []sample, drive float64) (amplitude, photons, trace float64) {
	for _, got := range samples {
		want := exact(got.t, drive)
		amplitude = max(amplitude, cmplx.Abs(got.amplitude-want.amplitude))
		photons = max(photons, cmplx.Abs(got.photons-want.photons))
		trace = max(trace, cmplx.Abs(got.trace-want.trace))
	}
	return amplitude, photons, trace
}

func check(out io.Writer, samples []sample, drive float64) error {
	amplitude, photons, trace := worstErrors(samples, drive)
	worst := fmt.Sprintf("%.0e in the amplitude, %.0e in the photons and %.0e in the trace", amplitude, photons, trace)
	if !(amplitude <= 1e-6 && photons <= 1e-6 && trace <= 1e-8) {
		return fmt.Errorf("the errors reach %s, which is too much; try more -levels or -steps", worst)
	}
	fmt.Fprintln(out, "check    ok: the errors stay within", worst)
	return nil
}

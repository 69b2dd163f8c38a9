// Lindblad follows the density matrix ρ of a driven cavity that leaks into a warm bath:
//
//	dρ/dt = −i[H(t), ρ] + κ(n̄+1)·D[a]ρ + κn̄·D[a†]ρ
//	H(t)  = Δ·a†a + F·sin(Ωt)·(a + a†)
//	D[c]ρ = cρc† − (c†cρ + ρc†c)/2
//
// It uses the GPU if there is one, and checks the amplitude, the photon number and
// the trace against their closed forms.
//
// Usage:
//
//	go run ./examples/lindblad [-levels 60] [-steps 1000] [-drive 1] [-plot file.png] [-cpu]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/examples/internal/demo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/progress"
	"github.com/spargo-la/spargo/solve"
)

const (
	detuning  = 1.0 // Δ
	frequency = 1.3 // Ω
	decay     = 0.2 // κ
	thermal   = 0.5 // n̄, the photons that the bath alone would leave
	duration  = 40.0
)

type options struct {
	levels, steps int
	drive         float64 // F
	plot          string
}

func main() {
	var o options
	flag.IntVar(&o.levels, "levels", 60, "the photon numbers that are kept")
	flag.IntVar(&o.steps, "steps", 1000, "the steps in time")
	flag.Float64Var(&o.drive, "drive", 1, "the strength of the drive; a stronger one needs more levels and steps")
	demo.PlotFlag(&o.plot)
	demo.Main(&o, run[[]complex128], run[*gpu.Vector[complex128]])
}

func (o *options) Validate() error {
	switch {
	case o.levels < 2:
		return fmt.Errorf("-levels is %d, and must be at least 2", o.levels)
	case o.steps < 1:
		return fmt.Errorf("-steps is %d, and must be at least 1", o.steps)
	case !(math.Abs(o.drive) <= 100):
		return fmt.Errorf("-drive is %v, and must be from -100 to 100", o.drive)
	}
	return nil
}

// run serves both devices: V is []complex128 or *gpu.Vector[complex128].
func run[V any](ctx context.Context, out io.Writer, dev device.Device[complex128, V], o *options) error {
	if err := demo.Holds(dev, 48, math.Pow(float64(o.levels), 2)); err != nil { // ExpMV's basis, and some to spare
		return err
	}
	start := time.Now()
	samples, err := evolve(ctx, dev, o)
	if err != nil {
		return err
	}
	last := samples[len(samples)-1]
	fmt.Fprintf(out, "cavity   %d levels, %d steps, %.3f s\n", o.levels, o.steps, time.Since(start).Seconds())
	fmt.Fprintf(out, "t = %-4g amplitude %.6f, photons %.6f\n", duration, last.amplitude, real(last.photons))
	return errors.Join(check(out, samples, o.drive), draw(out, samples, o)) // the plot shows where a failure begins
}

// evolve starts from the vacuum, and measures after each step.
func evolve[V any](ctx context.Context, dev device.Device[complex128, V], o *options) ([]sample, error) {
	bar := progress.Start(os.Stderr, "evolving", o.steps)
	defer bar.Close()

	a, err := annihilator(o.levels)
	if err != nil {
		return nil, err
	}
	generator := liouvillian(a)
	op, err := dev.Prepare(generator(0))
	if err != nil {
		return nil, err
	}
	values := make([]complex128, o.levels*o.levels)
	values[0] = 1 // the vacuum
	rho, err := dev.NewVector(values)
	if err != nil {
		return nil, err
	}

	samples := []sample{{trace: 1}}
	dt := duration / float64(o.steps)
	settings := &solve.ExpSettings{Tolerance: 1e-8 / float64(o.steps)} // the steps' errors add up
	for step := range o.steps {
		t := float64(step) * dt
		for _, f := range magnusDrives(o.drive, t, dt) {
			if err := op.Update(generator(f)); err != nil { // only a scalar is new, so nothing is planned again
				return nil, err
			}
			if _, err := solve.ExpMV(ctx, op, rho, complex(dt/2, 0), rho, settings); err != nil {
				return nil, err
			}
		}
		if err := dev.Read(values, rho); err != nil {
			return nil, err
		}
		s, err := measure(t+dt, a, values)
		if err != nil {
			return nil, err
		}
		samples = append(samples, s)
		bar.Set(step + 1)
	}
	return samples, nil
}

// magnusDrives returns two constant drives which, each for half of dt, do what the
// varying one does from t to t + dt. This is the commutator-free Magnus step of
// order four, which mixes the values at the two Gauss points.
func magnusDrives(strength, t, dt float64) [2]float64 {
	offset := math.Sqrt(3) / 6
	early := strength * math.Sin(frequency*(t+(0.5-offset)*dt))
	late := strength * math.Sin(frequency*(t+(0.5+offset)*dt))
	mean, tilt := (early+late)/2, 2*offset*(late-early)
	return [2]float64{mean - tilt, mean + tilt}
}

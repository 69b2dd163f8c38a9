// Package demo is the plumbing that the examples share: the choice of a device,
// signals and exit codes, progress bars and plots.
package demo

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/progress"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Options are what an example's flags set.
type Options interface{ Validate() error }

// Run is an example for vectors of type V, which hold values of type T.
type Run[T promote.Number, V any, O Options] func(ctx context.Context, out io.Writer, dev device.Device[T, V], options O) error

// Main parses the flags, runs an example on the GPU if there is one and otherwise on
// the CPU, and exits if it fails. Ctrl-C cancels the example's context.
func Main[T promote.Number, O Options](options O, onCPU Run[T, []T, O], onGPU Run[T, *gpu.Vector[T], O]) {
	forceCPU := flag.Bool("cpu", false, "use the CPU even if there is a GPU")
	if flag.Parse(); flag.NArg() > 0 {
		exit(exitUsage, fmt.Errorf("%q is not a flag; -help lists them", flag.Arg(0)))
	}
	if err := options.Validate(); err != nil {
		exit(exitUsage, err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills

	dev, err := open(os.Stdout, *forceCPU, gpu.Open)
	if dev != nil {
		err = onGPU(ctx, os.Stdout, device.GPU[T](dev), options)
		err = errors.Join(err, dev.Close()) // frees its vectors and operators too
	} else if err == nil {
		err = onCPU(ctx, os.Stdout, device.CPU[T](), options)
	}
	switch {
	case errors.Is(err, context.Canceled):
		exit(exitInterrupted, errors.New("interrupted"))
	case err != nil:
		exit(exitFailed, err)
	}
}

// open returns the GPU, or nil for the CPU, and says which.
func open(out io.Writer, forceCPU bool, openGPU func(...gpu.Option) (*gpu.Device, error)) (*gpu.Device, error) {
	reason := "-cpu"
	if !forceCPU {
		dev, err := openGPU()
		if err == nil {
			fmt.Fprintf(out, "device   %s, %s\n", dev.Info().Name, dev.Info().Driver)
			return dev, nil
		}
		if !errors.Is(err, gpu.ErrNoDevice) {
			return nil, fmt.Errorf("%w\nThe flag -cpu runs without the GPU", err)
		}
		reason = "no GPU found"
	}
	fmt.Fprintf(out, "device   CPU, %d threads (%s)\n", runtime.GOMAXPROCS(0), reason)
	return nil, nil
}

func exit(code int, err error) {
	fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
	os.Exit(code)
}

// Follow starts a progress bar. Give report to a method's settings, and call done
// before printing anything.
func Follow(label string) (report func(solve.Progress), done func()) {
	const steps = 1000
	bar := progress.Start(os.Stderr, label, steps)
	return func(p solve.Progress) {
		bar.Set(int(p.Fraction * steps))
		bar.Note(fmt.Sprintf("iteration %d, residual %.1e, target %.1e", p.Iteration, p.Residual, p.Target))
	}, bar.Close
}

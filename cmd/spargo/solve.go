package main

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/progress"
)

// request is how a system is to be solved.
type request struct {
	method, preconditioner string // empty for automatic
	tolerance              float64
	maxIterations, restart int // zero for automatic
	gpu                    int // or onCPU
}

const onCPU = -1

// unsolvedError means that the input was sound, but no method reached the tolerance.
type unsolvedError struct{ error }

func (a *app) solveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "solve FILE [RHS]",
		Short: "Solve A·x = b by an iterative method",
		Long: `Solve A·x = b in double precision, for each column b of RHS or else for a vector
of ones. If A is not square, find the least-squares solution.

The method and the preconditioner follow from the matrix, and if one fails the
next is tried. A solution is written only if its true residual is small enough.`,
		Example: `  spargo solve a.mtx b.mtx -o x.mtx
  spargo solve a.npz --method cg --preconditioner multigrid --device gpu`,
		Args: operands(1, 2),
	}
	var r request
	flags := command.Flags()
	output := flags.StringP("output", "o", "", "write the solution to this `FILE`; - is standard output")
	format := newChoice(command, "format", "", matrixFormats, "%s, whatever the output's name")
	guess := flags.String("guess", "", "start from the x in this `FILE` (default zeros)")
	method := newChoice(command, "method", "m", orAuto(methodNames), "%s")
	preconditioner := newChoice(command, "preconditioner", "p", orAuto(preconditionerNames), "%s")
	place := flags.String("device", "cpu", "the `NAME` cpu, gpu, or gpu:N for GPU N of 'spargo devices'")
	flags.Float64VarP(&r.tolerance, "tolerance", "t", 1e-8, "stop once ‖b − A·x‖ ≤ `T`·‖b‖")
	flags.IntVar(&r.maxIterations, "max-iterations", 0, "give up after `N` iterations in all for one b")
	flags.IntVar(&r.restart, "restart", 0, "restart gmres every `N` iterations")

	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		r.method, r.preconditioner = method.value(), preconditioner.value()
		if r.gpu, err = parseDevice(*place); err != nil {
			return err
		}
		inputs := [3]string{2: *guess} // A, b and x
		copy(inputs[:], args)
		if err := r.check(inputs[:], flags.Changed); err != nil {
			return err
		}
		if *output != "" {
			if err := settleFormat(format, *output, "mtx"); err != nil {
				return err
			}
			if err := a.checkOutput(*output, inputs[:]...); err != nil {
				return err
			}
		}
		var given [3]spargo.Matrix
		for k, path := range inputs {
			if path != "" || k < len(args) {
				if given[k], err = a.read(path); err != nil {
					return err
				}
			}
		}
		s, err := a.solve(r, given[0], given[1], given[2])
		if err != nil {
			return err
		}
		if s.Converged && *output != "" {
			if err := a.write(*output, func(w io.Writer) error { return format.value()(encoding{}, w, s.x) }); err != nil {
				return err
			}
		}
		if err := a.report(a.reportTo(*output), s); err != nil || s.Converged {
			return err
		}
		return unsolvedError{errors.New(s.Error)}
	}
	return command
}

func orAuto(names []string) map[string]string {
	words := map[string]string{"auto": ""}
	for _, name := range names {
		words[name] = name
	}
	return words
}

func parseDevice(name string) (gpu int, err error) {
	switch name = strings.ToLower(name); name {
	case "cpu":
		return onCPU, nil
	case "gpu":
		return 0, nil
	}
	digits, ok := strings.CutPrefix(name, "gpu:")
	if gpu, err = strconv.Atoi(digits); !ok || err != nil || gpu < 0 {
		return 0, usagef("--device is %q, but must be cpu, gpu or gpu:N", name)
	}
	return gpu, nil
}

func (r request) check(inputs []string, given func(flag string) bool) error {
	switch first := slices.Index(inputs, stream); {
	case first >= 0 && slices.Contains(inputs[first+1:], stream):
		return usagef("only one file can be standard input")
	case !(r.tolerance > 0 && r.tolerance < 1):
		return usagef("--tolerance is %v, but must lie between 0 and 1", r.tolerance)
	case given("max-iterations") && r.maxIterations < 1, given("restart") && r.restart < 1:
		return usagef("--max-iterations and --restart must be at least 1")
	case r.method == lsmr && cmp.Or(r.preconditioner, none) != none:
		return usagef("lsmr takes no preconditioner")
	}
	return nil
}

// solve takes a nil b for ones, and a nil guess for zeros.
func (a *app) solve(r request, matrix, b, guess spargo.Matrix) (*solution, error) {
	isComplex := slices.ContainsFunc([]spargo.Matrix{matrix, b, guess}, func(m spargo.Matrix) bool { return m != nil && m.Type().IsComplex() })
	var s *solution
	err := a.step("solving", barSteps, func(bar *progress.Bar) (err error) {
		if isComplex {
			s, err = solveIn[complex128](a.ctx, bar, r, matrix, b, guess)
		} else {
			s, err = solveIn[float64](a.ctx, bar, r, matrix, b, guess)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Spargo describes, converts, draws and solves sparse matrices in Matrix Market
// and SciPy's npz files, and checks the GPUs.
//
// Usage:
//
//	spargo devices
//	spargo info FILE
//	spargo convert FILE OUTPUT
//	spargo spy FILE [-o PICTURE]
//	spargo solve FILE [RHS] [-o SOLUTION]
//
// Each command has --help, and docs/command.md describes them all.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/spargo-la/spargo"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitUnsolved    = 3
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// app is what the commands share.
type app struct {
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
	json           bool
}

// usageError is a mistake on the command line that the flag parser cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run returns the exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{ctx: ctx, stdin: stdin, stdout: stdout, stderr: stderr}
	var parsed bool
	var threads uint16
	var mebibytes uint32
	root := &cobra.Command{
		Use: "spargo",
		Long: `Spargo describes, converts, draws and solves sparse matrices.

A FILE is Matrix Market, plain or gzipped, or SciPy's npz; - is standard input.

Exit codes: 0 done, 1 failed, 2 bad usage, 3 not converged, 130 interrupted.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(*cobra.Command, []string) {
			parsed = true
			spargo.SetThreads(int(threads))
			spargo.SetMemoryLimit(int(mebibytes) << 20)
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "report as JSON")
	root.PersistentFlags().Uint16Var(&threads, "threads", 0, "use at most `N` cores (default all)")
	root.PersistentFlags().Uint32Var(&mebibytes, "memory-limit", 0, "refuse a matrix of over `N` MiB on the host (default the machine's memory)")
	root.AddCommand(a.devicesCommand(), a.infoCommand(), a.convertCommand(), a.spyCommand(), a.solveCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "spargo: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "spargo:", strings.TrimSpace(message(err)))
	if _, misused := errors.AsType[usageError](err); misused || !parsed {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
	if _, ok := errors.AsType[unsolvedError](err); ok {
		return exitUnsolved
	}
	return exitFailed
}

// message returns err's text without the library's name, which is also the command's.
func message(err error) string { return strings.ReplaceAll(err.Error(), "spargo: ", "") }

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

package demo

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/gpu"
)

// job names what the example in a child process does.
type job string

func (j *job) Validate() error {
	if *j == "invalid" {
		return errors.New("a bad flag")
	}
	return nil
}

func perform[V any](ctx context.Context, _ io.Writer, _ device.Device[float64, V], j *job) error {
	switch *j {
	case "fail":
		return errors.New("a failed check")
	case "wait":
		<-ctx.Done()
	}
	return ctx.Err()
}

const asExample = "SPARGO_TEST_AS_EXAMPLE"

func TestMain(m *testing.M) {
	if os.Getenv(asExample) == "" {
		m.Run()
		return
	}
	var j job
	flag.StringVar((*string)(&j), "job", "", "")
	Main(&j, perform[[]float64], perform[*gpu.Vector[float64]])
}

func TestExitCodes(t *testing.T) {
	for arg, want := range map[string]int{
		"-job=pass": 0, "-job=fail": exitFailed, "-job=wait": exitInterrupted,
		"-job=invalid": exitUsage, "-unknown": exitUsage, "stray": exitUsage,
	} {
		t.Run(arg, func(t *testing.T) {
			if want == exitInterrupted && runtime.GOOS == "windows" {
				t.Skip("Windows cannot send an interrupt")
			}
			var stderr strings.Builder
			child := exec.CommandContext(t.Context(), os.Args[0], "-cpu", arg)
			child.Env, child.Stderr = append(child.Environ(), asExample+"=1"), &stderr
			stdout, err := child.StdoutPipe()
			if err = errors.Join(err, child.Start()); err != nil {
				t.Fatal(err)
			}
			_, _ = bufio.NewReader(stdout).ReadString('\n') // signals are caught before the device is named
			if want == exitInterrupted {
				err = child.Process.Signal(os.Interrupt)
			}
			err = errors.Join(err, child.Wait())
			if child.ProcessState.ExitCode() != want || (stderr.Len() == 0) != (want == 0) {
				t.Errorf("want exit code %d, got %v and the message %q", want, err, &stderr)
			}
		})
	}
}

func TestOnlyAnAbsentGPUMeansTheCPU(t *testing.T) {
	for _, cause := range []error{gpu.ErrNoDevice, gpu.ErrLibrary, gpu.ErrDevice} {
		for _, forceCPU := range []bool{false, true} {
			var out strings.Builder
			_, err := open(&out, forceCPU, func(...gpu.Option) (*gpu.Device, error) { return nil, fmt.Errorf("opening: %w", cause) })
			onCPU := forceCPU || errors.Is(cause, gpu.ErrNoDevice)
			if strings.Contains(out.String(), "CPU") != onCPU || errors.Is(err, cause) == onCPU {
				t.Errorf("%v, with -cpu=%v: error %v, output %q", cause, forceCPU, err, &out)
			}
		}
	}
}

func TestPlotGoesToTheTemporaryFolder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	var out strings.Builder
	if err := SavePlot(&out, NewPlot("title", "x", "y"), ""); err != nil {
		t.Fatal(err)
	}
	path := strings.TrimSpace(strings.TrimPrefix(out.String(), "plot"))
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := png.Decode(file); err != nil || filepath.Dir(path) != dir {
		t.Errorf("%s: %v", path, err)
	}
}

func TestUnknownPlotFormatLeavesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(path, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := SavePlot(io.Discard, NewPlot("title", "x", "y"), path)
	if data, _ := os.ReadFile(path); err == nil || string(data) != "kept" {
		t.Errorf("error %v, and the file holds %q", err, data)
	}
}

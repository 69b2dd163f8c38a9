package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/fault"
)

func Example() {
	file := market("coordinate real symmetric", "3 3 4|1 1 2|2 1 -1|2 2 2|3 3 1")
	run(context.Background(), []string{"info", "-"}, strings.NewReader(file), os.Stdout, os.Stderr)
	// Output:
	// shape           3 × 3
	// type            float64
	// stored as       coo
	// entries         5
	// in a row        1 to 2
	// diagonal        3 of 3 nonzero
	// symmetry        symmetric
	// bandwidth       1 below, 1 above
	// Frobenius norm  3.31662
}

// market returns a Matrix Market file of the given kind, with its lines split at "|".
func market(kind, lines string) string {
	return "%%MatrixMarket matrix " + kind + "\n" + strings.ReplaceAll(lines, "|", "\n") + "\n"
}

var sample = market("coordinate real general", "% a comment|2 2 3|1 1 2|2 1 0.1|2 2 4")

// inFolder moves the test to a new folder with the given files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		fault.Check(os.WriteFile(name, []byte(content), 0o644))
	}
}

// folder returns the files in the test's folder, hidden ones too.
func folder() map[string]string {
	files := map[string]string{}
	for _, entry := range fault.Must(os.ReadDir(".")) {
		content, _ := os.ReadFile(entry.Name()) // a folder has none
		files[entry.Name()] = string(content)
	}
	return files
}

type outcome struct {
	code           int
	stdout, stderr string
}

func execute(ctx context.Context, stdin io.Reader, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := run(ctx, append([]string{}, args...), stdin, &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// succeed runs a command line, with stdin as its input, and returns its output.
func succeed(t *testing.T, stdin, line string) string {
	t.Helper()
	got := execute(t.Context(), strings.NewReader(stdin), strings.Fields(line)...)
	if got.code != 0 {
		t.Fatalf("spargo %s: %+v", line, got)
	}
	return got.stdout
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return v
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"": "Available Commands", "-h": "Exit codes", "help convert": "--symmetry", "solve a.mtx --help": "--tolerance",
		"--version": "spargo version", "completion bash": "__start_spargo", "__complete convert --kind c": "csr",
	} {
		if got := succeed(t, "", line); !strings.Contains(got, want) {
			t.Errorf("spargo %s printed %q, without %q", line, got, want)
		}
	}
}

func TestFailuresSayWhyAndChangeNothing(t *testing.T) {
	inFolder(t, map[string]string{"a.mtx": sample, "old.mtx": "old", "old.png": "old", "empty": "", "cut.mtx": sample[:len(sample)-6],
		"cut.npz": "PK\x03\x04", "c.mtx": market("array complex general", "1 1|0 1"),
		"b3.mtx": market("array real general", "3 1|1|2|3"), "nan.mtx": market("array real general", "2 1|1|nan"),
		"swap.mtx": market("coordinate pattern symmetric", "2 2 1|2 1"),
		"vast.mtx": market("coordinate real general", "2000000000 2000000000 1|1 1 1")})
	fault.Check(os.Mkdir("d.mtx", 0o755))
	fault.Check(os.Link("a.mtx", "link.mtx"))
	before := folder()
	for _, c := range []struct {
		line string
		code int
		why  string
	}{
		{"inof a.mtx", exitUsage, "Did you mean"},
		{"info", exitUsage, "too few"},
		{"info a.mtx a.mtx", exitUsage, "too many"},
		{"info a.mtx --fast", exitUsage, "--fast"},
		{"info a.mtx --threads -1", exitUsage, "--threads"},
		{"info absent.mtx --json", exitFailed, "absent.mtx"},
		{"info d.mtx", exitFailed, "d.mtx"},
		{"info empty", exitFailed, "empty: line 1"},
		{"info -", exitFailed, "standard input"},
		{"info cut.npz", exitFailed, "cut.npz: bad npz data"},
		{"convert cut.mtx old.mtx", exitFailed, "ends after 2 of its 3"},
		{"convert a.mtx old.mtx --symmetry symmetric", exitFailed, "not symmetric"},
		{"convert a.mtx new.mtx.gz --field integer", exitFailed, "0.1"},
		{"convert c.mtx old.mtx --type float64", exitFailed, "imaginary"},
		{"convert vast.mtx old.mtx --kind dense", exitFailed, "too large"},
		{"convert a.mtx a.csv", exitUsage, "mtx, mtx.gz or npz"},
		{"convert a.mtx a.npz --kind ell", exitUsage, "coo, csc, csr or dense"},
		{"convert a.mtx a.npz --field pattern", exitUsage, "not npz"},
		{"convert a.mtx old.mtx --uncompressed", exitUsage, "for npz"},
		{"convert a.mtx ./a.mtx", exitUsage, "is an input"},
		{"convert a.mtx link.mtx", exitUsage, "is an input"},
		{"convert a.mtx d.mtx", exitFailed, "regular file"},
		{"convert cut.mtx absent/a.npz", exitFailed, "absent/a.npz"},
		{"spy a.mtx -o a.mtx --format txt", exitUsage, "is an input"},
		{"spy a.mtx -o a.jpg", exitUsage, "png, svg or txt"},
		{"spy a.mtx -o old.png --width 9000", exitUsage, "8192"},
		{"spy cut.mtx -o old.png", exitFailed, "cut.mtx"},
		{"solve a.mtx b3.mtx -o b3.mtx", exitUsage, "is an input"},
		{"solve a.mtx --guess b3.mtx -o b3.mtx", exitUsage, "is an input"},
		{"solve - -", exitUsage, "only one"},
		{"solve a.mtx -m lu", exitUsage, "auto, bicgstab, cg"},
		{"solve a.mtx -m lsmr -p jacobi", exitUsage, "no preconditioner"},
		{"solve a.mtx -t nan", exitUsage, "--tolerance"},
		{"solve a.mtx --max-iterations 0", exitUsage, "at least 1"},
		{"solve a.mtx --device tpu", exitUsage, "gpu:N"},
		{"solve a.mtx --device gpu:99", exitFailed, "no GPU"},
		{"solve a.mtx b3.mtx -o old.mtx", exitFailed, "3×1, but the matrix has 2 rows"},
		{"solve a.mtx --guess a.mtx", exitFailed, "the guess has 2 columns"},
		{"solve a.mtx nan.mtx", exitFailed, "right-hand side has NaN"},
		{"solve nan.mtx", exitFailed, "matrix has NaN"},
		{"solve b3.mtx -m cg", exitFailed, "only lsmr"},
		{"solve swap.mtx -p jacobi", exitFailed, "row 0"},
		{"solve vast.mtx vast.mtx", exitFailed, "too large"},
	} {
		got := execute(t.Context(), strings.NewReader(""), strings.Fields(c.line)...)
		if got.code != c.code || got.stdout != "" || !strings.Contains(got.stderr, c.why) || strings.Count(got.stderr, "spargo: ") != 1 {
			t.Errorf("spargo %s: got %+v, want code %d and %q", c.line, got, c.code, c.why)
		}
		if after := folder(); !maps.Equal(before, after) {
			t.Fatalf("spargo %s left %q", c.line, after)
		}
	}

	stdin := fault.Must(os.Open("a.mtx"))
	defer stdin.Close()
	if got := execute(t.Context(), stdin, "convert", "-", "a.mtx"); got.code != exitUsage {
		t.Errorf("replacing the file behind standard input gave %+v", got)
	}
	stdout := fault.Must(os.OpenFile("old.mtx", os.O_WRONLY|os.O_APPEND, 0))
	defer stdout.Close()
	if code := run(t.Context(), []string{"convert", "a.mtx", "old.mtx"}, nil, stdout, io.Discard); code != exitUsage {
		t.Errorf("replacing the file behind standard output gave code %d", code)
	}
}

// stuck is input that interrupts its reader and never arrives.
type stuck struct {
	interrupt func()
	released  <-chan struct{}
}

func (s stuck) Read([]byte) (int, error) {
	s.interrupt()
	<-s.released
	return 0, io.EOF
}

func TestAnInterruptLeavesTheOldFile(t *testing.T) {
	before := map[string]string{"old.mtx": "old"}
	inFolder(t, before)
	ctx, interrupt := context.WithCancel(t.Context())
	if got := execute(ctx, stuck{interrupt, t.Context().Done()}, "convert", "-", "old.mtx"); got.code != exitInterrupted {
		t.Errorf("an interrupt while reading gave %+v", got)
	}

	ctx, interrupt = context.WithCancel(t.Context())
	err := (&app{ctx: ctx, stderr: io.Discard}).write("old.mtx", func(w io.Writer) error {
		return second(io.Copy(w, io.MultiReader(strings.NewReader("half"), stuck{interrupt, t.Context().Done()})))
	})
	if after := folder(); err == nil || !maps.Equal(before, after) {
		t.Errorf("an interrupt while writing gave %v, and left %q", err, after)
	}
}

func TestMemoryLimit(t *testing.T) {
	const claim = "%%MatrixMarket matrix coordinate real general\n9 9 100000\n" // 1.6 MB
	for limit, want := range map[string]string{"1": "too large", "2": "ends after 0"} {
		got := execute(t.Context(), strings.NewReader(claim), "info", "-", "--memory-limit", limit)
		if got.code != exitFailed || !strings.Contains(got.stderr, want) {
			t.Errorf("%s MiB: got %+v, want %q", limit, got, want)
		}
	}
	spargo.SetMemoryLimit(0)
}

func TestDevices(t *testing.T) {
	got := execute(t.Context(), nil, "devices", "--json", "--threads", "1")
	if d := decode[devices](t, got.stdout); d.CPU.Threads != 1 || len(d.GPUs) == 0 && (len(d.Missing) == 0 || got.code != 0) {
		t.Errorf("got %+v", got)
	}

	cards := []gpu.Info{{Vendor: "NVIDIA", Name: "first", Memory: 1 << 30}, {Vendor: "AMD", Name: "second"}}
	text := survey(cards, nil, func(index int) error { return []error{nil, gpu.ErrLibrary}[index] }).String()
	for _, want := range []string{"GPU 0           first", "1.0 GiB", "passed", "cannot be used: GPU library missing", "never run on hardware"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

func TestSpy(t *testing.T) {
	inFolder(t, map[string]string{"a.mtx": sample})
	const want = "┌────┐\n│██· │\n│████│\n└────┘\n2 × 2 with 3 entries\n"
	if got := succeed(t, "", "spy a.mtx"); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := decode[drawn](t, succeed(t, sample, "--json spy -")); got.Picture != want {
		t.Errorf("got %+v", got)
	}
	for name, start := range map[string]string{"a.PNG": "\x89PNG", "a.svg": "<svg", "a.txt": "┌─┐"} {
		if got := succeed(t, "", "spy --height 2 -o "+name+" a.mtx --width 2"); got != "" || !strings.HasPrefix(folder()[name], start) {
			t.Errorf("printed %q, and wrote %.20q to %s", got, folder()[name], name)
		}
	}
}

// publicMatrices returns the rows of expected.tsv, with whole paths.
func publicMatrices(t *testing.T) (rows [][]string) {
	dir := os.Getenv("SPARGO_MATRICES")
	if dir == "" {
		t.Skip("SPARGO_MATRICES does not name a folder of public matrices")
	}
	for line := range strings.Lines(string(fault.Must(os.ReadFile(filepath.Join(dir, "expected.tsv"))))) {
		row := strings.Fields(line)
		row[0] = fault.Must(filepath.Abs(filepath.Join(dir, row[0])))
		rows = append(rows, row)
	}
	return rows[1:]
}

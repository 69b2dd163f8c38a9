package kernels_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/promote"
)

func Example() {
	m := kernels.Module{File: kernels.Kron, T: promote.Complex128}
	fmt.Println(m.Name(), strings.HasPrefix(m.Source(64), "#define WAVE 64"))
	// Output: kronComplex128.cu true
}

// repeater compiles a source to many copies of itself.
type repeater struct {
	id    string
	calls int
}

func (r *repeater) ID() string { return r.id }

func (r *repeater) Compile(_, source string) ([]byte, error) {
	r.calls++
	return []byte(strings.Repeat(r.id+source, 10000)), nil
}

// compiles asks for an image, checks it, and reports whether it was compiled.
func compiles(t *testing.T, dir, id, source string) bool {
	t.Helper()
	r := &repeater{id: id}
	if image, err := kernels.OpenCache(dir).Image(r, "name", source); err != nil || string(image) != strings.Repeat(id+source, 10000) {
		t.Errorf("wrong image of %d bytes; error %v", len(image), err)
	}
	return r.calls > 0
}

func TestCacheTellsCompilersAndSourcesApart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	if !compiles(t, dir, "a", "x") || compiles(t, dir, "a", "x") || !compiles(t, dir, "b", "x") || !compiles(t, dir, "a", "y") {
		t.Error("only the second request should come from the cache")
	}
}

func TestCacheSurvivesDamage(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":   func([]byte) []byte { return nil },
		"cut":     func(b []byte) []byte { return b[:len(b)/2] },
		"changed": func(b []byte) []byte { b[100]++; return b },
	} {
		dir := t.TempDir()
		compiles(t, dir, "a", "x")
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		file, err := os.ReadFile(files[0])
		if err != nil || os.WriteFile(files[0], damage(file), 0o600) != nil {
			t.Fatal("cannot damage the file")
		}
		if !compiles(t, dir, "a", "x") || compiles(t, dir, "a", "x") {
			t.Errorf("%s: the file was not replaced", name)
		}
	}
}

func TestCacheIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := filepath.Join(t.TempDir(), "new")
	compiles(t, dir, "a", "x")
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is %v; error %v", info.Mode(), err)
	}
	if os.Chmod(dir, 0o777) != nil || !compiles(t, dir, "a", "x") {
		t.Error("an image was taken from a folder that anyone can write to")
	}
	if !compiles(t, filepath.Join(os.DevNull, "impossible"), "a", "x") {
		t.Error("an image came from nowhere")
	}
}

func TestCacheIsSharedByProcesses(t *testing.T) {
	const variable = "SPARGO_TEST_CACHE"
	if dir := os.Getenv(variable); dir != "" {
		for i := range 200 {
			compiles(t, dir, "a", fmt.Sprint(i))
		}
		return
	}
	dir := t.TempDir()
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+dir)
			if out, err := child.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	wg.Wait()
	if files, _ := os.ReadDir(dir); len(files) != 200 {
		t.Errorf("%d files are left for 200 images", len(files))
	}
}

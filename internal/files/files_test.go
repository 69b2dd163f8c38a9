package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo/internal/fault"
)

func writing(text string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		fault.Must(io.WriteString(w, text))
		return then
	}
}

func contents(path string) string { return string(fault.Must(os.ReadFile(path))) }

func TestReplaceIsAllOrNothing(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, strings.Repeat("long", 63))
	fault.Check(Replace(path, writing("old", nil)))
	err := Replace(path, func(w io.Writer) error {
		defer func() {
			if got := contents(path); got != "old" {
				t.Errorf("during a write the file holds %q", got)
			}
		}()
		return writing("half", io.ErrShortWrite)(w)
	})
	if !errors.Is(err, io.ErrShortWrite) || !strings.HasPrefix(err.Error(), path) || contents(path) != "old" {
		t.Errorf("got %v, and the file holds %q", err, contents(path))
	}
	if fault.Check(Replace(path, writing("", nil))); contents(path) != "" {
		t.Errorf("the file holds %q", contents(path))
	}
	if err := Replace(folder, writing("", nil)); err == nil {
		t.Error("a folder was replaced")
	}
	if left := fault.Must(os.ReadDir(folder)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestReplaceKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits, and its links need a privilege")
	}
	t.Chdir(t.TempDir())
	mode := func(path string) fs.FileMode { return fault.Must(os.Stat(path)).Mode() }
	fault.Check(os.WriteFile("target", nil, 0o666))
	if fault.Check(Replace("new", writing("", nil))); mode("new") != mode("target") {
		t.Errorf("a new file has mode %v, but the umask gives %v", mode("new"), mode("target"))
	}
	fault.Check(os.Symlink("target", "link"))
	for _, want := range []fs.FileMode{0o600, 0o777} {
		fault.Check(os.Chmod("target", want))
		if fault.Check(Replace("link", writing(want.String(), nil))); contents("target") != want.String() || mode("target") != want {
			t.Errorf("the target holds %q with mode %v, want %v", contents("target"), mode("target"), want)
		}
	}
}

func TestCapacityLiesBetweenDataAndClaim(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		claimed := rapid.IntMin(0).Draw(t, "claimed")
		known := rapid.IntRange(0, claimed).Draw(t, "known")
		if c := Capacity(claimed, known); c < known || c > claimed || c/8 > known {
			t.Fatalf("got %d", c)
		}
	})
}

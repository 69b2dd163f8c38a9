package dl

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

const library = "libspargotest.so.1"

func put(t *testing.T, content string, elems ...string) string {
	t.Helper()
	path := filepath.Join(elems...)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" || !Supported {
		t.Skip("the test lays out a Linux machine")
	}
}

func TestSearchOrder(t *testing.T) {
	needLinux(t)
	root := t.TempDir()
	for variable, folder := range map[string]string{
		"KIT_HOME": "home", "LD_LIBRARY_PATH": "path", "CONDA_PREFIX": "conda", "VIRTUAL_ENV": "venv",
		"HOME": "user", "PYTHONUSERBASE": "absent", "PATH": "python/bin",
	} {
		t.Setenv(variable, filepath.Join(root, folder))
	}
	put(t, "", root, "python/bin/python3")
	var want []string
	for _, folder := range []string{
		"near", "home/lib64", "path", "kit/lib", "kit-12.10/targets/x86_64-linux/lib", "kit-12.9/lib", "conda/lib",
		"venv/lib/python3.13/site-packages/vendor/kit/lib",
		"conda/lib/python3.12/site-packages/vendor/kit/lib",
		"user/.local/lib/python3.12/site-packages/vendor/kit/lib",
		"python/local/lib/python3.11/dist-packages/vendor/kit/lib",
	} {
		want = append(want, put(t, "", root, folder, library))
	}
	s := Search{
		Named: []string{filepath.Join(root, "named [1]")}, Near: []string{filepath.Join(root, "near")},
		Homes: []string{"KIT_HOME"}, Roots: []string{filepath.Join(root, "kit*")}, Wheels: []string{"vendor/kit"},
	}
	expect(t, s.Find(library), want...)

	named := put(t, "", s.Named[0], "lib", library)
	expect(t, s.Find(library), named)
}

func TestWorkingFolderIsSearchedOnlyIfNamed(t *testing.T) {
	dir := t.TempDir()
	path := put(t, "", dir, library)
	t.Chdir(dir)
	t.Setenv(pathVariable, string(filepath.ListSeparator)+".")
	expect(t, Search{Named: []string{""}, Homes: []string{"SPARGO_TEST_UNSET"}}.Find(library))
	expect(t, Search{Named: []string{"."}}.Find(library), path)
}

func TestUnusableFilesArePassedOver(t *testing.T) {
	needLinux(t)
	dir := t.TempDir()
	put(t, "\x7fELF\x01\x01\x01.........\x03\x00\x03\x00", dir, library) // i386
	put(t, "", dir, "lib64", library, "a folder")
	good := put(t, "", dir, "bin", library)
	put(t, "", dir, "lib", "other")
	if err := os.Symlink("dangling", filepath.Join(dir, "lib", library)); err != nil {
		t.Fatal(err)
	}
	expect(t, Search{Named: []string{dir}}.Find(library), good)
}

func TestSystemFolders(t *testing.T) {
	needLinux(t)
	if found := (Search{}).Find("libc.so.6"); len(found) == 0 {
		t.Error("the C library was not found")
	}
}

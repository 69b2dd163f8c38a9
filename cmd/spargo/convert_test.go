package main

import (
	"strings"
	"testing"
)

func TestConvertKeepsEveryValue(t *testing.T) {
	file := market("coordinate complex general", "2 3 3|2 3 0.1 -0|1 1 1e-300 5|2 3 0 0")
	inFolder(t, map[string]string{"a.mtx": file})
	for _, line := range []string{"a.mtx b.NPZ", "b.NPZ c.mtx.gz", "--format npz --uncompressed c.mtx.gz misnamed.mtx"} {
		if got := succeed(t, "", "convert "+line); got != "" {
			t.Errorf("convert %s printed %q", line, got)
		}
	}
	if files := folder(); !strings.HasPrefix(files["c.mtx.gz"], "\x1f\x8b") || !strings.HasPrefix(files["misnamed.mtx"], zipMagic) {
		t.Errorf("the files are %q", files)
	}
	piped := succeed(t, "", "convert misnamed.mtx - --format npz")
	if got := succeed(t, piped, "convert - -"); got != file {
		t.Errorf("got\n%s", got)
	}
}

func TestConvertOptions(t *testing.T) {
	file := market("coordinate real general", "2 2 4|2 1 1|1 2 0.5|1 2 0.5|1 1 1")
	for flags, want := range map[string]string{
		"--kind csr":                           market("coordinate real general", "2 2 3|1 1 1|1 2 1|2 1 1"),
		"--kind dense":                         market("array real general", "2 2|1|1|1|0"),
		"--symmetry SYMMETRIC --field pattern": market("coordinate pattern symmetric", "2 2 2|1 1|2 1"),
	} {
		if got := succeed(t, file, "convert - - "+flags); got != want {
			t.Errorf("%s gave\n%s", flags, got)
		}
	}

	inFolder(t, nil)
	if got, want := decode[written](t, succeed(t, file, "convert - a.npz --type float32 --kind csc --json")), (written{"a.npz", "npz", 2, 2, "float32"}); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
	if got := decode[facts](t, succeed(t, "", "info a.npz --json")); got.Type != "float32" || got.Kind != "csc" {
		t.Errorf("the file is %#v", got)
	}
}

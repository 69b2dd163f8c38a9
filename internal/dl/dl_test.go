package dl

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestBindAndCall(t *testing.T) {
	needLinux(t)
	var (
		table Table
		find  func(text string, c int32) *byte
		abs   Fast[func(int32) int32]
	)
	table.Func("strchr", &find)
	table.Func("abs", &abs)
	if err := Load("libc.so.6", &table, "libspargo-absent.so"); err != nil {
		t.Fatal(err)
	}
	if got := GoString(find("key=value\x00", '=')) + GoString(find("none", '=')); got != "=value" {
		t.Errorf("strchr gives %q", got)
	}
	if got := new(Caller).Call(abs.Addr, ^uintptr(6)); got != 7 {
		t.Errorf("abs(-7) gives %d", got)
	}

	table.Func("spargo_absent", &find)
	if err := Load("libc.so.6", &table); err == nil || !strings.Contains(err.Error(), "spargo_absent") {
		t.Errorf("got %v, want the name of the absent function", err)
	}
}

func TestDamagedLibrary(t *testing.T) {
	path := put(t, "not a library", t.TempDir(), library)
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), filepath.Base(path)) {
		t.Errorf("got %v, want an error that names the file", err)
	}
}

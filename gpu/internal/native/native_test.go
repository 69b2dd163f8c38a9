package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/promote"
)

// The tests of packages cuda and rocm run the rest of this package.

func TestFailedRoutineStopsAndDestroysItsDescriptors(t *testing.T) {
	const outOfMemory, invalid = 2, 3
	s := &Session{Descriptors: &Descriptors{OutOfMemory: outOfMemory, Explain: func(Status) string { return "text" }}}
	for failure, want := range map[Status]error{outOfMemory: driver.ErrOutOfMemory, invalid: driver.ErrDevice} {
		for failAt := 1; failAt <= 3; failAt++ {
			calls, live := 0, 0
			create := func(*dl.Handle) Status {
				if calls++; calls == failAt {
					return failure
				}
				live++
				return 0
			}
			r := s.Begin("routine", promote.Float64, func(int) (driver.Ptr, error) { calls++; return 1, nil })
			for range 3 {
				r.Own(create, func(dl.Handle) Status { live--; return 0 })
			}
			r.Alloc(8)
			if err := r.End(); !errors.Is(err, want) || calls != failAt || live != 0 {
				t.Errorf("failing call %d: got %v after %d calls, with %d descriptors left", failAt, err, calls, live)
			}
		}
	}
}

func TestRoutineRefusesNonsense(t *testing.T) {
	begin := func(elem promote.Type) *Routine {
		return new(Session).Begin("routine", elem, func(int) (driver.Ptr, error) { return 1, nil })
	}
	half, empty, huge := begin(promote.Float16), begin(promote.Float32), begin(promote.Float32)
	empty.AllocEntries(new(driver.CSR), 0)
	huge.Alloc(-1)
	for name, r := range map[string]*Routine{"float16": half, "an empty result": empty, "an overflowed size": huge} {
		if err := r.End(); !errors.Is(err, driver.ErrDevice) {
			t.Errorf("%s gives %v, want ErrDevice", name, err)
		}
	}
}

func TestCompilerIDTellsApartWithoutLoading(t *testing.T) {
	dir := t.TempDir()
	seen := map[string]bool{}
	for _, test := range []struct{ file, content, arch, option string }{
		{"a", "1", "sm_90", "-x"}, {"b", "1", "sm_90", "-x"}, {"a", "22", "sm_90", "-x"},
		{"a", "", "sm_80", "-x"}, {"a", "", "sm_80", "-y"},
	} {
		path := filepath.Join(dir, test.file)
		if test.content != "" {
			if err := os.WriteFile(path, []byte(test.content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		c, err := NewCompiler(path, test.arch, []string{test.option}, func() (*RTC, error) { panic("loaded") })
		if err != nil {
			t.Fatal(err)
		}
		if seen[c.ID()] {
			t.Errorf("%+v repeats the ID %q", test, c.ID())
		}
		seen[c.ID()] = true
	}
}

func ExampleNewPlatform() {
	p := NewPlatform("Acme", func() (Vendor, error) { return nil, errors.New("libacme.so was not found") })
	_, err := p.Devices()
	fmt.Println(errors.Is(err, driver.ErrNoDevice))
	// Output: true
}

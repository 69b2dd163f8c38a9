package abitest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/internal/dl"
)

func function[F any](name string) func(*dl.Table) {
	return func(t *dl.Table) { t.Func(name, new(F)) }
}

func constant(name string, value int32) func(*dl.Table) {
	return func(t *dl.Table) { t.Const(name, value) }
}

func layout[S any](t *dl.Table) { t.Struct("pair", *new(S)) }

func TestPlantedFaults(t *testing.T) {
	for _, test := range []struct {
		name    string
		declare func(*dl.Table)
		want    string
	}{
		{"right function", function[func(dl.Handle, int32, *int, float32) int32]("run"), ""},
		{"right fast function", function[dl.Fast[func(dl.Handle, int32, *int, float32) int32]]("run"), ""},
		{"right enum", constant("SECOND", 1), ""},
		{"right pointer constant", constant("KEY", 3), ""},
		{"right struct", layout[struct {
			_ int32
			B int `c:"b"`
		}], ""},
		{"too few arguments", function[func(dl.Handle, int32, *int) int32]("run"), "wrong signature"},
		{"wide integer", function[func(dl.Handle, int, *int, float32) int32]("run"), "wrong signature"},
		{"narrow target", function[func(dl.Handle, int32, *int32, float32) int32]("run"), "wrong signature"},
		{"integer for pointer", function[func(int, int32, *int, float32) int32]("run"), "wrong signature"},
		{"integer for float", function[func(dl.Handle, int32, *int, int32) int32]("run"), "wrong signature"},
		{"wrong result", function[func(dl.Handle, int32, *int, float32) string]("run"), "wrong signature"},
		{"old name", function[func() int32]("stop"), "superseded"},
		{"wrong enum", constant("SECOND", 2), "wrong value"},
		{"wrong pointer constant", constant("KEY", 0), "wrong value"},
		{"short struct", layout[struct{ _ int }], "wrong size"},
		{"moved field", layout[struct {
			B int `c:"b"`
			_ int32
		}], "wrong field"},
	} {
		var table dl.Table
		test.declare(&table)
		err := Check(t, &table, "sample.h", "-Itestdata")
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.want)
		}
	}
}

func ExampleUnbound() {
	var api struct {
		Start, Stop func()
		Launch      dl.Fast[func() int32]
	}
	api.Start = func() {}
	fmt.Println(Unbound(&api))
	// Output: [Stop Launch.Addr]
}

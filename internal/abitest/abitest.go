// Package abitest compares a binding's table with the C headers that it binds,
// by turning the table into static assertions for g++.
package abitest

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/toolchain"
)

//go:embed include/match.h
var matchHeader string

// Check returns an error that names each entry of the table that the header
// contradicts. The flags go to the compiler.
func Check(t testing.TB, table *dl.Table, header string, flags ...string) error {
	t.Helper()
	cmd := exec.Command(toolchain.CXX(t), append(flags, "-std=c++17", "-S", "-o", os.DevNull, "-w", "-xc++", "-")...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf("#include <%s>\n%s\n%s", header, matchHeader, assertions(table)))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", header, err, output)
	}
	return nil
}

// assertions returns the C++ that holds only if the table is right.
func assertions(table *dl.Table) string {
	var code strings.Builder
	for _, f := range table.Funcs {
		kinds := []string{kind(f.Type.Out(0))}
		for param := range f.Type.Ins() {
			kinds = append(kinds, kind(param))
		}
		// A header that redirects a name has replaced the function behind it.
		fmt.Fprintf(&code, "#ifdef %s\n#error %[1]s is superseded\n#endif\n", f.Name)
		fmt.Fprintf(&code, "FUNCTION(%s, %s);\n", f.Name, strings.Join(kinds, ", "))
	}
	for _, c := range table.Consts {
		fmt.Fprintf(&code, "CONSTANT(%s, %d);\n", c.Name, c.Value)
	}
	for _, s := range table.Structs {
		fmt.Fprintf(&code, "STRUCT(%s, %d, %d);\n", s.Name, s.Type.Size(), s.Type.Align())
		for field := range s.Type.Fields() {
			if name := field.Tag.Get("c"); name != "" {
				fmt.Fprintf(&code, "FIELD(%s, %s, %d, %d);\n", s.Name, name, field.Offset, field.Type.Size())
			}
		}
	}
	return code.String()
}

// kind names the C types that a Go type may stand for; match.h defines them.
func kind(t reflect.Type) string {
	switch {
	case t.String() == "driver.Ptr": // internal to package gpu
		return "go::DevicePointer"
	case t == reflect.TypeFor[dl.Handle](), t.Kind() == reflect.UnsafePointer:
		return "go::AnyPointer"
	case t.Kind() == reflect.String:
		return "go::Pointer<go::Integer<1>>"
	case t.Kind() == reflect.Pointer:
		return "go::Pointer<" + kind(t.Elem()) + ">"
	case t.Kind() == reflect.Struct:
		return fmt.Sprintf("go::Struct<%d>", t.Size())
	case t.Kind() == reflect.Float32, t.Kind() == reflect.Float64:
		return fmt.Sprintf("go::Float<%d>", t.Size())
	case reflect.Zero(t).CanInt(), reflect.Zero(t).CanUint():
		return fmt.Sprintf("go::Integer<%d>", t.Size())
	}
	panic("abitest: no C type for " + t.String())
}

// Unbound returns the names of the functions in the struct at api that are
// still nil, which after Bind are those that its table forgot.
func Unbound(api any) []string {
	return unbound("", reflect.ValueOf(api).Elem())
}

func unbound(name string, v reflect.Value) (names []string) {
	switch {
	case v.Kind() == reflect.Func && v.IsNil(), v.Kind() == reflect.Uintptr && v.IsZero():
		return []string{strings.TrimPrefix(name, ".")}
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			names = append(names, unbound(name+"."+field.Name, value)...)
		}
	case v.Kind() == reflect.Array: // indexed by element type; the last is complex128
		return unbound(name, v.Index(v.Len()-1))
	}
	return names
}

package kernels

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/internal/fault"
)

// layout declares device structs that match Go types byte for byte.
//
// Members are named by position, so no Go name can clash with a keyword or a
// macro. Fields of no size, which C++ cannot express, are left out, and all
// padding is written out.
type layout struct {
	text  strings.Builder
	names map[reflect.Type]string
}

// declareParameters returns the struct Parameters, whose member value is a t.
// It raises ErrType if the device cannot hold a t.
func declareParameters(t reflect.Type) string {
	l := layout{names: map[reflect.Type]string{}}
	value := "char value"
	if t.Size() > 0 {
		value = l.declare(t, "value", "p")
	}
	fmt.Fprintf(&l.text, "struct alignas(8) Parameters { %s; };\n", value)
	l.assert("sizeof(Parameters::value)", max(t.Size(), 1), "the size of p")
	return l.text.String()
}

func memberName(field int) string { return fmt.Sprint("field", field) }

// declare returns the declaration of a member of type t. path names it for people.
func (l *layout) declare(t reflect.Type, name, path string) string {
	switch t.Kind() {
	case reflect.Array:
		return l.declare(t.Elem(), fmt.Sprintf("%s[%d]", name, t.Len()), path+"[0]")
	case reflect.Struct:
		return l.define(t, path) + " " + name
	}
	return scalarName(t, path) + " " + name
}

// define writes the struct for t, once, and returns its name.
func (l *layout) define(t reflect.Type, path string) string {
	if name, defined := l.names[t]; defined {
		return name
	}
	name := fmt.Sprint("Struct", len(l.names))
	l.names[t] = name
	var body strings.Builder
	var end uintptr
	padTo := func(offset uintptr) {
		if offset > end {
			fmt.Fprintf(&body, "  char padding%d[%d];\n", end, offset-end)
		}
	}
	var members []reflect.StructField
	for f := range t.Fields() {
		if f.Type.Size() > 0 {
			padTo(f.Offset)
			fmt.Fprintf(&body, "  %s;\n", l.declare(f.Type, memberName(f.Index[0]), path+"."+f.Name))
			end, members = f.Offset+f.Type.Size(), append(members, f)
		}
	}
	padTo(t.Size())
	fmt.Fprintf(&l.text, "struct %s {\n%s};\n", name, &body)
	for _, f := range members {
		member, field := memberName(f.Index[0]), path+"."+f.Name
		l.assert(fmt.Sprintf("OFFSET_OF(%s, %s)", name, member), f.Offset, "the offset of "+field)
		l.assert(fmt.Sprintf("sizeof(%s::%s)", name, member), f.Type.Size(), "the size of "+field)
	}
	l.assert("sizeof("+name+")", t.Size(), "the size of "+path)
	return name
}

func (l *layout) assert(quantity string, want uintptr, what string) {
	fmt.Fprintf(&l.text, "static_assert(%s == %d, %+q);\n", quantity, want, what+" differs between Go and the device")
}

var (
	integerNames = map[uintptr]string{1: "char", 2: "short", 4: "int", 8: "long long"}
	otherNames   = map[reflect.Kind]string{
		reflect.Bool: "bool", reflect.Float32: "float", reflect.Float64: "double",
		reflect.Complex64: "Complex<float>", reflect.Complex128: "Complex<double>",
	}
)

func scalarName(t reflect.Type, path string) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[float16.Float16](): // a uint16 by its kind
		return "Half"
	case zero.CanInt():
		return "signed " + integerNames[t.Size()]
	case zero.CanUint():
		return "unsigned " + integerNames[t.Size()]
	case otherNames[t.Kind()] == "":
		fault.Raise(fault.ErrType, "the parameter %s has type %v, which points into host memory; use numbers, bools, arrays and structs", path, t)
	}
	return otherNames[t.Kind()]
}

package dl

import "reflect"

// Table lists what a binding assumes about a C library. Bind reads it, and so
// do the tests that compare it with the library's headers.
type Table struct {
	Funcs   []Func
	Consts  []Const
	Structs []Struct
}

// Func is a C function and the Go signature that it is called with.
type Func struct {
	Name   string
	Type   reflect.Type
	target any
}

// Const is a C constant and the value that Go uses for it.
type Const struct {
	Name  string
	Value int32
}

// Struct is a C struct and its Go twin, whose fields name theirs in a `c` tag.
type Struct struct {
	Name string
	Type reflect.Type
}

// Func declares a function. target points at the func variable or the Fast
// that Bind fills in.
func (t *Table) Func(name string, target any) {
	signature := reflect.TypeOf(target).Elem()
	if fast, ok := target.(fastFunc); ok {
		signature = fast.signature()
	}
	t.Funcs = append(t.Funcs, Func{name, signature, target})
}

// Const declares a constant and returns its value.
func (t *Table) Const(name string, value int32) int32 {
	t.Consts = append(t.Consts, Const{name, value})
	return value
}

// Struct declares that the C struct has the layout of twin's type.
func (t *Table) Struct(name string, twin any) {
	t.Structs = append(t.Structs, Struct{name, reflect.TypeOf(twin)})
}

// Fast is a function with signature F that is called through a Caller. That is
// several times quicker than a func variable, but the compiler checks nothing.
type Fast[F any] struct{ Addr uintptr }

type fastFunc interface {
	set(addr uintptr)
	signature() reflect.Type
}

func (f *Fast[F]) set(addr uintptr)        { f.Addr = addr }
func (f *Fast[F]) signature() reflect.Type { return reflect.TypeFor[F]() }

// Caller calls Fast functions without allocating, for one goroutine at a time.
type Caller struct {
	// purego makes its argument list escape, so one list is reused.
	args [12]uintptr
}

// Call calls a function that takes integers and pointers and returns an int.
// Go memory whose address is passed must be on the heap and kept alive.
func (c *Caller) Call(addr uintptr, args ...uintptr) int32 {
	return int32(c.CallPointer(addr, args...))
}

// CallPointer is Call for a function that returns a pointer.
func (c *Caller) CallPointer(addr uintptr, args ...uintptr) uintptr {
	list := c.args[:len(args)]
	copy(list, args)
	return call(addr, list)
}

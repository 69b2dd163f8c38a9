package gpu

import (
	"reflect"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// MapInPlace is NewFunc and MapVec for addressable parameters whose type was made at run time.
func MapInPlace(x *Vector[complex128], expression string, p reflect.Value) error {
	return x.held().Do(func(c *engine.Call) {
		code := fault.Must(kernels.NewFunction(expression, promote.Complex128, p.Type()))
		c.LoadFunction(code)
		c.MapVec(code, x.values, x.values, store.Host(unsafe.Slice((*byte)(p.Addr().UnsafePointer()), p.Type().Size())))
	})
}

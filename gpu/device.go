package gpu

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
)

// Device is an open GPU. It is safe for many goroutines.
type Device struct{ engine *engine.Device }

func (d *Device) do(work func(c *engine.Call)) error {
	if d == nil || d.engine == nil {
		return fault.New(ErrNoDevice, "the device is nil or did not come from Open")
	}
	return d.engine.Do(work)
}

// Info describes the device. It is empty for one that did not come from Open.
func (d *Device) Info() Info {
	if d == nil || d.engine == nil {
		return Info{}
	}
	return infoOf(d.engine.Info())
}

// Eval computes m on the device, in its promoted type and the kind that
// spargo.Eval gives. Operands may be on the host or on this device.
func (d *Device) Eval(m spargo.Matrix) (*Matrix, error) {
	return d.result(func(c *engine.Call) *store.Matrix { return plan.Eval(c, expr.Of(m)) })
}

// Upload copies a stored matrix to the device, keeping its kind and type, so
// that many expressions can use it. It evaluates an expression as Eval does.
func (d *Device) Upload(m spargo.Matrix) (*Matrix, error) { return d.Eval(m) }

// ToCSR is Eval with the result as CSR, whatever its natural kind.
func (d *Device) ToCSR(m spargo.Matrix) (*Matrix, error) {
	n := expr.Of(m)
	return d.result(func(c *engine.Call) *store.Matrix { return plan.To(c, n, store.CSR, elem.Stored(n.Elem)) })
}

func (d *Device) result(compute func(c *engine.Call) *store.Matrix) (m *Matrix, err error) {
	err = d.do(func(c *engine.Call) { m = own(c, compute(c)) })
	return m, err
}

// own returns a result as a user's matrix.
func own(c *engine.Call, result *store.Matrix) *Matrix {
	owned, holding := c.Own(result)
	m := expr.Wrap[Matrix](owned)
	m.holding = holding
	return m
}

// Sync waits for the work queued so far, and returns its first failure.
func (d *Device) Sync() error { return d.do((*engine.Call).Sync) }

// MemoryInUse returns the bytes that the device's matrices, vectors and
// operators hold. It is 0 after Close.
func (d *Device) MemoryInUse() (bytes int) {
	_ = d.do(func(c *engine.Call) { bytes = c.InUse() }) // a closed device holds nothing
	return bytes
}

// Trim reclaims forgotten objects, and hands the memory that the device keeps
// for reuse back to the system, for other programs.
func (d *Device) Trim() error { return d.do((*engine.Call).Trim) }

// Close frees the device and everything on it. Later calls do nothing.
func (d *Device) Close() error {
	if d == nil || d.engine == nil {
		return nil
	}
	return d.engine.Close()
}

package gpu_test

import (
	"errors"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
)

func TestUnpreparedObjectsAreErrors(t *testing.T) {
	var errs []error
	for _, op := range []*gpu.Operator[float64]{nil, {}} {
		errs = append(errs, op.MulVec(nil, nil), op.Update(fill.Identity(1)))
		check(t, op.Close())
	}
	for _, a := range []*gpu.Assembler{nil, {}} {
		errs = append(errs, errorOf(a.ToCSR(fill.Identity(1))))
		check(t, a.Close())
	}
	for _, dev := range []*gpu.Device{nil, {}} {
		if info := dev.Info(); info != (gpu.Info{}) {
			t.Errorf("an unopened device is %+v", info)
		}
	}
	for i, err := range errs {
		if !errors.Is(err, spargo.ErrData) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

package spargo_test

import (
	"errors"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
)

func TestUnpreparedObjectsAreErrors(t *testing.T) {
	var errs []error
	for _, op := range []*spargo.Operator[float64]{nil, {}} {
		errs = append(errs, op.MulVec(nil, nil), op.MulBlockAdd(nil, 1, nil, 1, 2), op.Update(fill.Identity(1)))
	}
	for _, triangle := range []*spargo.Triangular[float64]{nil, {}} {
		errs = append(errs, triangle.Solve(nil, nil))
	}
	for i, err := range errs {
		if !errors.Is(err, spargo.ErrData) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

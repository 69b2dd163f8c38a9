package mtx

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files/filetest"
)

func TestExchangeWithSciPy(t *testing.T) {
	x := filetest.NewExchange(t)
	offer := func(m spargo.Matrix, name string, options ...Option) {
		fault.Check(WriteFile(x.Offer(m, name), m, options...))
	}
	for _, m := range filetest.Samples(4, 4, filetest.AnyReal) {
		offer(m, "square.mtx")
	}
	for _, m := range filetest.Samples(3, 5, filetest.AnyReal) {
		offer(m, "wide.mtx.gz")
	}
	for _, m := range filetest.Samples(4, 4, rapid.Map(rapid.IntRange(-8, 8), func(k int) float64 { return float64(k) })) {
		offer(spargo.Add(m, spargo.Transpose(m)), "symmetric.mtx", Symmetric)
		offer(spargo.Sub(m, spargo.Transpose(m)), "skew.mtx", SkewSymmetric)
		offer(spargo.Add(m, spargo.Adjoint(m)), "hermitian.mtx", Hermitian)
		offer(spargo.Real(m), "integer.mtx", Integer)
	}
	offer(of([]float64{0, 1}, []float64{1, 1}), "pattern.mtx", Pattern, Symmetric)
	offer(fill.Zero(0, 3), "empty.mtx")
	x.Run("mtx", ReadFile)
}

// Package disttest is the tests of package dist that hold on any device. They run
// on every rank of a job: on the CPU and on cards from package dist, and on the
// emulator from package gpu, which alone can reach it.
package disttest

import (
	"errors"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dist"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// job is one rank's view of a test.
type job struct {
	*testing.T
	comm *dist.Comm
	dev  *gpu.Device
	on   dist.Option
	// random draws the same numbers on every rank.
	random *rand.Rand
}

// Run runs the tests on a device, or with nil on the CPU. A brief run leaves out
// two of the four types, whose kernels an emulator would have to compile.
//
// It ends at the first test that fails, since the ranks may then be out of step.
func Run(t *testing.T, comm *dist.Comm, dev *gpu.Device, brief bool) {
	tests := []struct {
		name  string
		run   func(job)
		brief bool
	}{
		{"float64", testType[float64], true},
		{"complex64", testType[complex64], true},
		{"float32", testType[float32], false},
		{"complex128", testType[complex128], false},
		{"not finite", testNotFinite, true},
		{"bad input", testBadInput, true},
		{"interruptions", testInterruptions, true},
		{"traffic", testTraffic, true},
	}
	for _, test := range tests {
		if (test.brief || !brief) && !t.Run(test.name, func(t *testing.T) {
			test.run(job{t, comm, dev, dist.WithDevice(dev), rand.New(rand.NewPCG(1, 2))})
		}) {
			t.FailNow()
		}
	}
}

func testType[T promote.Number](j job) {
	testVectors[T](j)
	testProducts[T](j)
	testTriplets[T](j)
	testLinear[T](j)
	testSpectral[T](j)
}

func (j job) check(err error) {
	if j.Helper(); err != nil {
		j.Fatal(err)
	}
}

// fails needs an error of a kind, with some text.
func (j job) fails(err, kind error, text string) {
	if j.Helper(); !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		j.Fatalf("rank %d got %v, want %v with %q", j.comm.Rank(), err, kind, text)
	}
}

func (j job) isLast() bool { return j.comm.Rank() == j.comm.Size()-1 }

// lastHas returns odd on the last rank, and usual on the others.
func lastHas[T any](j job, odd, usual T) T {
	if j.isLast() {
		return odd
	}
	return usual
}

// uneven returns this rank's share of n, in a split that leaves a middle rank with nothing.
func (j job) uneven(n int) int {
	ends := make([]int, j.comm.Size()+1)
	for r := 1; r < len(ends); r++ {
		ends[r] = j.random.IntN(max(n, 1)) // so that the last rank has some
	}
	slices.Sort(ends)
	if ends[len(ends)-1] = n; len(ends) > 3 {
		ends[1] = ends[2]
	}
	return ends[j.comm.Rank()+1] - ends[j.comm.Rank()]
}

// whole returns small whole numbers, whose sums are exact in any order.
func whole[T promote.Number](j job, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = elem.Narrow[T](complex(float64(j.random.IntN(7)-3), float64(j.random.IntN(7)-3)))
	}
	return values
}

// fill sets a spread vector from values that every rank has.
func fill[T promote.Number](j job, v *dist.Vector[T], values []T) {
	lo, hi := v.Range()
	j.check(v.Write(values[lo:hi]))
}

// expect compares this rank's part of v with its part of want.
func expect[T promote.Number](j job, what string, v *dist.Vector[T], want []T, tolerance float64) {
	j.Helper()
	lo, hi := v.Range()
	got := make([]T, hi-lo)
	j.check(v.Read(got))
	for i, value := range got {
		a, b := elem.Widen(value), elem.Widen(want[lo+i])
		agree := a == b || cmplx.Abs(a-b) <= tolerance || cmplx.IsNaN(a) && cmplx.IsNaN(b)
		if !agree || v.Len() != len(want) {
			j.Fatalf("%s: value %d of %d is %v, want %v of %d", what, lo+i, v.Len(), a, b, len(want))
		}
	}
}

func bands(n int, offsets []int, values ...float32) spargo.Matrix {
	return fault.Must(csr.ConstBanded(n, n, offsets, values))
}

// laplacian is the five-point stencil on an n×n grid.
func laplacian(n int) spargo.Matrix {
	t := bands(n, []int{-1, 0, 1}, -1, 2, -1)
	return kron.Sum(t, t)
}

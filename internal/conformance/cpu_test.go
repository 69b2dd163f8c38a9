package conformance

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the reference makes much garbage and keeps little
	store.Poison = true
	os.Exit(m.Run())
}

func TestCPU(t *testing.T) { Run(t, CPU(FullChecks)) }

// TestThreads splits even the smallest inputs, and needs the same bits from
// every number of threads.
func TestThreads(t *testing.T) {
	splitEverything(t)
	runProperties(t, threaded{CPU(FullChecks / 5)})
	runStructured(t, threaded{CPU(FullChecks / 5)})
}

// splitEverything lowers the sizes at which work is cut up, until the test ends.
func splitEverything(t *testing.T) {
	grain, entries, threads := par.Grain, cpu.CacheEntries, runtime.GOMAXPROCS(0)
	t.Cleanup(func() {
		par.Grain, cpu.CacheEntries = grain, entries
		runtime.GOMAXPROCS(threads)
	})
	par.Grain, cpu.CacheEntries = 1, 2
}

// threaded is the CPU, doing everything with 1, 2 and 7 threads.
type threaded struct{ CPU }

// onEach runs work, which returns a stored matrix, with each number of threads.
func onEach(work func(run int) (spargo.Matrix, error)) (m spargo.Matrix, err error) {
	var first *reference.Value
	for run, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		if m, err = work(run); err != nil {
			return nil, err
		}
		got, err := reference.Read(m)
		if run == 0 {
			first = got
		}
		if err = errors.Join(err, first.CheckBits(got)); err != nil {
			return nil, errors.Join(errors.New("the thread count matters"), err)
		}
	}
	return m, nil
}

// intoEach is onEach for work that writes to y.
func intoEach(y []complex128, work func(run int) error) error {
	before := slices.Clone(y)
	_, err := onEach(func(run int) (spargo.Matrix, error) {
		copy(y, before)
		err := work(run)
		return vector(c128, y...).Stored, err
	})
	return err
}

func (threaded) Eval(m spargo.Matrix) (spargo.Matrix, error) {
	return onEach(func(int) (spargo.Matrix, error) { return spargo.Eval(m) })
}

func (e threaded) Vectors(t promote.Type) Vectors { return threadedVectors{e.CPU.Vectors(t)} }

type threadedVectors struct{ cpu Vectors }

func (v threadedVectors) MulBlock(y []complex128, m spargo.Matrix, x []complex128, k int) error {
	return intoEach(y, func(int) error { return v.cpu.MulBlock(y, m, x, k) })
}

func (v threadedVectors) Prepare(m spargo.Matrix, strategy ...spargo.Strategy) (Operator, error) {
	var ops threadedOperator
	return &ops, intoEach(nil, func(run int) (err error) {
		ops[run], err = v.cpu.Prepare(m, strategy...)
		return err
	})
}

// eachGives is onEach for work that returns a vector.
func eachGives(work func() (row, error)) (v row, err error) {
	_, err = onEach(func(int) (spargo.Matrix, error) {
		v, err = work()
		return vector(c128, v...).Stored, err
	})
	return v, err
}

func (threaded) Norm(m spargo.Matrix, kind spargo.NormKind) (float64, error) {
	v, err := eachGives(func() (row, error) {
		norm, err := spargo.Norm(m, kind)
		return row{complex(norm, 0)}, err
	})
	return real(v[0]), err
}

func (v threadedVectors) Trace(m spargo.Matrix) (complex128, error) {
	trace, err := eachGives(func() (row, error) {
		trace, err := v.cpu.Trace(m)
		return row{trace}, err
	})
	return trace[0], err
}

func (v threadedVectors) Diagonal(m spargo.Matrix, k int) (row, error) {
	return eachGives(func() (row, error) { return v.cpu.Diagonal(m, k) })
}

func (v threadedVectors) RowSums(m spargo.Matrix) (row, error) {
	return eachGives(func() (row, error) { return v.cpu.RowSums(m) })
}

func (v threadedVectors) ColSums(m spargo.Matrix) (row, error) {
	return eachGives(func() (row, error) { return v.cpu.ColSums(m) })
}

func (v threadedVectors) Negate(m spargo.Matrix) (spargo.Matrix, error) {
	return onEach(func(int) (spargo.Matrix, error) { return v.cpu.Negate(m) })
}

func (v threadedVectors) NewAssembler() (Assembler, error) {
	a, err := v.cpu.NewAssembler()
	return threadedAssembler{a}, err
}

type threadedAssembler struct{ Assembler }

func (a threadedAssembler) ToCSR(m spargo.Matrix) (spargo.Matrix, error) {
	runtime.GOMAXPROCS(7)
	return a.Assembler.ToCSR(m)
}

func (a threadedAssembler) Afresh(m spargo.Matrix) (spargo.Matrix, error) {
	runtime.GOMAXPROCS(1)
	return a.Assembler.Afresh(m)
}

type threadedOperator [3]Operator

func (ops *threadedOperator) MulBlockAdd(y []complex128, alpha complex128, x []complex128, beta complex128, k int) error {
	return intoEach(y, func(run int) error { return ops[run].MulBlockAdd(y, alpha, x, beta, k) })
}

func (ops *threadedOperator) Update(m spargo.Matrix) error {
	return intoEach(nil, func(run int) error { return ops[run].Update(m) })
}

func (*threadedOperator) Close() error { return nil }

package disttest

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dist"
	constant "github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/fault"
)

func errorOf[T any](_ T, err error) error { return err }

// testBadInput gives the last rank alone something wrong.
func testBadInput(j job) {
	c, grid := j.comm, laplacian(6)
	prepare := func(m spargo.Matrix, options ...dist.Option) error {
		return errorOf(dist.Prepare[float64](c, lastHas(j, m, grid), append(options, j.on)...))
	}
	fromTriplets := func(i, k []int) error {
		return errorOf(dist.FromTriplets(c, 5, 5, lastHas(j, i, []int{0}), lastHas(j, k, []int{0}), []float64{1}, j.on))
	}
	j.fails(prepare(spargo.Add(grid, laplacian(5))), spargo.ErrShape, "operand 1 is 25×25")
	j.fails(prepare(nil), spargo.ErrData, "nil")
	j.fails(prepare(spargo.Scale(1i, grid)), spargo.ErrType, "cannot hold")
	j.fails(prepare(constant.Identity(1<<40)), spargo.ErrTooLarge, "use more ranks")
	j.fails(prepare(grid, dist.WithRows(lastHas(j, 35, 0))), spargo.ErrShape, "35 rows together")
	j.fails(prepare(grid, dist.WithRows(lastHas(j, -1, 0))), spargo.ErrShape, "negative")
	j.fails(fromTriplets([]int{5}, []int{0}), spargo.ErrData, "triplet 0 is at (5, 0)")
	j.fails(fromTriplets([]int{0}, []int{-1}), spargo.ErrData, "triplet 0 is at (0, -1)")
	j.fails(fromTriplets(nil, []int{0}), spargo.ErrData, "do not make triplets")
	j.fails(errorOf(dist.MakeVector[float64](c, lastHas(j, -3, 3), j.on)), spargo.ErrShape, "negative")
	j.fails(errorOf(dist.Scatter(c, lastHas(j, c.Size(), 0), []float64{1}, j.on)), spargo.ErrData, "the root is")

	err := c.Agree(lastHas(j, fmt.Errorf("reading the mesh: %w", fs.ErrNotExist), nil))
	j.fails(err, fs.ErrNotExist, fmt.Sprintf("rank %d: reading the mesh", c.Size()-1))
	if errors.Is(err, dist.ErrOtherRank) == j.isLast() {
		j.Fatalf("rank %d is wrong about whose error %v is", c.Rank(), err)
	}
	j.fails(c.Agree(lastHas(j, err, nil)), fs.ErrNotExist, "reading the mesh") // an old error is passed on as a new one

	op := fault.Must(dist.Prepare[float64](c, grid, j.on))
	y, x, err := op.MakeVectors()
	j.check(err)
	short := fault.Must(dist.MakeVector[float64](c, 35, j.on))
	j.fails(op.MulVec(y, lastHas(j, short, x)), spargo.ErrShape, "x has 35 values, but needs 36")
	j.fails(op.MulVec(lastHas(j, nil, y), x), spargo.ErrData, "y is nil")
	j.fails(op.MulVec(lastHas(j, x, y), x), spargo.ErrAlias, "shares memory")
	j.fails(lastHas(j, nil, op).MulVec(y, x), spargo.ErrData, "Operator is nil")
	j.fails(errorOf(dist.Dot(x, lastHas(j, short, y))), spargo.ErrShape, "35 values")
	j.fails(dist.Axpy(lastHas(j, nil, y), 1, x), spargo.ErrData, "nil")
	j.fails(x.Write(make([]float64, 37)), spargo.ErrShape, "37")
	if j.dev != nil {
		onHost := fault.Must(dist.MakeVector[float64](c, 36))
		j.fails(op.MulVec(y, lastHas(j, onHost, x)), gpu.ErrOtherDevice, "x is not on the device")
		closed := fault.Must(dist.MakeVector[float64](c, 36, j.on))
		j.check(closed.Close())
		j.fails(op.MulVec(y, lastHas(j, closed, x)), spargo.ErrClosed, "vector is closed")
	}
	if c.Size() > 1 {
		disagree(j, op, y, x, short)
	}
	closed := fault.Must(dist.Prepare[float64](c, grid, j.on))
	j.check(closed.Close())
	j.fails(lastHas(j, closed, op).MulVec(y, x), spargo.ErrClosed, "operator is closed")

	j.check(errors.Join(y.Close(), x.Close(), short.Close()))
	checkProducts(j, "after the errors", op, grid)
}

// disagree has input that is right on each rank, but not on all together.
func disagree(j job, op *dist.Operator[float64], y, x, short *dist.Vector[float64]) {
	c := j.comm
	j.fails(errorOf(dist.Prepare[float64](c, laplacian(lastHas(j, 5, 6)), j.on)), spargo.ErrShape, "rows here")
	j.fails(errorOf(dist.MakeVector[float64](c, 0, lastHas(j, dist.WithRows(0), j.on))), spargo.ErrShape, "says how many rows")
	if j.isLast() {
		j.fails(errorOf(dist.MakeVector[float32](c, 9)), spargo.ErrType, "float32 here")
	} else {
		j.fails(errorOf(dist.MakeVector[float64](c, 9)), spargo.ErrType, "float64 here")
	}
	j.fails(errorOf(x.Gather(lastHas(j, 1, 0))), spargo.ErrShape, "the root is")
	j.fails(errorOf(lastHas(j, short, x).Gather(0)), spargo.ErrShape, "Gather")
	j.fails(c.Sum(make([]float64, lastHas(j, 40, 50))), spargo.ErrShape, "number of values")

	lopsided := fault.Must(dist.MakeVector[float64](c, 36, j.on, dist.WithRows(lastHas(j, 36, 0))))
	j.fails(op.MulVec(y, lopsided), spargo.ErrShape, "spread differently")
	j.fails(errorOf(lastHas(j, lopsided, x).Gather(0)), spargo.ErrShape, "Gather")
	j.check(lopsided.Close())
}

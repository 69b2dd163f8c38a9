package disttest

import (
	"errors"
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/dist"
	constant "github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

func testVectors[T promote.Number](j job) {
	for _, n := range []int{0, 1, 1000} {
		a, b, root := whole[T](j, n), whole[T](j, n), j.comm.Size()-1
		x := fault.Must(dist.Scatter(j.comm, root, lastHas(j, a, nil), j.on, dist.WithRows(j.uneven(n))))
		lo, hi := x.Range()
		y := fault.Must(dist.NewVector(j.comm, b[lo:hi], j.on))
		if (x.LocalGPU() != nil) != (j.dev != nil) || j.dev == nil && !slices.Equal(x.Local(), a[lo:hi]) {
			j.Fatal("the local values are not where they belong")
		}
		var dot complex128
		var squares float64
		for i := range a {
			u := elem.Widen(a[i])
			dot, squares = dot+complex(real(u), -imag(u))*elem.Widen(b[i]), squares+real(u)*real(u)+imag(u)*imag(u)
			b[i] += 2 * a[i]
		}
		if got, norm := fault.Must(dist.Dot(x, y)), fault.Must(dist.Norm(x)); got != elem.Narrow[T](dot) || norm != math.Sqrt(squares) {
			j.Fatalf("the dot product is %v and the norm %v, want %v and %v", got, norm, dot, math.Sqrt(squares))
		}
		j.check(dist.Axpy(y, 2, x))
		if got := fault.Must(y.Gather(root)); !slices.Equal(got, lastHas(j, b, nil)) {
			j.Fatalf("gathered %v", got)
		}
		j.check(errors.Join(x.Close(), y.Close()))
	}
}

// triplets returns random ones, with duplicates.
func triplets[T promote.Number](j job, rows, cols, n int) (i, k []int32, v []T) {
	for range n {
		i, k = append(i, int32(j.random.IntN(rows))), append(k, int32(j.random.IntN(cols)))
	}
	return i, k, whole[T](j, n)
}

func scattered[T promote.Number](j job, rows, cols, n int) spargo.Matrix {
	i, k, v := triplets[T](j, rows, cols, n)
	return fault.Must(coo.New(rows, cols, i, k, v))
}

func testProducts[T promote.Number](j job) {
	grid := laplacian(9)
	for _, test := range []struct {
		name string
		m    spargo.Matrix
	}{
		{"shifted grid", spargo.Add(grid, diag.New(whole[T](j, 81)))},
		{"one-way", bands(50, []int{7}, 3)},
		{"wide", scattered[T](j, 20, 300, 90)},
		{"tall", kron.Product(scattered[T](j, 30, 2, 40), spargo.Convert(grid, promote.Float16))},
		{"product", spargo.Mul(spargo.Adjoint(scattered[T](j, 81, 40, 100)), grid)},
		{"dense", fault.Must(dense.New(5, 6, whole[T](j, 30)))},
		{"one cell", diag.New(whole[T](j, 1))},
		{"no rows", constant.Zero(0, 3)},
		{"no columns", constant.Zero(3, 0)},
	} {
		rows, cols := test.m.Dims()
		for _, options := range [][]dist.Option{{j.on}, {j.on, dist.WithRows(j.uneven(rows)), dist.WithCols(j.uneven(cols))}} {
			checkProducts(j, test.name, fault.Must(dist.Prepare[T](j.comm, test.m, options...)), test.m)
		}
	}
}

// checkProducts compares an operator with m on one process, and closes it.
func checkProducts[T promote.Number](j job, name string, op *dist.Operator[T], m spargo.Matrix) {
	rows, cols := op.Dims()
	y, x, err := op.MakeVectors()
	j.check(err)
	in, out, serial := whole[T](j, cols), make([]T, rows), fault.Must(spargo.Prepare[T](m))
	fill(j, x, in)
	fill(j, y, slices.Repeat([]T{elem.Narrow[T](complex(math.NaN(), 0))}, rows))
	j.check(errors.Join(op.MulVec(y, x), serial.MulVec(out, in)))
	expect(j, name, y, out, 0)
	alpha := elem.Narrow[T](2 - 1i)
	j.check(errors.Join(op.MulVecAdd(y, alpha, x, -3), serial.MulVecAdd(out, alpha, in, -3)))
	expect(j, name+", added", y, out, 0)

	r0, r1 := y.Range()
	c0, c1 := x.Range()
	if !fault.Must(spargo.EqualApprox(op.DiagonalBlock(), spargo.Slice(m, r0, r1, c0, c1), 0)) {
		j.Fatalf("%s: the diagonal block is\n%v", name, op.DiagonalBlock())
	}
	j.check(errors.Join(y.Close(), x.Close(), op.Close(), op.Close()))
}

func testTriplets[T promote.Number](j job) {
	for _, shape := range [][3]int{{40, 40, 900}, {7, 5000, 30}, {2, 1, 0}} {
		rows, cols := shape[0], shape[1]
		i, k, v := triplets[T](j, rows, cols, shape[2])
		var myRows, myCols []int
		var myValues []T
		for e := range v {
			if j.random.IntN(j.comm.Size()) == j.comm.Rank() { // whoever owns its row
				myRows, myCols, myValues = append(myRows, int(i[e])), append(myCols, int(k[e])), append(myValues, v[e])
			}
		}
		op := fault.Must(dist.FromTriplets(j.comm, rows, cols, myRows, myCols, myValues, j.on, dist.WithRows(j.uneven(rows))))
		clear(myValues)
		checkProducts(j, "triplets", op, fault.Must(coo.New(rows, cols, i, k, v)))
	}
}

// An Inf or a NaN that crosses reaches only the rows that have an entry for it.
func testNotFinite(j job) {
	m, in, out := laplacian(6), whole[float64](j, 36), make([]float64, 36)
	in[11], in[18] = math.Inf(1), math.NaN()
	op := fault.Must(dist.Prepare[float64](j.comm, m, j.on))
	y, x, err := op.MakeVectors()
	j.check(err)
	fill(j, x, in)
	j.check(errors.Join(op.MulVec(y, x), spargo.MulVec(out, fault.Must(spargo.ToCSR[float64](m)), in)))
	expect(j, "the product", y, out, 0)
	j.check(errors.Join(y.Close(), x.Close(), op.Close()))
}

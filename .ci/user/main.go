// User is a program outside the module, which .ci/install builds against an installed
// copy. It solves a Poisson problem, on a GPU if there is one, and saves the matrix.
package main

import (
	"context"
	"errors"
	"log"
	"slices"

	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/solve"
)

func main() {
	if card, err := gpu.Open(); errors.Is(err, gpu.ErrNoDevice) {
		run(device.CPU[float64]())
	} else {
		run(device.GPU[float64](must(card, err)))
	}
}

func run[V any](dev device.Device[float64, V]) {
	const n = 16
	t := must(csr.ConstBanded(n, n, []int{-1, 0, 1}, []float64{-1, 2, -1}))
	a := kron.Sum(t, t, t)
	ones := must(dev.NewVector(slices.Repeat([]float64{1}, n*n*n)))
	x, b := must(dev.MakeVector(n*n*n)), must(dev.MakeVector(n*n*n))
	check(dev.MulVec(b, must(dev.ToCSR(a)), ones))
	must(solve.CG(context.Background(), must(dev.Prepare(a)), x, b, nil))
	check(dev.Axpby(x, -1, ones, 1))
	if worst := must(dev.NormInf(x)); !(worst < 1e-6) {
		log.Fatalf("the solution is off by %g", worst)
	}
	check(mtx.WriteFile("a.mtx", a))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// Kron runs Spargo's main job: a Kronecker product with a diagonal that promotes
// the type, a sum and a product. It uses the GPU if there is one, and checks the
// result against gonum.
//
// Usage:
//
//	go run ./examples/kron [file.mtx]
//
// Without a file, the matrix is a float32 Laplacian on a 200×200 grid.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/mtx"
)

// The job is K = A ⊗ diag(levels), P = K·Kᴴ, H = P + shift·I.
var levels = []complex128{1, 2i, -3, 1 - 1i}

const shift = 0.5i

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, "usage: kron [file.mtx]") }
	if flag.Parse(); flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(os.Stdout, flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "kron:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, path string) error {
	a, err := load(path)
	if err != nil {
		return err
	}
	eval := spargo.Eval
	dev, err := gpu.Open()
	switch {
	case errors.Is(err, gpu.ErrNoDevice):
		fmt.Fprintf(out, "device   CPU, %d threads (no GPU found)\n", runtime.GOMAXPROCS(0))
	case err != nil:
		return err
	default:
		defer dev.Close() // frees every result too
		fmt.Fprintf(out, "device   %s, %s\n", dev.Info().Name, dev.Info().Driver)
		eval = func(m spargo.Matrix) (spargo.Matrix, error) {
			result, err := dev.Eval(m)
			return result, errors.Join(err, dev.Sync())
		}
	}

	// One call would do for the whole expression; these are apart to be timed.
	step := func(name string, m spargo.Matrix) spargo.Matrix {
		if err == nil {
			m, err = timed(out, name, m, eval)
		}
		return m
	}
	err = nil
	k := step("K = A⊗D", kron.Product(step("A", a), diag.New(levels)))
	p := step("P = K·Kᴴ", spargo.Mul(k, spargo.Adjoint(k)))
	n, _ := p.Dims()
	h := step("H = P+σI", spargo.Add(p, spargo.Scale(shift, fill.Identity(n))))
	if err != nil {
		return err
	}
	return check(out, a, h)
}

func load(path string) (spargo.Matrix, error) {
	if path != "" {
		return mtx.ReadFile(path)
	}
	t, err := csr.ConstBanded(200, 200, []int{-1, 0, 1}, []float32{-1, 2, -1})
	return kron.Sum(t, t), err
}

// timed evaluates m twice, because a GPU compiles or loads kernels the first time.
func timed(out io.Writer, name string, m spargo.Matrix, eval func(spargo.Matrix) (spargo.Matrix, error)) (result spargo.Matrix, err error) {
	var ms [2]float64
	for i := range ms {
		start := time.Now()
		if result, err = eval(m); err != nil {
			return nil, err
		}
		ms[i] = time.Since(start).Seconds() * 1000
	}
	rows, cols := result.Dims()
	size := fmt.Sprintf("%d×%d %v", rows, cols, result.Type())
	if sparse, ok := result.(interface{ NNZ() int }); ok {
		size += fmt.Sprintf(", %d entries", sparse.NNZ())
	}
	fmt.Fprintf(out, "%-8s %-44s %8.3f ms (first call %.3f ms)\n", name, size, ms[1], ms[0])
	return result, nil
}

package solve_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/multigrid"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

func multigridWith[T elem.Number](settings *solve.MultigridSettings) maker[T] {
	return func(a spargo.Matrix, like []T) (*solve.Preconditioner[[]T], error) {
		return solve.Multigrid(a, like, settings)
	}
}

func threeBands[T elem.Number](n int, below, on, above T) spargo.Matrix {
	return must(csr.ConstBanded(n, n, []int{-1, 0, 1}, []T{below, on, above}))
}

func heldChain(n int) spargo.Matrix { return threeBands[float32](n, -1, 2, -1) }

func freeChain(n int) spargo.Matrix {
	difference := must(csr.ConstBanded(n-1, n, []int{0, 1}, []float32{-1, 1}))
	return spargo.Mul(spargo.Transpose(difference), difference)
}

func cubeOf(chain spargo.Matrix) spargo.Matrix { return kron.Sum(chain, chain, chain) }

func convection(n int) spargo.Matrix { return kron.Sum(threeBands(n, -2.0, 3, -1), heldChain(n)) }

// laplacianOf returns the Laplacian of the weighted links that list gives.
func laplacianOf(n int, list func(link func(i, j int, weight float64))) spargo.Matrix {
	b := coo.NewBuilder[float64](n, n)
	list(func(i, j int, weight float64) {
		b.Add(i, i, weight)
		b.Add(j, j, weight)
		b.Add(i, j, -weight)
		b.Add(j, i, -weight)
	})
	return must(b.Matrix())
}

// diffusion is an insulated cube with a coefficient in each cell.
func diffusion(n int, coefficient func(x, y, z int) float64) spargo.Matrix {
	cells := make([]float64, n*n*n)
	for i := range cells {
		cells[i] = coefficient(i%n, i/n%n, i/n/n)
	}
	return laplacianOf(len(cells), func(link func(int, int, float64)) {
		for i := range cells {
			for _, stride := range []int{1, n, n * n} {
				if i/stride%n < n-1 {
					link(i, i+stride, 2/(1/cells[i]+1/cells[i+stride]))
				}
			}
		}
	})
}

func randomGraph(n int) spargo.Matrix {
	random := rand.New(rand.NewPCG(1, 2))
	return laplacianOf(n, func(link func(int, int, float64)) {
		for range 4 * n {
			link(random.IntN(n), random.IntN(n), 1)
		}
	})
}

// beam returns a lattice of springs that is held at one end, and its rigid motions.
func beam(width, length int) (a, motions spargo.Matrix) {
	nodes := width * width * length
	b, rows := coo.NewBuilder[float64](3*nodes, 3*nodes), [][]float64{}
	for i := range nodes {
		x, y, z := i%width, i/width%width, i/width/width
		u, v, w := float64(x), float64(y), float64(z)
		rows = append(rows, []float64{1, 0, 0, 0, w, -v}, []float64{0, 1, 0, -w, 0, u}, []float64{0, 0, 1, v, -u, 0})
		for c := range 27 * 9 {
			d, p, q := [3]int{c%3 - 1, c/3%3 - 1, c/9%3 - 1}, c/27%3, c/81
			if d[p]*d[q] == 0 || min(x+d[0], y+d[1]) < 0 || max(x+d[0], y+d[1]) >= width || z+d[2] >= length {
				continue
			}
			b.Add(3*i+p, 3*i+q, float64(d[p]*d[q]))
			if z+d[2] >= 0 {
				b.Add(3*i+p, 3*(i+d[0]+width*(d[1]+width*d[2]))+q, -float64(d[p]*d[q]))
			}
		}
	}
	return must(b.Matrix()), dense.Of(rows)
}

func TestMultigridBarelySlowsOnFinerGrids(t *testing.T) {
	for name, grids := range map[string][2]spargo.Matrix{
		"cube":   {cubeOf(heldChain(16)), cubeOf(heldChain(64))},
		"square": {kron.Sum(heldChain(64), heldChain(64)), kron.Sum(heldChain(512), heldChain(512))},
	} {
		coarse, fine := cgIterations(t, multigridWith[float64](nil), grids[0]), cgIterations(t, multigridWith[float64](nil), grids[1])
		if t.Log(name, coarse, fine); fine > coarse+3 || fine > 15 {
			t.Errorf("%s: CG took %d iterations, and %d with 64 times the rows", name, coarse, fine)
		}
	}
}

func TestMultigridTakesHardMatrices(t *testing.T) {
	random, chain, mass := rand.New(rand.NewPCG(3, 4)), heldChain(80), threeBands(80, 1.0, 4, 1)
	pieces := slices.Repeat([]spargo.Matrix{spargo.Scale(0.1, spargo.Convert(freeChain(7), promote.Float64))}, 300)
	steps := make([]float64, 1000)
	for i := range steps {
		steps[i] = float64(i + 1)
	}
	for _, c := range []struct {
		name string
		a    spargo.Matrix
		most int
	}{
		{"negative definite", spargo.Scale(-1, cubeOf(heldChain(20))), 12},
		{"anisotropic", kron.Sum(chain, spargo.Scale(1e-4, chain)), 12},
		{"anisotropic elements", spargo.Add(kron.Product(chain, mass), spargo.Scale(1e-4, kron.Product(mass, chain))), 15},
		{"islands", diffusion(24, func(x, y, z int) float64 { return math.Pow(1e6, float64(x/5%2*(y/5%2)*(z/5%2))) }), 20},
		{"random coefficients", diffusion(24, func(int, int, int) float64 { return math.Pow(1e6, random.Float64()) }), 25},
		{"singular", cubeOf(freeChain(24)), 12},
		{"singular and small", freeChain(30), 2},
		{"many singular pieces", spargo.BlockDiag(append(pieces, cubeOf(freeChain(12)))...), 12},
		{"isolated and empty rows", spargo.BlockDiag(fill.Identity(500), cubeOf(heldChain(12)), fill.Zero(9, 9)), 12},
		{"diagonal", diag.New(steps), 1},
		{"no strong links", kron.Product(mass, mass), 12},
		{"hub", spargo.Add(cubeOf(heldChain(20)), laplacianOf(8000, func(link func(int, int, float64)) {
			for i := range 8000 {
				link(4000, i, 0.01)
			}
		})), 12},
		{"random graph", randomGraph(20000), 12},
		{"tiny", spargo.Scale(1e-100, spargo.Convert(cubeOf(heldChain(16)), promote.Float64)), 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := cgIterations(t, multigridWith[float64](nil), c.a)
			if t.Log(got); got > c.most {
				t.Errorf("CG took %d iterations, want at most %d", got, c.most)
			}
		})
	}
}

func TestMultigridTakesConvection(t *testing.T) {
	for _, speed := range []float64{0.1, 0.5, 1, 2, 5, 100} {
		a := kron.Sum(threeBands(100, -1-speed, 2+speed, -1), threeBands(100, -1, 2+speed/3, -1-speed/3))
		got := iterationsOf(t, solve.GMRES[[]float64], multigridWith[float64](nil), a)
		if t.Log(got); got > 35 {
			t.Errorf("at speed %g, GMRES took %d iterations", speed, got)
		}
	}
}

func TestMultigridInEveryType(t *testing.T) {
	turn := complex64(cmplx.Rect(1, 0.02))
	singular, magnetic := cubeOf(freeChain(20)), cubeOf(threeBands(20, -turn, 2, -1/turn))
	for name, got := range map[string]int{
		"float32":             cgIterations(t, multigridWith[float32](nil), singular),
		"complex64":           cgIterations(t, multigridWith[complex64](nil), magnetic),
		"complex128":          cgIterations(t, multigridWith[complex128](nil), magnetic),
		"real with complex64": cgIterations(t, multigridWith[complex64](nil), singular),
		"complex and shifted": iterationsOf(t, solve.GMRES[[]complex128], multigridWith[complex128](nil), spargo.Add(singular, fill.Diag(8000, 0.01i))),
	} {
		if got > 14 {
			t.Errorf("%s took %d iterations", name, got)
		}
	}
}

func TestMultigridIsHermitianAndDefinite(t *testing.T) {
	const n = 700 // which gives three levels
	turn := cmplx.Rect(1, 0.1)
	for _, sweeps := range []int{1, 3, 8} {
		m := inverseOf(t, multigridWith[complex128](&solve.MultigridSettings{Sweeps: sweeps}),
			kron.Sum(threeBands(n/2, -turn, 2, -1/turn), spargo.Scale(0.01, heldChain(2))))
		if off := largestOf(spargo.Sub(m, spargo.Adjoint(m))) / largestOf(m); !(off < 1e-11) {
			t.Errorf("with %d sweeps, M and Mᴴ differ by %g", sweeps, off)
		}
		cells := must(spargo.ToDense[float64](spargo.Real(m))).Raw()
		if !new(mat.Cholesky).Factorize(mat.NewSymDense(n, cells)) {
			t.Errorf("with %d sweeps, M is not positive definite", sweeps)
		}
	}
}

func TestMultigridUsesTheNullSpace(t *testing.T) {
	a, motions := beam(6, 48)
	iterations := func(vectors spargo.Matrix) int {
		return cgIterations(t, multigridWith[float64](&solve.MultigridSettings{BlockSize: 3, NullSpace: vectors}), a)
	}
	shifts, rigid, repeated := iterations(nil), iterations(motions), iterations(spargo.HStack(motions, spargo.Scale(1e200, motions)))
	if t.Log(shifts, rigid, repeated); rigid > 20 || rigid > shifts/3 || repeated > 20 {
		t.Errorf("CG took %d iterations with translations, %d with rigid motions, and %d with those twice", shifts, rigid, repeated)
	}
	// A change of gauge hides the constant.
	phases := make([]complex128, 8000)
	for i := range phases {
		phases[i] = cmplx.Rect(1, float64(i*i))
	}
	gauged := spargo.Mul(diag.New(phases), cubeOf(heldChain(20)), spargo.Conj(diag.New(phases)))
	if got := cgIterations(t, multigridWith[complex128](&solve.MultigridSettings{NullSpace: must(dense.New(8000, 1, phases))}), gauged); got > 12 {
		t.Errorf("CG took %d iterations with a complex vector", got)
	}
}

func TestMultigridLevelsStaySparse(t *testing.T) {
	levels, entries := multigrid.Build(cpu.Device{}, expr.Of(randomGraph(50000)), promote.Float64, multigrid.Settings{}), 0
	for _, l := range levels {
		entries += l.A.Len
	}
	if len(levels) < 2 || entries > 3*levels[0].A.Len {
		t.Errorf("%d levels have %d entries, and the finest has %d", len(levels), entries, levels[0].A.Len)
	}
}

func TestMultigridRepeatsOnAnyThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	a, x := diffusion(30, func(int, int, int) float64 { return random.ExpFloat64() }), make([]float64, 27000)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	cycle := func(threads int) []float64 {
		defer spargo.SetThreads(spargo.SetThreads(threads))
		y := make([]float64, len(x))
		if err := must(solve.Multigrid(a, x, nil)).MulVec(y, x); err != nil {
			t.Fatal(err)
		}
		return y
	}
	if !slices.Equal(cycle(1), cycle(0)) {
		t.Error("one thread and all give different cycles")
	}
}

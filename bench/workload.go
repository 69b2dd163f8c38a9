package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// workload names the matrix that a group of rows shares. README.md says what
// size means for each kind.
type workload struct {
	kind string
	size int
	file spargo.Matrix // set if kind is a file's name
	elem promote.Type  // if set, the type whatever is asked for
	// storedAs is the kind of a swept shape. All else that is sparse is CSR.
	storedAs string
	// phases makes the vectors complex, and leaves the matrix as it is.
	phases bool
}

func (w workload) String() string {
	if w.file != nil {
		return w.kind
	}
	return fmt.Sprintf("%s-%d", w.series(), w.size)
}

// series names the workload at all of its sizes.
func (w workload) series() string {
	if w.storedAs != "" {
		return fmt.Sprintf("%s-%s-%v", w.kind, w.storedAs, w.elem)
	}
	return w.kind
}

// typeFor returns the workload's element type when t is asked for.
func (w workload) typeFor(t promote.Type) promote.Type {
	if w.elem != promote.Neutral {
		return w.elem
	}
	if w.kind == "lindblad" || w.file != nil && w.file.Type().IsComplex() {
		return promote.Result(t, promote.NeutralComplex)
	}
	return t
}

// models are the workloads that are expressions over small factors, each of
// which goes through place. peers/models.py defines the first four
// independently.
var models = map[string]func(size int, place formFunc) spargo.Matrix{
	"poisson7":   poisson7,
	"heisenberg": heisenberg,
	"lindblad":   lindblad,
	"zeeman":     zeeman,
	"longrange":  longRange,
	"mixed":      mixedSpins,
	"lattice":    lattice,
	"jaynes":     jaynesCummings,
	"pauli":      pauliChain,
}

// generate returns a workload that is not a model, on the host.
func generate[T elem.Number](w workload) spargo.Matrix {
	if w.file != nil {
		return must(spargo.ToCSR[T](spargo.Convert(w.file, promote.Of[T]())))
	}
	if w.isShape() {
		return shaped[T](w)
	}
	switch n := w.size; w.kind {
	case "stencil27":
		return withNoise[T](stencil27(n))
	case "elastic":
		return withNoise[T](kron.Product(stencil27(n), must(dense.New(3, 3, slices.Repeat([]float32{1}, 9)))))
	case "rmat":
		return rmat[T](n)
	case "mesh":
		return mesh[T](1 << n)
	case "elements":
		return elements[T](n)
	case "random":
		return randomSparse[T](n)
	case "dense":
		return must(dense.New(n, n, noise[T](valueStream, n*n)))
	}
	panic("unknown workload " + w.kind)
}

func secondDifference(n int) spargo.Matrix {
	return must(csr.ConstBanded(n, n, []int{-1, 0, 1}, []float32{-1, 2, -1}))
}

func poisson7(n int, place formFunc) spargo.Matrix {
	t := place(secondDifference(n))
	return kron.Sum(t, t, t)
}

// heisenberg needs an even number of spins, so that the diagonal has no zeros to prune.
func heisenberg(spins int, place formFunc) spargo.Matrix {
	iy := dense.Of([][]float64{{0, 1}, {-1, 0}}) // Y⊗Y = −iY⊗iY keeps the chain real
	pair := spargo.Add(spargo.Sub(kron.Product(pauliX, pauliX), kron.Product(iy, iy)), kron.Product(pauliZ, pauliZ))
	bond := place(spargo.Prune(pair, 0))

	terms := make([]spargo.Matrix, spins-1)
	for i := range terms {
		terms[i] = kron.Product(fill.Identity(1<<i), bond, fill.Identity(1<<(spins-i-2)))
	}
	return spargo.Add(terms...)
}

// zeeman puts the chain in a field, which splits its multiplets: the peers'
// eigensolvers can miss the copies of a repeated eigenvalue.
func zeeman(spins int, place formFunc) spargo.Matrix {
	field := slices.Repeat([]spargo.Matrix{place(spargo.Scale(0.125, pauliZ))}, spins)
	return spargo.Add(heisenberg(spins, place), kron.Sum(field...))
}

// lindblad acts on the density matrix with its columns stacked.
func lindblad(cavities int, place formFunc) spargo.Matrix {
	const chi, kappa, gamma = 0.4 * math.Pi, 0.2 * math.Pi, 0.01
	band := func(offset int, values ...float64) spargo.Matrix {
		return place(spargo.Prune(must(csr.Banded(3, 3, []int{offset}, [][]float64{values})), 0))
	}
	lower, raise := band(1, 1, math.Sqrt2), band(-1, 1, math.Sqrt2)
	number, pairs := band(0, 0, 1, 2), band(0, 0, 0, 2)
	dims := slices.Repeat([]int{3}, cavities)

	var energy, decay, jumps []spargo.Matrix
	for i := range cavities {
		a := kron.Embed(dims, i, lower)
		energy = append(energy, spargo.Scale(chi, kron.Embed(dims, i, pairs)))
		decay = append(decay, kron.Embed(dims, i, number))
		jumps = append(jumps, kron.Product(a, a))
		for j := range cavities {
			if j != i {
				energy = append(energy, spargo.Scale(kappa, spargo.Mul(kron.Embed(dims, j, raise), a)))
			}
		}
	}
	g := spargo.Add(spargo.Scale(-1i, spargo.Add(energy...)), spargo.Scale(-gamma/2, spargo.Add(decay...)))
	return spargo.Add(kron.Sum(spargo.Conj(g), g), spargo.Scale(gamma, spargo.Add(jumps...)))
}

func stencil27(n int) spargo.Matrix {
	t := secondDifference(n)
	return kron.Product(t, t, t)
}

// withNoise returns the pattern with random values.
func withNoise[T elem.Number](pattern spargo.Matrix) spargo.Matrix {
	m := must(spargo.ToCSR[T](pattern))
	return must(m.WithValues(noise[T](valueStream, m.NNZ())))
}

// rmat returns triplets, which the device under test sorts.
func rmat[T elem.Number](scale int) spargo.Matrix {
	// Where the quadrants end, for a 16-bit number: 0.57, 0.76 and 0.95.
	const a, ab, abc = 57 << 16 / 100, 76 << 16 / 100, 95 << 16 / 100
	n := 1 << scale
	rows, cols := store.Make[int32](16*n), store.Make[int32](16*n)
	par.For(16*n, scale, func(lo, hi int) {
		for e := lo; e < hi; e++ {
			var i, j, random uint64
			for level := range scale {
				if level%4 == 0 {
					random = patternStream.bits(8*e + level/4)
				}
				r := random & 0xffff
				random >>= 16
				// Sign bits stand in for comparisons, whose branches would be unpredictable.
				pastA, pastB, pastC := (a-r)>>63, (ab-r)>>63, (abc-r)>>63
				i, j = i<<1|pastB, j<<1|(pastA^pastB^pastC)
			}
			rows[e], cols[e] = int32(permute(int(i), n)), int32(permute(int(j), n))
		}
	})
	return must(coo.New(n, n, rows, cols, noise[T](valueStream, 16*n)))
}

// elements returns the triplets of n³ cubes, cube by cube, each of which couples
// all of its eight corners.
func elements[T elem.Number](n int) spargo.Matrix {
	side, count := n+1, n*n*n*64
	rows, cols := store.Make[int32](count), store.Make[int32](count)
	corner := func(c int) int { return (c>>2*side+c>>1&1)*side + c&1 }
	par.For(n*n*n, 64, func(lo, hi int) {
		for cube := lo; cube < hi; cube++ {
			first := (cube/n/n*side+cube/n%n)*side + cube%n
			for pair := range 64 {
				rows[64*cube+pair], cols[64*cube+pair] = int32(first+corner(pair/8)), int32(first+corner(pair%8))
			}
		}
	})
	points := side * side * side
	return must(coo.New(points, points, rows, cols, noise[T](valueStream, count)))
}

// randomSparse returns a matrix 0.8 times as wide as it is high, with about a
// fifth of its cells stored.
func randomSparse[T elem.Number](rows int) spargo.Matrix {
	cols := rows * 4 / 5
	cells := noise[T](valueStream, rows*cols)
	for e := range cells {
		if patternStream.uniform(e) >= -0.6 {
			cells[e] = 0
		}
	}
	return must(spargo.ToCSR[T](must(dense.New(rows, cols, cells))))
}

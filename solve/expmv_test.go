package solve_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

// exactEvolution sums the series of exp(t·a)·x with so many bits that none of the result's cancel.
func exactEvolution(a *csr.Matrix[float64], t float64, x []float64) []float64 {
	ptr, idx, val := a.Raw()
	reach := 0.0
	for i := range x {
		reach = max(reach, math.Abs(t)*floats.Norm(val[ptr[i]:ptr[i+1]], 1))
	}
	long := func(values ...float64) []big.Float {
		v := make([]big.Float, len(values))
		for i := range v {
			v[i].SetPrec(uint(128 + 1.5*reach)).SetFloat64(values[i])
		}
		return v
	}
	sum, term, next, product := long(x...), long(x...), long(x...), &long(0)[0]
	for k := 1.0; k < 3*reach+100; k++ {
		factor := &long(t)[0]
		factor.Quo(factor, big.NewFloat(k))
		for i := range next {
			next[i].SetInt64(0)
			for e := ptr[i]; e < ptr[i+1]; e++ {
				next[i].Add(&next[i], product.Mul(&term[idx[e]], big.NewFloat(val[e])))
			}
			sum[i].Add(&sum[i], next[i].Mul(&next[i], factor))
		}
		term, next = next, term
	}
	y := make([]float64, len(x))
	for i := range y {
		y[i], _ = sum[i].Float64()
	}
	return y
}

// evolutionProblem has values that single precision holds.
type evolutionProblem struct {
	a       *csr.Matrix[float64]
	t       float64
	x, want []float64
}

var starts = map[string]func(i, n int, r *rand.Rand) float64{
	"noise":  func(_, _ int, r *rand.Rand) float64 { return r.NormFloat64() },
	"ones":   func(int, int, *rand.Rand) float64 { return 1 },
	"zigzag": func(i, _ int, _ *rand.Rand) float64 { return float64(1 - i%2*2) },
	"wave":   func(i, _ int, _ *rand.Rand) float64 { return math.Sin(float64(i + 1)) },
	"last":   func(i, n int, _ *rand.Rand) float64 { return float64((i + 1) / n) },
	"fading": func(i, _ int, _ *rand.Rand) float64 { return math.Pow(-0.5, float64(i)) },
	"pulse":  func(i, n int, _ *rand.Rand) float64 { return math.Exp(-math.Pow(float64(8*i-4*n)/float64(n), 2)) },
}

func newEvolutionProblem(n int, bands [3]float64, t float64, start string) evolutionProblem {
	p, r := evolutionProblem{a: must(csr.ConstBanded(n, n, []int{-1, 0, 1}, bands[:])), t: t}, rand.New(rand.NewPCG(1, 2))
	for i := range n {
		p.x = append(p.x, float64(float32(starts[start](i, n, r))))
	}
	p.want = exactEvolution(p.a, t, p.x)
	return p
}

// evolveIn returns ExpMV's result and its true error. Complex types get the operator
// over i, and the time times i.
func evolveIn[T elem.Number](t *testing.T, p evolutionProblem, settings solve.ExpSettings) (solve.ExpResult, float64, error) {
	var y []T
	for _, v := range p.x {
		y = append(y, elem.Narrow[T](complex(v, 0)))
	}
	a, time := spargo.Convert(p.a, promote.Of[T]()), complex(p.t, 0)
	if promote.Of[T]().IsComplex() {
		a, time = spargo.Scale(-1i, a), time*1i
	}
	result, err := solve.ExpMV(t.Context(), must(spargo.Prepare[T](a)), y, time, y, &settings)
	distance := 0.0
	for i, v := range y {
		distance = math.Hypot(distance, math.Hypot(real(elem.Widen(v))-p.want[i], imag(elem.Widen(v))))
	}
	return result, distance / max(floats.Norm(p.x, 2), floats.Norm(p.want, 2)), err
}

// An answer is within the tolerance, or else refused. Only a problem that magnifies
// rounding past the tolerance may be refused.
func TestEvolutionMeetsItsToleranceOrSaysSo(t *testing.T) {
	const never, inSingle, always = 0, 1, 2 // where the problem may be refused
	for _, c := range []struct {
		name    string
		n       int
		bands   [3]float64
		t       float64
		start   string
		refused int
	}{
		{"Jordan block", 60, [3]float64{0, 1, 1}, 20, "zigzag", never},
		{"Jordan block", 60, [3]float64{0, -1, 4}, 54, "last", inSingle},
		{"Jordan block", 60, [3]float64{0, 0, 1}, 17, "noise", never},
		{"Jordan block backward", 60, [3]float64{0, 0, 1}, -17, "pulse", inSingle},
		{"Jordan block backward", 60, [3]float64{0, -1, 1}, -36, "pulse", inSingle},
		{"small Jordan block", 38, [3]float64{0, -1, 4}, 8, "fading", inSingle},
		{"eigenvector but for 2⁻⁶⁰", 60, [3]float64{0, -1, 4}, 49, "fading", always},
		{"eigenvector but for 2⁻⁶⁰", 60, [3]float64{0, 0, 1}, 46, "fading", always},
		{"growth and then decay", 60, [3]float64{0, -1, 1.5}, 120, "noise", inSingle},
		{"growth and then decay", 20, [3]float64{-0.25, -1, 2}, 20, "last", inSingle},
		{"convection", 100, [3]float64{1.875, -2, 0.125}, 40, "pulse", never},
		{"convection past the stable mesh", 100, [3]float64{-0.75, -0.5, 1.25}, 50, "wave", never},
		{"convection backward", 100, [3]float64{1.5, -2, 0.5}, -4, "pulse", inSingle},
		{"diffusion backward", 150, [3]float64{1, -2, 1}, -4, "pulse", inSingle},
		{"diffusion backward", 100, [3]float64{1, -2, 1}, -7, "noise", never},
	} {
		p := newEvolutionProblem(c.n, c.bands, c.t, c.start)
		try := func(evolve func(*testing.T, evolutionProblem, solve.ExpSettings) (solve.ExpResult, float64, error), epsilon float64, set solve.ExpSettings) {
			result, distance, err := evolve(t, p, set)
			met := err == nil && distance <= set.Tolerance && result.Error <= set.Tolerance
			refused := errors.Is(err, solve.ErrStagnated) && result.Error > set.Tolerance
			mayRefuse := c.refused == always || c.refused == inSingle && epsilon > 1e-8
			if honest := met || refused && mayRefuse; !honest || result.Reached != 1 {
				t.Errorf("%s from %s, with ε = %g and %+v: off by %.2g with %+v, %v", c.name, c.start, epsilon, set, distance, result, err)
			}
		}
		try(evolveIn[float64], 0x1p-52, solve.ExpSettings{Tolerance: 1e-3})
		for _, basis := range []int{4, 6, 8, 12} {
			try(evolveIn[float64], 0x1p-52, solve.ExpSettings{Tolerance: 1e-5, Basis: basis})
		}
		try(evolveIn[float64], 0x1p-52, solve.ExpSettings{Tolerance: 1e-8})
		try(evolveIn[complex128], 0x1p-52, solve.ExpSettings{Tolerance: 1e-8})
		if floats.Norm(p.want, 2) < 1e30 {
			try(evolveIn[float32], 0x1p-23, solve.ExpSettings{Tolerance: 1e-4})
			try(evolveIn[complex64], 0x1p-23, solve.ExpSettings{Tolerance: 1e-4})
		}
	}
}

// An operator that lengthens no vector needs the time covered only once.
func TestCalmEvolutionIsNotRepeated(t *testing.T) {
	for _, bands := range [][3]float64{{1, -2, 1}, {-1, 0, 1}} {
		p, covered := newEvolutionProblem(100, bands, 30, "noise"), 0
		_, distance, err := evolveIn[complex128](t, p, solve.ExpSettings{Progress: func(now solve.Progress) {
			if now.Fraction > 0 && now.Residual == 0 {
				covered++
			}
		}})
		if err != nil || distance > 1e-8 || covered > 0 {
			t.Errorf("%v: off by %.2g, with %d products at the start of a second passage, %v", bands, distance, covered, err)
		}
	}
}

package solve_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/solve"
)

// applied returns m times a fixed vector.
func applied[T elem.Number](t *testing.T, m *solve.Preconditioner[[]T], n int) []T {
	t.Helper()
	x, y := make([]T, n), make([]T, n)
	for i := range x {
		x[i] = elem.Narrow[T](complex(math.Sin(float64(i*i)), math.Cos(float64(i))))
	}
	if err := m.MulVec(y, x); err != nil {
		t.Fatal(err)
	}
	return y
}

func ripples(phase float64) spargo.Matrix {
	return diffusion(16, func(x, y, z int) float64 { return math.Pow(3, math.Sin(float64(x+2*y+z)/4+phase)) })
}

// Multigrid's transfers do not depend on the scale, and a power of 2 rounds nothing.
func TestUpdateEqualsBuildingAgain(t *testing.T) {
	held := spargo.Add(ripples(0), fill.Identity(4096))
	drifted := spargo.Add(ripples(1), fill.Identity(4096))
	springs, motions := beam(4, 24)
	for name, c := range map[string]struct {
		build    maker[complex128]
		from, to spargo.Matrix
	}{
		"Jacobi":                  {solve.Jacobi[[]complex128], held, drifted},
		"ILU0":                    {solve.ILU0[[]complex128], held, spargo.Scale(1i, drifted)},
		"IC0":                     {solve.IC0[[]complex128], held, drifted},
		"Multigrid":               {multigridWith[complex128](nil), held, spargo.Scale(0x1p-80, held)},
		"Multigrid, singular":     {multigridWith[complex128](nil), ripples(0), spargo.Scale(0x1p80, ripples(0))},
		"Multigrid, now complex":  {multigridWith[complex128](nil), heldChain(9), spargo.Scale(1i, heldChain(9))},
		"Multigrid, of one level": {multigridWith[complex128](nil), fill.Identity(300), spargo.Scale(3, fill.Identity(300))},
		"Multigrid, with motions": {multigridWith[complex128](&solve.MultigridSettings{BlockSize: 3, NullSpace: motions}), springs, spargo.Scale(4, springs)},
	} {
		n, _ := c.from.Dims()
		like := make([]complex128, n)
		m, want := must(c.build(c.from, like)), applied(t, must(c.build(c.to, like)), n)
		if err := m.Update(c.to); err != nil || !slices.Equal(applied(t, m, n), want) {
			t.Errorf("%s differs from a new one, with the error %v", name, err)
		}
		for kind, bad := range map[error]spargo.Matrix{spargo.ErrShape: fill.Identity(n + 1), spargo.ErrData: spargo.Scale(math.NaN(), c.from)} {
			if err := m.Update(bad); !errors.Is(err, kind) || !slices.Equal(applied(t, m, n), want) {
				t.Errorf("%s has changed, or the error %v is not %v", name, err, kind)
			}
		}
		if err := errors.Join(m.Close(), m.Update(c.to)); !errors.Is(err, spargo.ErrClosed) {
			t.Errorf("%s, closed: %v", name, err)
		}
	}
	if err := new(solve.Preconditioner[[]float64]).Update(held); !errors.Is(err, spargo.ErrData) {
		t.Errorf("one that was never made: %v", err)
	}
}

func TestUpdatedMultigridFollowsDriftingValues(t *testing.T) {
	shifted := func(a spargo.Matrix, by complex128) spargo.Matrix {
		return spargo.Add(a, spargo.Scale(by, fill.Identity(4096)))
	}
	b := applied(t, must(solve.Jacobi(fill.Identity(4096), make([]complex128, 4096))), 4096)
	iterations := func(a spargo.Matrix, m *solve.Preconditioner[[]complex128]) int {
		op := must(spargo.Prepare[complex128](a))
		return must(solve.GMRES(t.Context(), op, make([]complex128, 4096), b, &solve.Settings[[]complex128]{Preconditioner: m})).Iterations
	}
	for _, first := range []spargo.Matrix{ripples(0), shifted(ripples(0), 0.01i)} {
		m := must(solve.Multigrid(first, b, nil))
		for step, a := range []spargo.Matrix{shifted(ripples(0.5), 0.01), shifted(ripples(3), 0.1i), spargo.Add(ripples(1), fill.Identity(4096))} {
			if err := m.Update(a); err != nil {
				t.Fatal(err)
			}
			if got, fresh := iterations(a, m), iterations(a, must(solve.Multigrid(a, b, nil))); got > fresh*3/2 {
				t.Errorf("step %d took %d iterations, and %d with a new preconditioner", step, got, fresh)
			}
		}
	}
}

func TestUpdatedChebyshevFollowsItsOperators(t *testing.T) {
	from, to, like := cubeOf(heldChain(16)), spargo.Add(ripples(0), fill.Identity(4096)), make([]float64, 4096)
	op, inner := must(spargo.Prepare[float64](from)), must(solve.Jacobi(from, like))
	m := must(solve.Chebyshev(op, inner, like, nil))
	err := errors.Join(op.Update(to), inner.Update(to), m.Update(nil))
	if err != nil || !slices.Equal(applied(t, m, 4096), applied(t, must(solve.Chebyshev(op, must(solve.Jacobi(to, like)), like, nil)), 4096)) {
		t.Errorf("it differs from a new one, with the error %v", err)
	}
}

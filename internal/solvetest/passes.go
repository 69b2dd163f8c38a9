package solvetest

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// passes compares random programs, which the space fuses, with the same one step at a time.
func (p Place[T, V]) passes(t *testing.T) {
	for _, n := range []int{0, 1, 15, 17, 511, 1025, 2048, 4099, 9001} {
		p.program(t, n, rand.New(rand.NewPCG(uint64(n), 2)))
	}
	p.scalars(t)
	p.products(t)
}

// products checks a product with the sum after it, which a device may fuse.
func (p Place[T, V]) products(t *testing.T) {
	for _, side := range []int{3, 70} {
		a := spargo.Scale(0.5, kron.Sum(p.own(bands(side, 1, 2+1i, 3)), p.own(bands(side+1, -1, 1i, 0.5))))
		x := p.noise(side*(side+1), 12)
		want, tolerance := times(a, x), p.byPrecision(1e-14, 1e-6)
		for _, strategy := range []spargo.Strategy{spargo.MatrixFree, spargo.Assembled} {
			y := p.zeros(len(x))
			s, out := space.Open(y)
			sum := s.ApplyDot(space.Calling[V](p.Prepare(a, strategy)), out, s.Adopt(p.vector(x...)))
			needNear(t, "the sum", s.Value(sum.Add(sum)), 2*cmplxs.Dot(x, want), tolerance*norm(x)*norm(want))
			needAtMost(t, "the product's error", norm(minus(p.read(y), want)), tolerance*norm(want))
			must(0, s.Close())
		}
	}
}

func (p Place[T, V]) program(t *testing.T, n int, r *rand.Rand) {
	const count = 4
	var (
		users   [count]V
		vectors [count]*space.Vector
		want    [count][]complex128
		sums    []complex128
	)
	s, _ := space.Open(p.zeros(n))
	defer s.Close()
	for i := range count {
		want[i] = p.noise(n, uint64(i))
		users[i] = p.vector(want[i]...)
		vectors[i] = s.Adopt(users[i])
	}
	scalar := func() complex128 {
		return elem.Round([]complex128{0, 1, -0.5, 0.25 + 0.5i}[r.IntN(4)], promote.Of[T]())
	}
	var pending []space.Scalar
	for range 60 {
		y, x, z, a, b := r.IntN(count), r.IntN(count), r.IntN(count), scalar(), scalar()
		next := make([]complex128, n)
		switch r.IntN(8) {
		case 0:
			s.Multiply(vectors[y], vectors[x], vectors[z])
			cmplxs.MulTo(next, want[x], want[z])
		case 1:
			s.CopyIf(s.Const(a), vectors[y], vectors[x])
			if next = want[y]; a != 0 {
				next = want[x]
			}
		case 2:
			s.Draw(vectors[y], 7)
			for i := range next {
				next[i] = re(step.Noise(uint64((step.Noise(7)+1)*0x1p50) + uint64(i)))
			}
		case 3, 4:
			pending, sums = append(pending, s.Dot(vectors[x], vectors[z])), append(sums, cmplxs.Dot(want[x], want[z]))
			continue
		default:
			s.Set(vectors[y], vectors[x].Times(s.Const(a)), vectors[z].Times(s.Const(b)))
			cmplxs.AddScaledTo(next, scaled(a, want[x]), b, want[z])
		}
		want[y] = next
	}
	s.Record(pending...)
	tolerance := p.byPrecision(1e-12, 1e-4)
	for i, sum := range s.Records() {
		needNear(t, "a sum", sum, sums[i], tolerance*(cmplx.Abs(sums[i])+float64(n)))
	}
	for i := range count {
		needAtMost(t, "a vector's error", norm(minus(p.read(users[i]), want[i])), tolerance*(norm(want[i])+1))
	}
}

func (p Place[T, V]) scalars(t *testing.T) {
	s, v := space.Open(p.vector(3, 4))
	defer s.Close()
	five, c, zero := s.Dot(v, v).Sqrt(), s.Const(3-4i), s.Real(0)
	long := five
	for range 2 * step.MostRecords / 32 { // past every limit of a pass
		long = long.Add(s.Real(1))
		for range 33 {
			s.Record(long)
		}
	}
	if records := s.Records(); len(records) != 33*256 || records[0] != 6 || records[len(records)-1] != 261 {
		t.Errorf("%d records run from %v to %v", len(records), records[0], records[len(records)-1])
	}
	five = s.Dot(v, v).Sqrt()
	cases := map[space.Scalar]complex128{
		five.Add(c): 8 - 4i, five.Sub(c): 2 + 4i, c.Mul(c): -7 - 24i, five.Div(c): 0.6 + 0.8i, c.Div(five): 0.6 - 0.8i, c.Div(zero): 0,
		c.Real(): 3, five.Neg().Sqrt(): 0, c.Abs(): 5, c.Scale(0x1p600).Hypot(s.Real(12 * 0x1p600)).Scale(0x1p-600): 13,
		c.Less(five): 1, five.Less(five): 0, s.Real(math.NaN()).Less(five): 0, five.Min(c): 3 - 4i, five.Max(zero): 5,
		five.If(c): 5, s.Real(math.NaN()).If(zero): 0,
	}
	for scalar, want := range cases {
		needNear(t, "a scalar", s.Value(scalar), want, 1e-14)
	}
}

package solve

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// krylov is Lanczos's method with Wu and Simon's thick restarts, for the one extreme
// pair that is orthogonal to those found.
type krylov struct {
	*eigenproblem
	found    []*space.Vector
	thorough bool // each vector is made orthogonal to all before it

	t     *mat.SymDense // the operator in the basis, with room for the next vector's coupling
	order int           // how many vectors t covers
	kept  int           // Ritz vectors at the start of the basis
	ritz  mat.EigenSym
}

// converge starts from vector 0 of the basis, and leaves the Ritz vector there.
// Converged means only that it is time to measure that vector.
func (k *krylov) converge() Stop {
	size := min(k.size, k.v.like.Total()-len(k.found))
	k.t, k.pace = mat.NewSymDense(1, nil), pace{}
	stop, first, restarts := k.interruption(), math.NaN(), 0
	for stop == goesOn {
		if k.order == size {
			k.restart(size / 4)
			restarts++
		}
		steps, closed := k.extend(min(k.order+k.longBatch(), size))
		if !isFinite(mat.Sum(k.t)) || !k.ritz.Factorize(k.t.SliceSym(0, k.order), true) {
			k.order, stop = 0, NotFinite
			break
		}
		values := k.ritz.RawValues()
		k.normA = max(k.normA, -values[0], values[k.order-1])
		value, residual := values[k.index(0)], math.Abs(k.coupling(0))
		// The residuals of all pairs leak into each later one.
		target := 0.9 * k.target(value) / math.Sqrt(float64(len(k.wanted)))
		if math.IsNaN(first) {
			first = residual
		}
		k.pace.note(steps, residual, target)
		for range steps {
			k.count(residual, target, k.magnitude(value), (float64(len(k.found))+min(1, descent(first, residual, target)))/float64(len(k.wanted)))
		}
		// A pair that has converged at the far end comes back as copies, which crowd the
		// basis. A short search is over before it would pay to prevent that.
		crowded := !k.thorough && restarts > 1 && k.order == size && math.Abs(k.coupling(size-1)) < math.Sqrt(k.Epsilon())*k.normA
		if residual <= target || closed || crowded || k.order == k.v.like.Total()-len(k.found) {
			stop = Converged
		} else {
			stop = k.interruption()
		}
	}
	if k.order > 0 {
		k.v.combine(k.v.at(0), k.coefficients(0))
	}
	return stop
}

// extend grows the basis until t has the given order, or the basis is closed: the
// operator maps it into itself.
func (k *krylov) extend(end int) (steps int, closed bool) {
	v, beta := &k.v, k.Real(k.t.At(max(k.order-1, 0), k.order))
	const symmetryStep = 1
	k.t = k.t.GrowSym(end - k.order).(*mat.SymDense)
	for j := k.order; j < end; j++ {
		w := v.at(j + 1)
		alpha := k.ApplyDot(k.a, w, v.at(j)).Real()
		if k.Record(alpha); j == symmetryStep && k.kept == 0 {
			k.Record(k.Dot(v.at(0), w))
		}
		k.Add(w, v.at(j).Times(alpha.Neg()))
		if j > k.kept {
			k.Add(w, v.at(j-1).Times(beta.Neg()))
		}
		for i := 0; i < j && j == k.kept; i++ {
			k.Add(w, v.at(i).Times(k.Real(-k.t.At(i, j))))
		}
		if v.project(w, k.found, false); k.thorough {
			v.project(w, v.vectors[:j+1], false)
			v.project(w, k.found, false)
		}
		beta = v.normalize(w)
	}
	for records := k.Records(); k.order < end && !closed; steps++ {
		j, alpha := k.order, real(records[0])
		if records = records[1:]; j == symmetryStep && k.kept == 0 {
			k.needHermitian(records[0], math.Hypot(alpha, real(records[1])))
			records = records[1:]
		}
		beta := real(records[0])
		k.t.SetSym(j, j, alpha)
		k.t.SetSym(j, j+1, beta)
		k.normA = max(k.normA, math.Abs(alpha), beta)
		k.order, records, closed = j+1, records[1:], beta <= 8*k.Epsilon()*k.normA
	}
	return steps, closed
}

// needHermitian compares v₀ᴴ·A·v₁ with its mirror image. The first step leaves v₁
// the less orthogonal to v₀ the shorter it is.
func (k *krylov) needHermitian(above complex128, size float64) {
	below, scale := k.t.At(0, 1), max(k.normA, size)
	if cmplx.Abs(above-complex(below, 0)) > scale*max(math.Sqrt(k.Epsilon()), 64*k.Epsilon()*scale/below) {
		fault.Raise(fault.ErrData, "Lanczos: the operator is not Hermitian: for two vectors, uᴴ·A·v is %.6g and vᴴ·A·u is %.6g", above, below)
	}
}

// index returns where the Ritz pair that is i places from the wanted end stands.
func (k *krylov) index(i int) int {
	if k.sign < 0 {
		return k.order - 1 - i
	}
	return i
}

// coupling returns how much of the next basis vector is in a Ritz pair's residual.
func (k *krylov) coupling(i int) float64 {
	return k.t.At(k.order-1, k.order) * k.ritz.RawQ().At(k.order-1, k.index(i))
}

func (k *krylov) coefficients(i int) []complex128 {
	c := make([]complex128, k.order)
	for j := range c {
		c[j] = complex(k.ritz.RawQ().At(j, k.index(i)), 0)
	}
	return c
}

// restart shrinks the basis to its best Ritz vectors, and the vector that was next.
func (k *krylov) restart(keep int) {
	t := mat.NewSymDense(keep+1, nil)
	for len(k.spare) < keep {
		k.spare = append(k.spare, k.New(k.v.like))
	}
	for i := range keep {
		k.v.combine(k.spare[i], k.coefficients(i))
		t.SetSym(i, i, k.ritz.RawValues()[k.index(i)])
		t.SetSym(i, keep, k.coupling(i))
	}
	v := k.v.vectors
	for i := range keep {
		v[i], k.spare[i] = k.spare[i], v[i]
	}
	v[keep], v[k.order] = v[k.order], v[keep]
	k.t, k.order, k.kept = t, keep, keep
}

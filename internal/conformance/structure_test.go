package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
)

// structures are the looks from which the CPU chooses its kernels. Random
// expressions seldom have them.
var structures = []struct {
	name string
	has  func(s source, i, j int) bool
}{
	{"band", func(_ source, i, j int) bool { return j-i >= -3 && j-i <= 4 }},
	{"stencil", func(_ source, i, j int) bool {
		return slices.Contains([]int{-70, -9, 1, 9, 70}, j-i) || j == i && i%11 > 0
	}},
	{"blocks", func(_ source, i, j int) bool { return (j/3-i/3+1)%20 == 0 || j/3 == i/3 }},
	{"diagonal", func(_ source, i, j int) bool { return i == j }},
	{"few", func(s source, _, _ int) bool { return s.IntN(300) == 0 }},
	{"uneven", func(s source, i, j int) bool { return s.IntN(2+i%13*(j%9)*8) == 0 }},
}

// structured returns an n×n matrix, with its columns spread apart by a factor.
func (s source) structured(structure int, kind store.Kind, n, spread int) *reference.Expr {
	var entries []reference.Entry
	for i := range n {
		for j := range n {
			if structures[structure].has(s, i, j) {
				entries = append(entries, at(i, j*spread, 0))
			}
		}
	}
	if kind == store.COO {
		entries = append(entries, entries[:len(entries)/3]...)
		s.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	}
	return s.sparse(kind, reference.Types[1+structure%4], n, n*spread, entries)
}

func TestStructures(t *testing.T) { runStructures(t, CPU(FullChecks)) }

func TestStructuresOnThreads(t *testing.T) {
	splitEverything(t)
	runStructures(t, threaded{CPU(FullChecks)})
}

func runStructures(t *testing.T, engine Engine) {
	const n = 150
	for i, first := range structures {
		s := newSource(uint64(i), general)
		a := s.structured(i, store.CSR, n, 1)
		run := func(name string, check func(*trial)) {
			t.Run(first.name+"/"+name, func(t *testing.T) { try(t, engine, alternately(), check) })
		}
		for j, second := range structures {
			run(second.name, func(tr *trial) {
				b := s.structured(j, store.CSR, n, 1)
				tr.eval(reference.Hadamard(a, b))
				tr.eval(reference.Kron(reference.Slice(a, 0, 4, 0, n), b))
				tr.eval(reference.Grid([][]*reference.Expr{{a, b}, {nil, a}}))
				tr.eval(reference.Mul(a, b))
				tr.eval(reference.Add(a, b))
				e := reference.Add(reference.Mul(a, b), reference.Transpose(b))
				tr.assembleInTurn(c128, e, e)
			})
		}
		for _, spread := range []int{1, 5, 3000, store.MaxDim / n} {
			run(fmt.Sprint("spread ", spread), func(tr *trial) {
				b, triplets := s.structured(i, store.CSR, n, spread), s.structured(i, store.COO, n, spread)
				if spread < 1e4 { // the reference takes memory for every column
					tr.eval(reference.Mul(a, b))
				}
				tr.eval(reference.SelectCols(b, []int{0, 7 * spread, 3 * spread, 1}))
				tr.assembleInTurn(c128, triplets, s.revalued(triplets))
				if spread < 10 {
					tr.to(b, store.CSC, b.Type)
					tr.eval(reference.Select(b, s.Perm(n), s.Perm(b.Cols)))
					tr.eval(reference.Slice(reference.Triu(b, 1), 5, n, 8, n-8))
					tr.sums(b, b.Type, 1)
					tr.norm(b, spargo.NormOne)
				}
			})
		}
	}
}

func TestKronSumOfALargeFactorAndATinyOne(t *testing.T) {
	const n = 150
	s := newSource(1, general)
	try(t, CPU(FullChecks), alternately(), func(tr *trial) {
		large, tiny := s.structured(0, store.CSR, n, 1), s.structured(0, store.CSR, 2, 1)
		tr.eval(reference.KronSum(large, tiny))
		tr.eval(reference.KronSum(tiny, large))
	})
}

func TestNormsOfWideMatricesNeedLittleMemory(t *testing.T) {
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(1 << 16))
	const last = store.MaxDim - 1
	m := reference.New(store.CSR, f64, 2, store.MaxDim, []reference.Entry{at(0, 5, 4), at(0, last, -3), at(1, last, 2)}).Stored
	one, err := spargo.Norm(m, spargo.NormOne)
	inf, infErr := spargo.Norm(spargo.Transpose(m), spargo.NormInf)
	if one != 5 || inf != 5 || err != nil || infErr != nil {
		t.Errorf("the norms are %v and %v, not 5, with errors %v and %v", one, inf, err, infErr)
	}
}

// The cells of such a matrix and a triplet's position do not fit one word together.
func TestFewTripletsInAVastMatrix(t *testing.T) {
	const rows = 1 << 22
	s := newSource(1, general)
	var entries []reference.Entry
	for range 1000 {
		entries = append(entries, at(s.IntN(4)*(rows/4), s.IntN(64)*(store.MaxDim/64), 0))
	}
	try(t, CPU(FullChecks), alternately(), func(tr *trial) {
		tr.to(s.sparse(store.COO, f64, rows, store.MaxDim, entries), store.CSR, f64)
	})
}

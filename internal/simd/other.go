//go:build !amd64 || purego

package simd

import "github.com/spargo-la/spargo/internal/store"

func detect() Level { return Go }

func (p *Product) inAssembly(a *store.Matrix, lo, hi int) bool { return p.inGo(a, lo, hi, 0) }

func (p *Product) columnsInAssembly(t *store.Matrix, lo, hi, top int) bool {
	return p.inGo(t.T(), lo, hi, top)
}

func (r *Ranking) inAssembly(n int) uint64 { return r.inGo(r.Keys[:n]) }

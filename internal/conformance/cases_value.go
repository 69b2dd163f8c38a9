package conformance

import (
	"math"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
)

// valueCases are small inputs that libraries have got wrong.
var valueCases = []fixedCase{
	{"a half is not an integer", func(tr *trial) {
		const h, want = float16.Float16(0x287B), 0.035003662109375
		for _, halves := range [][]float16.Float16{{h}, {h, 0}, {0, h}} {
			e := reference.Convert(reference.Leaf(diag.New(halves)), f32)
			cells := tr.read(e, tr.eval(e)).Cells()
			tr.equal(e, "the value", cells[pick(halves[0] == h, 0, 3)], complex(want, 0))
		}
	}},
	{"every half widens and narrows back", func(tr *trial) {
		halves := make([]float16.Float16, 1<<16+1)
		for i := range halves {
			halves[i] = float16.Frombits(uint16(i))
		}
		for _, all := range [][]float16.Float16{halves[:1<<16], halves[1:]} { // each in both places of a pair
			d := reference.Leaf(diag.New(all))
			tr.eval(reference.Convert(d, f32))
			tr.eval(reference.Convert(reference.Convert(d, f64), f16))
			tr.mulBlock(d, vector(f32, repeat(1, len(all))...))
		}
	}},
	{"a double is rounded to a half once", func(tr *trial) {
		e := reference.Convert(vector(f64, 2049+0x1p-30, 2049, 2051-0x1p-30), f16)
		tr.holds(e, tr.eval(e), row{2050, 2048, 2050})
	}},
	{"a zero factor does not hide an Inf", func(tr *trial) {
		a := literal(store.CSR, f64, row{complex(math.Inf(1), 0), 0}, row{0, 2})
		tr.mulBlock(reference.Scale(0.0, a), vector(f64, 1, 1))
	}},
	{"float16 is summed in float32", func(tr *trial) {
		for _, kind := range append([]store.Kind{store.Dense}, sparseKinds...) {
			a, ones := literal(kind, f16, row{2048, 1, 1}), vector(f16, 1, 1, 1)
			tr.maps(a, ones, 2050)
			e := reference.Mul(a, literal(kind, f16, row{1}, row{1}, row{1}))
			tr.holds(e, tr.eval(e), row{2050})
		}
		e := reference.Add(vector(f16, 2048), vector(f16, 1), vector(f16, 1))
		tr.holds(e, tr.eval(e), row{2050})
	}},
	{"duplicates at a row's first position", func(tr *trial) {
		e := assembled(reference.New(store.COO, f64, 2, 2, []reference.Entry{at(0, 0, 4), at(0, 0, -4), at(0, 0, 2), at(1, 1, 3)}))
		tr.holds(e, tr.eval(e), row{2, 0}, row{0, 3})
	}},
	{"duplicates are summed in their order", func(tr *trial) {
		for _, ones := range []int{1, 3000} {
			entries := []reference.Entry{at(0, 1, 1e20)}
			for range ones { // each is lost against 1e20
				entries = append(entries, at(0, 1, 1), at(0, 0, 1))
			}
			e := assembled(reference.New(store.COO, f64, 1, 2, append(entries, at(0, 1, -1e20), at(0, 1, 2))))
			tr.holds(e, tr.eval(e), row{complex(float64(ones), 0), 2})
		}
	}},
	{"triplets in any order", func(tr *trial) {
		e := assembled(reference.New(store.COO, f64, 3, 3, []reference.Entry{at(2, 0, 1), at(0, 1, 2), at(1, 2, 3)}))
		tr.holds(e, tr.eval(e), row{0, 2, 0}, row{0, 0, 3}, row{1, 0, 0})
	}},
	{"an empty result is written", func(tr *trial) {
		e := reference.Mul(literal(store.CSR, f64, row{1, 0}), literal(store.CSR, f64, row{0}, row{1}))
		tr.equal(e, "result", tr.read(e, tr.eval(e)), "1×1 float64 CSR { }")
		for _, kind := range sparseKinds {
			e = literal(kind, f64, row{0})
			tr.maps(e, vector(f64, 5), 0)
			tr.equal(e, "y", tr.apply(tr.prepare(e, f64), e, product{y: vector(f64, 9), alpha: 1, x: vector(f64, 5)}), row{0})
		}
	}},
	{"beta = 0 does not read y", func(tr *trial) {
		for _, kind := range append([]store.Kind{store.Diag, store.Dense}, sparseKinds...) {
			tr.maps(literal(kind, f64, row{2, 0}, row{0, 0}), vector(f64, 1, 1), 2, 0)
		}
	}},
	{"an adjoint is conjugated", func(tr *trial) {
		for _, kind := range sparseKinds {
			tr.maps(reference.Adjoint(literal(kind, c128, row{1i, 2}, row{0, 3 - 1i})), vector(c128, 1, 1), -1i, 5+1i)
		}
	}},
	{"a product promotes", func(tr *trial) {
		for _, kind := range []store.Kind{store.Dense, store.CSR} {
			e := reference.Mul(literal(store.CSR, c128, row{1i, 0}, row{0, 2}), literal(kind, f64, row{1}, row{3}))
			tr.holds(e, tr.eval(e), row{1i, 6})
		}
	}},
	{"a shift keeps the precision", func(tr *trial) {
		e := reference.Sub(diagonal(f32, 1), reference.Scale(0.1i, reference.Leaf(fill.Identity(1))))
		tr.equal(e, "type", tr.eval(e).Type(), c64)
	}},
	{"absent entries do not meet NaN", func(tr *trial) {
		for _, kind := range sparseKinds {
			a := literal(kind, f64, row{2, 0, 0}, row{0, 0, 0})
			tr.maps(a, vector(f64, 1, nan, inf), 2, 0)
			tr.maps(reference.Scale(math.Inf(1), a), vector(f64, 1, 1, 1), inf, 0)
		}
	}},
	{"Prune keeps NaN and drops its tolerance", func(tr *trial) {
		e := reference.Prune(literal(store.CSR, f64, row{nan, 1, -1, 1.5}), 1)
		tr.equal(e, "result", tr.read(e, tr.eval(e)), "1×4 float64 CSR { 0,0:NaN 0,3:1.5 }")
	}},
}

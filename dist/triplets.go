package dist

import (
	"github.com/spargo-la/spargo/dist/internal/team"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type triplet[T any] struct {
	i, j int
	v    T
}

// FromTriplets is Prepare for the rows×cols matrix with the triplets (i[e], j[e],
// v[e]) of all ranks. Indices are global, and a triplet in another rank's rows is
// sent there. Duplicates are summed, by rank and then in their order. The slices
// are not kept.
func FromTriplets[T promote.Number](c *Comm, rows, cols int, i, j []int, v []T, options ...Option) (*Operator[T], error) {
	p := place(options)
	return newOperator(c, p, func(op *Operator[T]) strip {
		if len(i) != len(v) || len(j) != len(v) {
			fault.Raise(fault.ErrData, "%d rows, %d columns and %d values do not make triplets", len(i), len(j), len(v))
		}
		t := promote.Of[T]()
		op.rows, op.cols = p.layouts(c, t, rows, cols)
		mine, own := op.rows.of(c.Rank()), op.cols.of(c.Rank())
		leaving, total := make([][]triplet[T], c.Size()), len(v)
		for e := range v {
			if uint(i[e]) >= uint(rows) || uint(j[e]) >= uint(cols) {
				fault.Raise(fault.ErrData, "triplet %d is at (%d, %d), outside a %d×%d matrix", e, i[e], j[e], rows, cols)
			}
			if !mine.Has(i[e]) {
				owner := op.rows.owner(i[e])
				leaving[owner], total = append(leaving[owner], triplet[T]{i[e], j[e], v[e]}), total-1
			}
		}
		arrived := team.Deliver(c.team, leaving)
		for _, list := range arrived {
			total += len(list)
		}

		ownRows, ownCols, ownValues := store.Unwritten[int32](total)[:0], store.Unwritten[int32](total)[:0], store.Unwritten[T](total)[:0]
		outer, outerValues := outerTriplets{t: t}, []T{}
		keep := func(i, j int, v T) {
			if own.Has(j) {
				ownRows, ownCols, ownValues = append(ownRows, int32(i-mine.Lo)), append(ownCols, int32(j-own.Lo)), append(ownValues, v)
			} else {
				outer.rows, outer.cols, outerValues = append(outer.rows, i-mine.Lo), append(outer.cols, j), append(outerValues, v)
			}
		}
		for rank, list := range arrived {
			for _, entry := range list {
				keep(entry.i, entry.j, entry.v)
			}
			for e := 0; rank == c.Rank() && e < len(v); e++ {
				if mine.Has(i[e]) {
					keep(i[e], j[e], v[e])
				}
			}
		}
		outer.values = team.View[byte](outerValues)
		return strip{compress(mine.Len(), own.Len(), ownRows, ownCols, store.Host(ownValues), t), outer}
	})
}

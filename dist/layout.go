package dist

import (
	"sort"

	"github.com/spargo-la/spargo/dist/internal/rows"
	"github.com/spargo-la/spargo/dist/internal/team"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// layout holds the first index of each rank, and then the length of the whole.
type layout []int

func (l layout) length() int { return l[len(l)-1] }

func (l layout) of(rank int) rows.Range { return rows.Range{Lo: l[rank], Hi: l[rank+1]} }

func (l layout) owner(index int) int { return sort.SearchInts(l, index+1) - 1 }

// layouts returns how the rows and the columns of an operator are spread.
func (p placement) layouts(c *Comm, t promote.Type, rows, cols int) (ofRows, ofCols layout) {
	if p.cols == nil && rows == cols {
		p.cols = p.rows
	}
	return c.spread("rows", t, rows, p.rows), c.spread("columns", t, cols, p.cols)
}

// spread returns the layout of n values of type t, of which this rank may ask for
// a number. It makes sure that the ranks agree.
func (c *Comm) spread(what string, t promote.Type, n int, asked *int) layout {
	type claim struct {
		n, owned int
		t        promote.Type
		asked    bool
	}
	lo, hi := par.Share(n, c.Size(), c.Rank())
	mine := claim{n, hi - lo, t, asked != nil}
	if mine.asked {
		mine.owned = *asked
	}
	switch {
	case n < 0 || mine.owned < 0:
		fault.Raise(fault.ErrShape, "the number of %s is negative: %d", what, min(n, mine.owned))
	case mine.owned > store.MaxDim:
		fault.Raise(fault.ErrTooLarge, "this rank would own %d of the %d %s, and the most is %d: use more ranks", mine.owned, n, what, store.MaxDim)
	}
	l := layout{0}
	for rank, theirs := range team.Collect(c.team, mine) {
		switch l = append(l, l.length()+theirs.owned); {
		case theirs.n != n:
			fault.Raise(fault.ErrShape, "there are %d %s here, but %d on rank %d", n, what, theirs.n, rank)
		case theirs.t != t:
			fault.Raise(fault.ErrType, "the type is %v here, but %v on rank %d", t, theirs.t, rank)
		case theirs.asked != mine.asked:
			fault.Raise(fault.ErrShape, "only one of this rank and rank %d says how many %s it owns", rank, what)
		}
	}
	if l.length() != n {
		fault.Raise(fault.ErrShape, "the ranks own %d %s together, but there are %d", l.length(), what, n)
	}
	return l
}

func needSame(c *Comm, what string, mine int) {
	for rank, theirs := range team.Collect(c.team, mine) {
		if theirs != mine {
			fault.Raise(fault.ErrShape, "%s is %d here, but %d on rank %d", what, mine, theirs, rank)
		}
	}
}

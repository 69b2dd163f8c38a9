package spy

import (
	"fmt"
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
)

// axis cuts the rows or the columns into dots. All but the last take the same
// whole number of them, since uneven dots would show as stripes.
type axis struct {
	length int // rows or columns
	block  int // of those in a dot
	pitch  int // pixels in a dot
}

func (a axis) dots() int   { return divideUp(a.length, a.block) }
func (a axis) pixels() int { return max(1, a.dots()) * a.pitch }

// span returns the rows or columns of a dot.
func (a axis) span(dot int) (lo, hi int) {
	lo = dot * a.block
	return lo, lo + min(a.block, a.length-lo)
}

func divideUp(a, b int) int { return a/b + min(a%b, 1) }

// scale is the least and the most pixels along a dot's side.
type scale struct{ least, most int }

// slenderest is the most times that one side of a picture is the other, unless
// the matrix has too few rows or columns to fill that much.
const slenderest = 8

func (s scale) fit(rows, cols int, room size) (y, x axis) {
	block := max(s.block(rows, room.height), s.block(cols, room.width))
	y, x = s.axis(rows, block, room.height), s.axis(cols, block, room.width)
	y.pitch = min(y.pitch, x.pitch)
	x.pitch = y.pitch
	return s.stretch(y, min(room.height, x.pixels()/slenderest)), s.stretch(x, min(room.width, y.pixels()/slenderest))
}

func (s scale) block(length, pixels int) int { return max(1, divideUp(length, pixels/s.least)) }

func (s scale) axis(length, block, pixels int) axis {
	return axis{length, block, min(s.most, pixels/max(1, divideUp(length, block)))}
}

func (s scale) stretch(a axis, pixels int) axis {
	if a.pixels() >= pixels {
		return a
	}
	return s.axis(a.length, s.block(a.length, pixels), pixels)
}

// grid is the number of entries in each block of a matrix.
type grid struct {
	y, x   axis
	counts []int64 // row by row
}

// subject is a stored matrix that is to be drawn, or whose transpose is.
type subject struct {
	*store.Matrix
	transposed bool
}

func evaluate(m spargo.Matrix) subject {
	n, transposed := expr.Of(m), false
	fault.Check(n.Err)
	for n.Op == expr.OpTranspose || n.Op == expr.OpConj { // computing these would copy the matrix
		n, transposed = n.Args[0], transposed != (n.Op == expr.OpTranspose)
	}
	s := subject{plan.Eval(cpu.Device{}, n), transposed}
	if s.Kind == store.CSC {
		return subject{s.T(), !transposed}
	}
	return s
}

func newGrid(m spargo.Matrix, dot scale, room size) *grid {
	s := evaluate(m)
	rows, cols := m.Dims()
	y, x := dot.fit(rows, cols, room)
	if s.transposed {
		return count(s.Matrix, x, y).transpose()
	}
	return count(s.Matrix, y, x)
}

func (g *grid) transpose() *grid {
	rows, cols := g.y.dots(), g.x.dots()
	t := &grid{g.x, g.y, make([]int64, len(g.counts))}
	for i := range rows {
		for j := range cols {
			t.counts[j*rows+i] = g.counts[i*cols+j]
		}
	}
	return t
}

// has reports whether there is an entry in dot (i, j), which may lie outside.
func (g *grid) has(i, j int) bool {
	return i >= 0 && i < g.y.dots() && j >= 0 && j < g.x.dots() && g.counts[i*g.x.dots()+j] > 0
}

// shades returns 0 for each empty dot, and otherwise 1 to darkest, by the
// logarithm of its entries.
func (g *grid) shades(darkest uint8) []uint8 {
	shades := make([]uint8, len(g.counts))
	if len(shades) == 0 {
		return shades
	}
	area := func(i, j int) float64 {
		top, bottom := g.y.span(i)
		left, right := g.x.span(j)
		return float64(bottom-top) * float64(right-left)
	}
	whole, cols := area(0, 0), g.x.dots()
	fullest := min(float64(slices.Max(g.counts)), whole) // COO may have duplicates
	// The scale spans at least a factor of ten, lest slight differences look like structure.
	depth := math.Log(max(10, fullest))
	for dot, n := range g.counts {
		if n > 0 {
			entries := min(fullest, float64(n)*whole/area(dot/cols, dot%cols)) // the last blocks may be smaller
			shades[dot] = darkest - uint8(math.Round(float64(darkest-1)*math.Log(fullest/entries)/depth))
		}
	}
	return shades
}

func (g *grid) caption() string {
	entries, noun := 0, "entries"
	for _, n := range g.counts {
		entries += int(n)
	}
	if entries == 1 {
		noun = "entry"
	}
	text := fmt.Sprintf("%s × %s with %s %s", grouped(g.y.length), grouped(g.x.length), grouped(entries), noun)
	if entries > 0 && max(g.y.block, g.x.block) > 1 {
		text += fmt.Sprintf("; a dot is %s × %s", grouped(min(g.y.block, g.y.length)), grouped(min(g.x.block, g.x.length)))
	}
	return text
}

// grouped writes n with commas between its thousands.
func grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

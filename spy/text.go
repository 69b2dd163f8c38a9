package spy

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
)

// WriteText writes a picture of m for a terminal, in UTF-8 with no colours. If
// there is room, each cell is two characters. Otherwise the dots are Braille's,
// eight to a character. The frame and the caption add two columns and three lines.
func WriteText(w io.Writer, m spargo.Matrix, options ...Option) (err error) {
	defer fault.Catch(&err)
	room := size{78, 36}.with(options)
	rows, cols := expr.Of(m).Dims()
	var g *grid
	var width, height int
	var character func(i, j int) rune
	if rows <= room.height && cols <= room.width/2 {
		g = newGrid(m, scale{1, 1}, room)
		width, height, character = 2*cols, rows, g.halfCell
	} else {
		g = newGrid(m, scale{1, 1}, size{2 * room.width, 4 * room.height})
		width, height, character = divideUp(g.x.dots(), 2), divideUp(g.y.dots(), 4), g.braille
	}

	out := bufio.NewWriter(w) // keeps its first error for Flush
	edge := strings.Repeat("─", width)
	fmt.Fprintf(out, "┌%s┐\n", edge)
	line := make([]rune, width)
	for i := range height {
		for j := range line {
			line[j] = character(i, j)
		}
		fmt.Fprintf(out, "│%s│\n", string(line))
	}
	fmt.Fprintf(out, "└%s┘\n%s\n", edge, g.caption())
	return out.Flush()
}

func (g *grid) halfCell(i, j int) rune {
	if g.has(i, j/2) {
		return '█'
	}
	return [...]rune{'·', ' '}[j%2]
}

// brailleBits numbers the dots of a Braille character as Unicode does.
var brailleBits = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// braille is never a space, which some fonts make narrower than a blank pattern.
func (g *grid) braille(i, j int) rune {
	pattern := '\u2800'
	for k, row := range brailleBits {
		for l, bit := range row {
			if g.has(4*i+k, 2*j+l) {
				pattern |= bit
			}
		}
	}
	return pattern
}

package spy

import (
	"image"
	"image/color"
	"unicode/utf8"

	"github.com/spargo-la/spargo"
)

// In pixels.
const (
	glyphWidth, glyphHeight = 8, 16
	margin                  = 12
	padding                 = 4 // keeps an entry at the edge apart from the frame
	tickLength              = 4
	loneDot                 = 4 // the least side of a dot with few neighbours
	leastGapped             = 6 // the least dot that has a gap around it
)

var (
	paper = color.RGBA{255, 255, 255, 255}
	rule  = color.RGBA{150, 156, 165, 255}
	ink   = color.RGBA{55, 60, 70, 255}
	// blues run from a block with one entry, which must still stand out, to the fullest.
	blues = [...]color.RGBA{
		{78, 148, 222, 255}, {62, 132, 210, 255}, {47, 116, 196, 255}, {34, 99, 179, 255},
		{24, 82, 160, 255}, {16, 66, 137, 255}, {11, 50, 113, 255}, {7, 34, 86, 255},
	}
)

// figure is a picture as rectangles and text, for PNG and SVG to draw alike.
type figure struct {
	size    image.Point
	layers  []layer // later ones cover earlier ones
	labels  []label
	caption string
}

type layer struct {
	color color.RGBA
	boxes []image.Rectangle
}

type label struct {
	text string
	at   image.Point // the left end of the baseline
}

func textWidth(s string) int { return glyphWidth * utf8.RuneCountInString(s) }

func newFigure(m spargo.Matrix, options []Option) *figure {
	g := newGrid(m, scale{least: 2, most: 32}, size{1000, 1000}.with(options))
	rowLabel, colLabel := textWidth(grouped(max(0, g.y.length-1))), textWidth(grouped(max(0, g.x.length-1)))
	corner := image.Pt(margin+rowLabel+2*tickLength+padding, margin+glyphHeight+tickLength+padding)
	plot := image.Rectangle{corner, corner.Add(image.Pt(g.x.pixels(), g.y.pixels()))}
	inner := plot.Inset(-padding)
	frame := inner.Inset(-1)

	f := &figure{caption: g.caption()}
	f.size = image.Pt(max(frame.Max.X+colLabel/2, frame.Min.X+textWidth(f.caption))+margin, frame.Max.Y+glyphHeight+2*margin)
	f.labels = []label{{f.caption, image.Pt(frame.Min.X, f.size.Y-margin-4)}}
	lines := []image.Rectangle{frame}
	g.x.ticks(colLabel+3*glyphWidth, func(text string, pixel int) {
		x := plot.Min.X + pixel
		lines = append(lines, image.Rect(x, frame.Min.Y-tickLength, x+1, frame.Min.Y))
		f.labels = append(f.labels, label{text, image.Pt(x-textWidth(text)/2, frame.Min.Y-2*tickLength)})
	})
	g.y.ticks(2*glyphHeight, func(text string, pixel int) {
		y := plot.Min.Y + pixel
		lines = append(lines, image.Rect(frame.Min.X-tickLength, y, frame.Min.X, y+1))
		f.labels = append(f.labels, label{text, image.Pt(frame.Min.X-2*tickLength-textWidth(text), y+5)})
	})
	f.layers = append([]layer{{paper, []image.Rectangle{{Max: f.size}}}, {rule, lines}, {paper, []image.Rectangle{inner}}}, g.dots(corner)...)
	return f
}

// ticks calls mark for round indices that are at least gap pixels apart.
func (a axis) ticks(gap int, mark func(text string, pixel int)) {
	const mostTicks = 10
	least := max(1, float64(gap)*float64(a.block)/float64(a.pitch), float64(a.length)/mostTicks)
	step := 1.0
	for k := 0; step < least; k++ {
		step *= [...]float64{2, 2.5, 2}[k%3]
	}
	for index := 0.0; index < float64(a.length); index += step {
		mark(grouped(int(index)), int((index+0.5)/float64(a.block)*float64(a.pitch)))
	}
}

// dots returns a layer for each shade, in which equal neighbours in a row are one box.
func (g *grid) dots(corner image.Point) []layer {
	layers := make([]layer, len(blues))
	for k := range layers {
		layers[k].color = blues[k]
	}
	cols, pitch := g.x.dots(), image.Pt(g.x.pitch, g.y.pitch)
	for dot, shade := range g.shades(uint8(len(blues))) {
		if shade == 0 {
			continue
		}
		i, j := dot/cols, dot%cols
		box := image.Rectangle{Max: pitch}.Add(corner).Add(image.Pt(j*pitch.X, i*pitch.Y))
		switch {
		case min(pitch.X, pitch.Y) >= leastGapped:
			box.Max = box.Max.Sub(image.Pt(1, 1))
		case g.isLone(i, j):
			grow := image.Pt(max(0, loneDot-pitch.X+1)/2, max(0, loneDot-pitch.Y+1)/2)
			box = image.Rectangle{box.Min.Sub(grow), box.Max.Add(grow)}
		}
		boxes := &layers[shade-1].boxes
		if n := len(*boxes); n > 0 && touches((*boxes)[n-1], box) {
			(*boxes)[n-1].Max = box.Max
		} else {
			*boxes = append(*boxes, box)
		}
	}
	return layers
}

func touches(left, right image.Rectangle) bool {
	return left.Max.X == right.Min.X && left.Min.Y == right.Min.Y && left.Max.Y == right.Max.Y
}

// isLone reports whether dot (i, j) has so few others near it that the eye would miss it.
func (g *grid) isLone(i, j int) bool {
	const reach, crowd = 48, 4 // pixels, dots
	near, down, across := 0, reach/g.y.pitch, reach/g.x.pitch
	for k := i - down; k <= i+down; k++ {
		for l := j - across; l <= j+across; l++ {
			if g.has(k, l) {
				if near++; near == crowd {
					return false
				}
			}
		}
	}
	return true
}

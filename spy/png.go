package spy

import (
	"image"
	"image/color"
	"image/png"
	"io"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
)

// WritePNG writes a picture of m to w. Nothing is written if m or the options
// have an error.
func WritePNG(w io.Writer, m spargo.Matrix, options ...Option) (err error) {
	defer fault.Catch(&err)
	f := newFigure(m, options)
	// A palette makes the file several times smaller, and quicker to compress.
	picture := image.NewPaletted(image.Rectangle{Max: f.size}, nil)
	for index, l := range f.layers {
		picture.Palette = append(picture.Palette, l.color)
		for _, box := range l.boxes {
			for y := box.Min.Y; y < box.Max.Y; y++ {
				row := picture.Pix[picture.PixOffset(box.Min.X, y):][:box.Dx()]
				for x := range row {
					row[x] = uint8(index)
				}
			}
		}
	}
	const greys = 8 // for the edges of letters
	for k := range greys {
		mix := func(from uint8) uint8 { return from + uint8(int(255-from)*k/greys) }
		picture.Palette = append(picture.Palette, color.RGBA{mix(ink.R), mix(ink.G), mix(ink.B), 255})
	}
	for _, l := range f.labels {
		pen := font.Drawer{Dst: picture, Src: image.NewUniform(ink), Face: inconsolata.Regular8x16, Dot: fixed.P(l.at.X, l.at.Y)}
		pen.DrawString(l.text)
	}
	return png.Encode(w, picture)
}

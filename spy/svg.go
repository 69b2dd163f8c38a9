package spy

import (
	"bufio"
	"fmt"
	"image/color"
	"io"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
)

// WriteSVG writes the picture that [WritePNG] does, as SVG. The file's length
// follows the picture's dots, not the matrix's entries.
func WriteSVG(w io.Writer, m spargo.Matrix, options ...Option) (err error) {
	defer fault.Catch(&err)
	f := newFigure(m, options)
	out := bufio.NewWriter(w) // keeps its first error for Flush
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" shape-rendering="crispEdges">`+"\n", f.size.X, f.size.Y)
	fmt.Fprintf(out, "<title>%s</title>\n", f.caption)
	for _, l := range f.layers {
		if len(l.boxes) == 0 {
			continue
		}
		fmt.Fprintf(out, `<path fill="%s" d="`, hex(l.color))
		for _, box := range l.boxes {
			fmt.Fprintf(out, "M%d %dh%dv%dh-%[3]dz", box.Min.X, box.Min.Y, box.Dx(), box.Dy())
		}
		fmt.Fprintln(out, `"/>`)
	}
	// Monospaced letters are about 0.6 of the font's size wide.
	fmt.Fprintf(out, `<g font-family="monospace" font-size="13" fill="%s">`+"\n", hex(ink))
	for _, l := range f.labels {
		fmt.Fprintf(out, `<text x="%d" y="%d">%s</text>`+"\n", l.at.X, l.at.Y, l.text)
	}
	fmt.Fprintln(out, "</g>\n</svg>")
	return out.Flush()
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

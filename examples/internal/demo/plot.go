package demo

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// PlotFlag defines the flag that names the file for SavePlot.
func PlotFlag(path *string) {
	flag.StringVar(path, "plot", "", "the .png, .svg or .pdf `file` for the plot (default a new one in the temporary folder)")
}

// NewPlot returns a plot with a grid, and its legend at the top right.
func NewPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Legend.Top, p.Legend.Padding, p.Title.Padding = true, vg.Millimeter, 3*vg.Millimeter
	p.Add(plotter.NewGrid())
	return p
}

// SavePlot writes p to path, or to a new temporary file if that is empty, and says where.
func SavePlot(out io.Writer, p *plot.Plot, path string) error {
	const width, height, margin = 22 * vg.Centimeter, 13 * vg.Centimeter, 5 * vg.Millimeter
	if path == "" {
		file, err := os.CreateTemp("", "spargo-*.png")
		if err != nil {
			return err
		}
		path = file.Name()
		file.Close()
	}
	picture, err := draw.NewFormattedCanvas(width, height, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if err != nil {
		return fmt.Errorf("plot %s: %w", path, err)
	}
	p.Draw(draw.Crop(draw.New(picture), margin, -margin, margin, -margin))
	var data bytes.Buffer
	if _, err := picture.WriteTo(&data); err != nil {
		return err
	}
	if err := os.WriteFile(path, data.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Fprintln(out, "plot    ", path)
	return nil
}

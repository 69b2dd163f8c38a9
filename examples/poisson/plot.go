package main

import (
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"

	"github.com/spargo-la/spargo/examples/internal/demo"
)

// draw plots how the residual falls on each grid.
func draw(out io.Writer, grids []*grid, o *options) error {
	p := demo.NewPlot("Conjugate gradients on Poisson's equation (preconditioner: "+o.preconditioner+")", "iteration", "relative residual")
	p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: 1}
	var lines []any
	for _, g := range grids {
		points := plotter.XYs{{X: 0, Y: 1}}
		for i, residual := range g.residuals {
			points = append(points, plotter.XY{X: float64(i + 1), Y: max(residual, 1e-16)}) // 0 has no logarithm
		}
		lines = append(lines, g.String(), points)
	}
	if err := plotutil.AddLines(p, lines...); err != nil {
		return err
	}
	return demo.SavePlot(out, p, o.plot)
}

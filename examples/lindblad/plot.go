package main

import (
	"io"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"

	"github.com/spargo-la/spargo/examples/internal/demo"
)

// draw plots the samples as lines, and the closed form as dots.
func draw(out io.Writer, samples []sample, o *options) error {
	var photons, amplitude, dots plotter.XYs
	for _, s := range samples {
		photons = append(photons, plotter.XY{X: s.t, Y: real(s.photons)})
		amplitude = append(amplitude, plotter.XY{X: s.t, Y: real(s.amplitude)})
	}
	for t := 0.0; t <= duration; t += 0.5 {
		s := exact(t, o.drive)
		dots = append(dots, plotter.XY{X: t, Y: real(s.photons)}, plotter.XY{X: t, Y: real(s.amplitude)})
	}

	p := demo.NewPlot("A driven, damped cavity", "time", "expectation value")
	if err := plotutil.AddLines(p, "photons", photons, "real part of the amplitude", amplitude); err != nil {
		return err
	}
	closed, err := plotter.NewScatter(dots)
	if err != nil {
		return err
	}
	closed.Radius = 1.5
	p.Add(closed)
	p.Legend.Add("closed form", closed)
	return demo.SavePlot(out, p, o.plot)
}

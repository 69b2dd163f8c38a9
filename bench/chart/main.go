// Command chart draws the README's table of speeds:
//
//	go run ./bench/chart README.md docs/speed.svg
//
// The file's extension chooses the format.
package main

import (
	"errors"
	"fmt"
	"image/color"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// job is a row of the table: the least and greatest ratio on the GPU, and on the CPU.
type job struct {
	name   string
	ratios [2][2]float64
}

var rowPattern = regexp.MustCompile(`(?m)^\| ([^|]+) \| ([\d.]+)(?: to ([\d.]+))? \| ([\d.]+)(?: to ([\d.]+))? \|$`)

func jobsIn(markdown string) (jobs []job, err error) {
	for _, cells := range rowPattern.FindAllStringSubmatch(markdown, -1) {
		j := job{name: cells[1]}
		for i, cell := range cells[2:] {
			if cell == "" {
				cell = cells[1+i]
			}
			if j.ratios[i/2][i%2], err = strconv.ParseFloat(cell, 64); err != nil {
				return nil, err
			}
		}
		jobs = append(jobs, j)
	}
	if jobs == nil {
		return nil, errors.New("there is no table of ratios")
	}
	return jobs, nil
}

func chart(jobs []job) (*plot.Plot, error) {
	p := plot.New()
	p.X.Label.Text, p.X.Scale = "times as fast as the best peer", plot.LogScale{}
	p.Y.Label.Text, p.Legend.XOffs = " ", -20 // margins, for a viewer with another font
	var ticks plot.ConstantTicks
	for _, ratio := range []float64{1, 2, 5, 10, 20, 50, 100, 200} {
		ticks = append(ticks, plot.Tick{Value: ratio, Label: fmt.Sprint(ratio, "×")})
	}
	p.X.Tick.Marker = ticks
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11}
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = nil, color.Gray{Y: 220}
	p.Add(grid)

	colors := [2]color.Color{color.RGBA{R: 0, G: 114, B: 178, A: 255}, color.RGBA{R: 230, G: 159, A: 255}}
	var names []string
	for _, j := range slices.Backward(jobs) {
		for side, ratios := range j.ratios {
			y := float64(len(names)) + 0.16 - 0.32*float64(side)
			bar, ends, err := plotter.NewLinePoints(plotter.XYs{{X: ratios[0], Y: y}, {X: ratios[1], Y: y}})
			if err != nil {
				return nil, err
			}
			bar.Color, bar.Width = colors[side], 6
			ends.GlyphStyle = draw.GlyphStyle{Color: colors[side], Radius: 3, Shape: draw.CircleGlyph{}}
			if p.Add(bar, ends); names == nil {
				p.Legend.Add([]string{"H100", "two CPU cores"}[side], bar)
			}
		}
		names = append(names, j.name)
	}
	p.NominalY(names...)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0.9*p.X.Min, 1.1*p.X.Max, -0.5, float64(len(names))-0.5
	return p, nil
}

func run(table, picture string) error {
	markdown, err := os.ReadFile(table)
	if err != nil {
		return err
	}
	jobs, err := jobsIn(string(markdown))
	if err != nil {
		return fmt.Errorf("%s: %w", table, err)
	}
	p, err := chart(jobs)
	if err != nil {
		return err
	}
	return p.Save(600, vg.Length(45+24*len(jobs)), picture)
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: chart README.md docs/speed.svg")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

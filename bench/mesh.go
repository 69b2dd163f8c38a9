package main

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

const neighbours = 16 // of each mesh point, itself included

// mesh links each of n random points in the unit cube to its nearest neighbours.
func mesh[T elem.Number](n int) spargo.Matrix {
	g := newGrid(n)
	ptr, idx := make([]int, n+1), store.Make[int32](n*neighbours)
	par.For(n, 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			ptr[i+1] = (i + 1) * neighbours
			near := g.nearest(g.points[i])
			slices.Sort(near[:])
			copy(idx[i*neighbours:], near[:])
		}
	})
	return must(csr.New(n, n, ptr, idx, noise[T](valueStream, len(idx))))
}

// grid holds points cell by cell, which gives their numbering the locality of
// a real mesh. Lengths are in cell widths.
type grid struct {
	side   int
	start  []int // of each cell's points
	points [][3]float64
}

func newGrid(n int) *grid {
	g := &grid{side: max(1, int(math.Cbrt(float64(n)/8))), points: make([][3]float64, n)}
	point := func(i int) (p [3]float64) {
		for axis := range p {
			p[axis] = (patternStream.uniform(3*i+axis) + 1) / 2 * float64(g.side)
		}
		return p
	}
	cells, labels := make([]int32, n), make([]int32, n)
	for i := range n {
		p := point(i)
		cells[i], labels[i] = int32(g.cell(int(p[0]), int(p[1]), int(p[2]))), int32(i)
	}
	// A matrix of cells by points, in CSR, is the points sorted by cell.
	members := must(coo.New(g.side*g.side*g.side, n, cells, labels, make([]float32, n)))
	g.start, labels, _ = must(spargo.ToCSR[float32](members)).Raw()
	for i, label := range labels {
		g.points[i] = point(int(label))
	}
	return g
}

func (g *grid) cell(x, y, z int) int { return (x*g.side+y)*g.side + z }

// nearest widens a box of cells around p until nothing outside it can be nearer.
func (g *grid) nearest(p [3]float64) (near [neighbours]int32) {
	for reach := 1; ; reach++ {
		var lo, hi [3]int
		for axis, c := range p {
			lo[axis], hi[axis] = max(int(c)-reach, 0), min(int(c)+reach+1, g.side)
		}
		var distance [neighbours]float64 // squared, ascending
		for k := range distance {
			distance[k] = math.Inf(1)
		}
		for x := lo[0]; x < hi[0]; x++ {
			for y := lo[1]; y < hi[1]; y++ {
				for j := g.start[g.cell(x, y, lo[2])]; j < g.start[g.cell(x, y, hi[2])]; j++ {
					q := g.points[j]
					dx, dy, dz := p[0]-q[0], p[1]-q[1], p[2]-q[2]
					d, k := dx*dx+dy*dy+dz*dz, neighbours-1
					if d >= distance[k] {
						continue
					}
					for ; k > 0 && distance[k-1] > d; k-- {
						distance[k], near[k] = distance[k-1], near[k-1]
					}
					distance[k], near[k] = d, int32(j)
				}
			}
		}
		if reach >= g.side || distance[neighbours-1] <= float64(reach*reach) {
			return near
		}
	}
}

package dist

import (
	"slices"
	"sort"

	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dist/internal/team"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/store"
)

// halo is the part of a product that needs other ranks' values. Each of its steps
// costs in proportion to the values that cross, and only those leave a GPU.
type halo struct {
	team     *team.Team
	device   *space.Space
	from, to []team.Route
	inbox    []byte

	pick              space.Product // takes leaving from x
	multiply          space.Product // takes arriving to sums
	add               func(y, sums *space.Vector)
	leaving, arriving *space.Vector
	sums              *space.Vector // of the rows that have an entry in another rank's columns
}

// planHalo tells each rank which of its values this one needs.
func planHalo(t *team.Team, device *space.Space, outer outerTriplets, rows, cols layout) *halo {
	matrix, edgeRows, needed := outer.compact()
	h, size := &halo{team: t, device: device}, elem.Size(device.Type())
	wanted := make([][]int32, t.Size)
	for rank := range wanted {
		for _, j := range needed[sort.SearchInts(needed, cols[rank]):sort.SearchInts(needed, cols[rank+1])] {
			wanted[rank] = append(wanted[rank], int32(j-cols[rank]))
		}
	}
	asked := team.Deliver(t, wanted)
	h.from, h.to = routes(wanted, size), routes(asked, size)

	picked := slices.Concat(asked...)
	h.pick = device.Prepare(selection(picked, cols.of(t.Rank).Len()))
	h.multiply = device.Prepare(expr.Stored(matrix))
	h.add = device.AddAt(edgeRows, rows.of(t.Rank).Len())
	h.leaving, h.arriving, h.sums = device.NewLocal(len(picked)), device.NewLocal(len(needed)), device.NewLocal(len(edgeRows))
	return h
}

func routes(indices [][]int32, size int) (routes []team.Route) {
	for rank, list := range indices {
		if len(list) > 0 {
			routes = append(routes, team.Route{Rank: rank, Bytes: size * len(list)})
		}
	}
	return routes
}

// selection returns the listed rows of the identity of order n.
func selection(rows []int32, n int) expr.Matrix {
	ptr := make([]int, len(rows)+1)
	for i := range ptr {
		ptr[i] = i
	}
	return fault.Must(csr.New(len(rows), n, ptr, rows, slices.Repeat([]float32{1}, len(rows))))
}

// start sends the neighbours their values of x.
func (h *halo) start(x *space.Vector) {
	size := elem.Size(h.device.Type())
	inbox, outbox := h.team.Buffers(size*h.arriving.Len, size*h.leaving.Len)
	if h.inbox = inbox; len(outbox) > 0 {
		h.pick(h.device, h.leaving, 1, x, 0)
		h.device.Read(h.leaving, store.Host(outbox))
	}
	h.team.Start(inbox, h.from, outbox, h.to)
}

// finish waits for the neighbours' values, and adds alpha times their product to y.
func (h *halo) finish(y *space.Vector, alpha complex128) {
	if h.team.Finish(); len(h.inbox) > 0 {
		h.device.Write(h.arriving, store.Host(h.inbox))
		h.multiply(h.device, h.sums, alpha, h.arriving, 0)
		h.add(y, h.sums)
	}
}

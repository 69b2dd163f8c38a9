package simd

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

// packer packs a run of slices. V is a value's bits, so that == tells −0 from 0
// and finds NaNs equal.
type packer[V comparable] struct {
	ptr  []int
	idx  []int32
	val  []V
	cols int
	hubs *hubs

	heads  []head
	slots  []slot
	values []V
	broken bool // an offset or index is out of range

	// These describe the slice in hand.
	diagonals []diagonal[V]
	table     []uint16         // 1 + a position in diagonals, by the hash of its offset
	uprights  [mostHubs]uint16 // the same for each hub
	leaders   [SliceRows]uint8 // for each row, the first of the run that it is alike with
}

// diagonal is a slot in the making.
type diagonal[V comparable] struct {
	offset  int32
	rows    uint32
	cell    uint32 // in the table
	differs bool
	upright bool // offset is a column
	first   V
	values  [SliceRows]V // by leader
}

// mostDiagonals bounds the memory that packing a slice takes.
const mostDiagonals = 1 << 14

// run packs the slices from first on, until all parts together have spent too many slots.
func (p *packer[V]) run(first int, spent *atomic.Int64, mostSlots int) {
	const reportEvery = 1 << 10 // slots, since the count is shared between cores
	var seenSlots, seenValues repeats
	unreported, room := 0, mostSlots
	for s := range p.heads {
		slots, values := len(p.slots), len(p.values)
		if top := (first + s) * SliceRows; !p.slice(p.ptr[top:min(top+SliceRows+1, len(p.ptr))], top) {
			unreported = mostSlots + 1
			break
		}
		count := len(p.slots) - slots
		if unreported, room = unreported+count, room-count; unreported >= reportEvery {
			unreported, room = 0, mostSlots-int(spent.Add(int64(unreported)))
		}
		if room < 0 {
			break
		}
		slots, values = intern(&seenSlots, &p.slots, slots), intern(&seenValues, &p.values, values)
		p.heads[s] = head{uint32(slots), uint32(slots + count), int64(values)}
	}
	spent.Add(int64(unreported))
}

// slice appends the slots and values of the rows with the given offsets, the first
// of which is row top. It reports false if they have too many diagonals, or are broken.
func (p *packer[V]) slice(ptr []int, top int) bool {
	lo, hi := ptr[0], ptr[len(ptr)-1]
	if p.broken = lo < 0 || hi > len(p.idx) || !slices.IsSorted(ptr); p.broken || !p.findDiagonals(ptr, top) {
		return false
	}
	out, n := p.values[len(p.values):cap(p.values)], 0
	if p.broken = len(out) < hi-lo; p.broken {
		return false
	}
	for i := range p.diagonals {
		d := &p.diagonals[i]
		s := slot{offset: d.offset, rows: d.rows, value: uint32(n)}
		if d.upright {
			s.value |= upright
		}
		if p.broken = s.columnOf(top+bits.TrailingZeros32(d.rows)) < 0 || s.columnOf(top+bits.Len32(d.rows)-1) >= p.cols; p.broken {
			return false
		}
		if d.differs {
			s.owners = d.rows
		} else {
			out[n], n = d.first, n+1
		}
		for rows := s.owners; rows != 0; rows &= rows - 1 {
			out[n], n = d.values[p.leaders[bits.TrailingZeros32(rows)%SliceRows]%SliceRows], n+1
		}
		p.slots, p.table[d.cell] = append(p.slots, s), 0
	}
	p.values = p.values[:len(p.values)+n]
	return true
}

// findDiagonals lists the diagonals of a slice in the order that its rows meet them,
// unless they are too many.
func (p *packer[V]) findDiagonals(ptr []int, top int) bool {
	const leastCells = 1 << 10 // so that collisions are rare
	if cells := 4 << bits.Len(uint(min(ptr[len(ptr)-1]-ptr[0], mostDiagonals))); len(p.table) < cells {
		p.table = make([]uint16, max(leastCells, cells))
	}
	p.diagonals = p.diagonals[:0]
	clear(p.uprights[:len(p.hubs.columns)])
	for r, count := 0, 0; r < len(ptr)-1; r += count {
		count = p.countAlike(ptr[r:])
		for i := range count {
			p.leaders[r+i] = uint8(r)
		}
		end, rows := ptr[r+1], uint32(uint64(1)<<count-1)<<r
		for e := ptr[r]; e < end; {
			if e += p.mark(p.idx[e:end], p.val[e:end], int32(top+r), rows); e == end {
				break
			}
			if hub := p.hubs.find(p.idx[e]); hub >= 0 && count == 1 {
				p.markHub(hub, p.val[e], r)
				e++
			} else {
				p.addDiagonal(p.idx[e]-int32(top+r), p.val[e])
			}
			if len(p.diagonals) > mostDiagonals {
				return false
			}
		}
	}
	return true
}

func (p *packer[V]) addDiagonal(offset int32, first V) {
	mask := uint32(len(p.table) - 1)
	cell := hash(offset) & mask
	for p.table[cell] != 0 {
		cell = (cell + 1) & mask
	}
	p.table[cell] = p.add(offset, first, cell, false)
}

// add returns 1 + the position of a new diagonal.
func (p *packer[V]) add(offset int32, first V, cell uint32, upright bool) uint16 {
	n := len(p.diagonals)
	p.diagonals = slices.Grow(p.diagonals, 1)[:n+1]
	d := &p.diagonals[n]
	d.offset, d.rows, d.cell, d.differs, d.upright, d.first = offset, 0, cell, false, upright, first
	return uint16(n + 1)
}

// markHub adds an entry in row r of the slice to a hub's slot.
func (p *packer[V]) markHub(hub int, v V, r int) {
	if p.uprights[hub] == 0 {
		p.uprights[hub] = p.add(p.hubs.columns[hub], v, 0, true)
	}
	d := &p.diagonals[p.uprights[hub]-1]
	d.rows, d.values[r], d.differs = d.rows|1<<r, v, d.differs || d.first != v
}

// countAlike returns how many rows from the first on each repeat the one before,
// one column to the right. Comparing them is much quicker than marking them.
func (p *packer[V]) countAlike(ptr []int) int {
	n, rows := ptr[1]-ptr[0], 1
	for rows+1 < len(ptr) && ptr[rows+1]-ptr[rows] == n && (rows > 1 || n == 0 || p.val[ptr[1]] == p.val[ptr[0]]) {
		rows++
	}
	idx := p.idx[ptr[1]:ptr[rows]]
	val, idxAbove, valAbove := p.val[ptr[1]:][:len(idx)], p.idx[ptr[0]:][:len(idx)], p.val[ptr[0]:][:len(idx)]
	for e, j := range idx {
		if j != idxAbove[e]+1 || val[e] != valAbove[e] {
			return 1 + e/n
		}
	}
	return rows
}

func hash(offset int32) uint32 { return uint32(uint64(offset) * 0x9e3779b97f4a7c15 >> 32) }

// mark adds the given rows to the diagonals of one row's entries, up to the first
// that is new, and returns how many it took. It has no calls, so that all stays in registers.
func (p *packer[V]) mark(idx []int32, val []V, row int32, rows uint32) int {
	table, diagonals := p.table, p.diagonals
	val = val[:len(idx)]
	for e, j := range idx {
		for cell := hash(j - row); ; cell++ {
			place := int(table[int(cell)&(len(table)-1)]) - 1
			if uint(place) >= uint(len(diagonals)) {
				return e
			}
			if d := &diagonals[place]; d.offset == j-row {
				if d.rows, d.values[row&(SliceRows-1)] = d.rows|rows, val[e]; !d.differs && d.first != val[e] {
					d.differs = true
				}
				break
			}
		}
	}
	return len(idx)
}

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// csr walks a CSR matrix. Its arrays may be a user's, so every offset and
// column is checked as it is read.
type csr struct {
	y, idx, val, cols reg.GPVirtual
	begin, end        reg.GPVirtual // of the row's entries
}

func eachRow(row func(csr)) {
	m := csr{copyOf(arg("y")), copyOf(arg("index")), copyOf(arg("val")), copyOf(arg("cols")), GP64(), GP64()}
	ptr, top := copyOf(arg("starts")), newLabel("rows")
	MOVQ(at(ptr, 0), m.end)
	place(top)
	MOVQ(m.end, m.begin)
	ADDQ(U8(8), ptr)
	MOVQ(at(ptr, 0), m.end)
	CMPQ(m.end, arg("entries"))
	JHI(LabelRef("broken"))
	CMPQ(m.begin, m.end)
	JHI(LabelRef("broken"))
	row(m)
	DECQ(arg("rows"))
	JNE(top)
}

// column returns the column of entry e+i.
func (m csr) column(e reg.Register, i int) reg.GPVirtual {
	j := GP64()
	MOVL(indexed(m.idx, e, 4).Offset(4*i), j.As32())
	CMPQ(j, m.cols)
	JCC(LabelRef("broken"))
	return j
}

// columnAhead returns the unchecked column of a later entry, to prefetch by.
func (m csr) columnAhead(e reg.Register) reg.GPVirtual {
	j := copyOf(arg("ahead"))
	ADDQ(e, j)
	MOVL(indexed(m.idx, j, 4), j.As32())
	return j
}

func (k kernel) csrBlock() {
	k.setTail(arg("width"))
	eachRow(func(m csr) {
		k.blockRows(1, m.y, copyOf(arg("x")), func(x reg.Register, bytes int, visit func(row int, value, x Mem)) {
			rowOf := func(j reg.GPVirtual) Mem {
				IMULQ(arg("stride"), j)
				ADDQ(x, j)
				return at(j, 0)
			}
			e := copyOf(m.begin)
			while(e, m.end, func() {
				ifSet("ahead", func() {
					later := rowOf(m.columnAhead(e))
					for line := 0; line < bytes; line += 64 {
						PREFETCHT0(later.Offset(line))
					}
				})
				row := rowOf(m.column(e, 0))
				visit(0, indexed(m.val, e, k.value()), row)
				INCQ(e)
			})
		})
	})
	fence()
}

// batch is how many entries of a row csrVector takes at once.
const batch = 4

// prefetchEntries asks for the matrix some way past entry e.
func (k kernel) prefetchEntries(m csr, e reg.Register) {
	const ahead = 128
	PREFETCHT0(indexed(m.val, e, k.value()).Offset(ahead * k.value()))
	PREFETCHT0(indexed(m.idx, e, 4).Offset(ahead * 4))
}

func (k kernel) csrVector() {
	k.prepareValues()
	CMPQ(arg("ahead"), U8(0))
	either(JEQ, func() { k.dotRows(false) }, func() { k.dotRows(true) })
}

func (k kernel) dotRows(prefetch bool) {
	size, x := k.element(), copyOf(arg("x"))
	bytes := min(batch*size, k.size)
	sums := batch * size / bytes
	eachRow(func(m csr) {
		e, batches := m.begin, GP64()
		// take adds the products of n entries from e+i on to a sum.
		take := func(sum vec, i, n int) {
			k.gather(n, func(lane int) Mem { return indexed(x, m.column(e, i+lane), size) })
			k.loadValues(indexed(m.val, e, k.value()).Offset(i*k.value()), n*size)
			k.splitValues(n * size)
			k.addProduct(sum, n*size)
		}
		lookAhead := func(n int) {
			if prefetch {
				later := copyOf(arg("ahead"))
				ADDQ(e, later)
				for i := range n {
					j := GP64()
					MOVL(indexed(m.idx, later, 4).Offset(4*i), j.As32())
					PREFETCHT0(indexed(x, j, size))
				}
			}
		}
		clearSums(sums)
		LEAQ(at(m.end, 1-batch), batches)
		while(e, batches, func() {
			lookAhead(batch)
			k.prefetchEntries(m, e)
			for sum := range sums {
				take(vec(sum), sum*batch/sums, batch/sums)
			}
			ADDQ(U8(batch), e)
		})
		k.fold(sums, bytes)
		end := newLabel("row")
		for i := range batch - 1 {
			CMPQ(e, m.end)
			JEQ(end)
			lookAhead(1)
			take(0, 0, 1)
			if i < batch-2 {
				INCQ(e)
			}
		}
		place(end)
		k.scale(1, size)
		k.write(at(m.y, 0), 0, 1, size)
		ADDQ(U8(size), m.y)
	})
}

// gather loads n elements into input one by one, which allows checking their
// indices, and on many processors is quicker than the instruction.
func (k kernel) gather(n int, element func(lane int) Mem) {
	size := k.element()
	for lane := range n {
		half := pick(lane*size < 16, input, spare)
		switch from, v := element(lane), half.sized(16); {
		case lane*size%16 == 0:
			half.load(from, size)
		case size == 8:
			VMOVHPS(from, v, v)
		default:
			VINSERTPS(U8(lane<<4), from, v, v)
		}
	}
	if n*size > 16 {
		VINSERTF128(U8(1), spare.sized(16), input.sized(32), input.sized(32))
	}
}

// fold adds all elements of the sums into the first element of the first.
func (k kernel) fold(sums, bytes int) {
	add, total, upper := pick(k.real == 4, VADDPS, VADDPD), vec(0), spare.sized(16)
	for sum := range vec(sums - 1) {
		add((sum + 1).sized(bytes), total.sized(bytes), total.sized(bytes))
	}
	for ; bytes > k.element(); bytes /= 2 {
		if bytes == 32 {
			VEXTRACTF128(U8(1), total.sized(32), upper)
		} else {
			VPSRLDQ(U8(bytes/2), total.sized(16), upper)
		}
		add(upper, total.sized(16), total.sized(16))
	}
}

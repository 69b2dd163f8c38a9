package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/store"
)

func (k typed) Kron(a, b *store.Matrix) *store.Matrix {
	const run = 6 // RUN in kron.cu
	c := k.newCSR(a.Rows*b.Rows, a.Cols*b.Cols, a.Len*b.Len, k.t)
	rowOf := k.alloc(4 * (a.Len + b.Len))
	k.launch(k.kernel(kernels.Kron, "kron_offsets"), k.entryBlocks(max(a.Len, b.Len, c.Rows)), c, a, b, rowOf)
	name := "kron_narrow"
	if (offsets{c.Ptr}).wide() {
		name = "kron_wide"
	}
	k.launch(k.kernel(kernels.Kron, name), blocksFor(c.Len, run), c, a, offsets{a.Ptr}, b, offsets{b.Ptr}, rowOf)
	return c
}

func (k typed) KronDiag(a, b *store.Matrix) *store.Matrix {
	n := a.Len * b.Len
	c := k.NewValues(store.Header(store.Diag, n, n), k.t)
	k.launch(k.kernel(kernels.Kron, "kron_diagonals"), blocksFor(n, mapItems), c.Val, a.Val, b.Val, n, b.Len)
	return c
}

"""Joins, slices, elementwise functions and reductions, for SciPy and CuPy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from operands import Operands
from trial import Trial, Variants

# As in algebra.go.
EVEN, ODD, SYMMETRY_TOLERANCE = 1.5, -0.5, 1e-12


def formed(o: Operands, run: Callable[[], Any], drops_zeros: bool = False) -> Trial:
    """Time run, and check afterwards that it made canonical CSR."""

    def export(c: Any) -> Any:
        if c.format == "csr":
            # A new matrix has no flags that could vouch for it.
            c = o.backend.sp.csr_matrix((c.data, c.indices, c.indptr), shape=c.shape)
            if c.has_canonical_format:
                return c
        raise ValueError("the result is not canonical CSR")

    return Trial(run, export, drops_zeros)


def sums(o: Operands, a: Any, axis: int) -> Trial:
    """Time the sums along an axis."""
    return Trial(lambda: a.sum(axis=axis), lambda y: o.xp.asarray(y).ravel())


def largest(values: Any) -> float:
    """Return the largest magnitude."""
    return float(abs(values).max()) if values.size else 0.0


def middle(n: int) -> slice:
    """Return the middle half of n indices."""
    return slice(n // 4, 3 * n // 4)


class Algebra:
    """The jobs of algebra.go. Index lists start on the host, and numbers end there."""

    def hstack(self, o: Operands, a: Any, b: Any) -> Trial:
        """Form [a b]."""
        return formed(o, lambda: o.backend.sp.hstack([a, b], "csr"))

    def vstack(self, o: Operands, a: Any, b: Any) -> Trial:
        """Form [a; b]."""
        return formed(o, lambda: o.backend.sp.vstack([a, b], "csr"))

    def block(self, o: Operands, a: Any, b: Any, c: Any) -> Trial:
        """Form [a b; c 0]."""
        return formed(o, lambda: o.backend.sp.bmat([[a, b], [c, None]], "csr"))

    def block_diag(self, o: Operands, a: Any, b: Any) -> Trial:
        """Form [a 0; 0 b]."""
        return formed(o, lambda: o.backend.sp.block_diag([a, b], "csr"))

    def hadamard(self, o: Operands, a: Any, b: Any) -> Trial:
        """Form the elementwise product."""
        return formed(o, lambda: a.multiply(b), drops_zeros=True)

    def slice_rows(self, o: Operands, a: Any) -> Trial:
        """Take the middle rows."""
        return formed(o, lambda: a[middle(a.shape[0])])

    def slice(self, o: Operands, a: Any) -> Trial:
        """Take the middle rows and columns."""
        return formed(o, lambda: a[middle(a.shape[0]), middle(a.shape[1])])

    def permute_rows(self, o: Operands, a: Any) -> Trial:
        """Shuffle the rows."""
        order = o.order()
        return formed(o, lambda: a[o.xp.asarray(order)])

    def permute(self, o: Operands, a: Any) -> Variants:
        """Shuffle rows and columns alike, with two ways to get sorted rows."""
        order = o.order()

        def sorting() -> Any:
            p = o.xp.asarray(order)
            c = a[p][:, p]
            c.sort_indices()
            return c

        def transposing() -> Any:
            p = o.xp.asarray(order)
            return a[p].T.tocsr()[p].T.tocsr()

        return {
            "sorting": lambda: formed(o, sorting),
            "transposing": lambda: formed(o, transposing),
        }

    def select_cols(self, o: Operands, a: Any) -> Trial:
        """Take the even columns, given as a list."""
        cols = np.arange(0, a.shape[1], 2, dtype=np.int32)

        def run() -> Any:
            c = a[:, o.xp.asarray(cols)]
            if o.backend.on_gpu:  # CuPy's threads write a row in any order
                c.sort_indices()
            return c

        return formed(o, run)

    def triu(self, o: Operands, a: Any) -> Trial:
        """Take the upper triangle."""
        return formed(o, lambda: o.backend.sp.triu(a, 0, "csr"))

    def real(self, o: Operands, a: Any) -> Trial:
        """Take the real part. The attribute real would leave a strided view."""
        return formed(o, lambda: o.backend.with_values(a, a.data.real.copy()))

    def map(self, o: Operands, a: Any) -> Trial:
        """Weigh the entries like the squares of a chessboard."""
        weights = np.array([EVEN, ODD], o.dtype)
        kernel = o.backend.on_gpu and o.xp.ElementwiseKernel(
            "I row, I col, T v, T even, T odd",
            "T weighed",
            "weighed = v * (((row + col) & 1) ? odd : even)",
            "chessboard",
        )

        def run() -> Any:
            c = a.tocoo(copy=False)
            if kernel:
                values = kernel(c.row, c.col, c.data, *weights)
            else:
                values = c.data * weights[(c.row + c.col) & 1]
            return o.backend.with_values(a, values)

        return formed(o, run)

    def diagonal(self, _: Operands, a: Any) -> Trial:
        """Take the main diagonal."""
        return Trial(a.diagonal)

    def trace(self, _: Operands, a: Any) -> Trial:
        """Sum the main diagonal."""
        return Trial(lambda: a.diagonal().sum().item())

    def row_sums(self, o: Operands, a: Any) -> Trial:
        """Sum each row."""
        return sums(o, a, axis=1)

    def col_sums(self, o: Operands, a: Any) -> Trial:
        """Sum each column."""
        return sums(o, a, axis=0)

    def norm_one(self, o: Operands, a: Any) -> Trial:
        """Find the 1-norm."""
        return Trial(lambda: o.backend.largest_sum(a, axis=0))

    def norm_inf(self, o: Operands, a: Any) -> Trial:
        """Find the ∞-norm."""
        return Trial(lambda: o.backend.largest_sum(a, axis=1))

    def norm_frobenius(self, o: Operands, a: Any) -> Trial:
        """Find the Frobenius norm."""
        return Trial(lambda: float(o.xp.linalg.norm(a.data)))

    def norm_max(self, _: Operands, a: Any) -> Trial:
        """Find the largest magnitude."""
        return Trial(lambda: largest(a.data))

    def is_symmetric(self, _: Operands, a: Any) -> Trial:
        """Compare with the transpose."""
        return Trial(
            lambda: (
                largest((a - a.T.tocsr()).data) <= SYMMETRY_TOLERANCE * largest(a.data)
            )
        )

    def random(self, o: Operands, a: Any) -> Trial:
        """Draw a matrix as dense as a. Only its entry count can be compared."""
        rows, cols = a.shape
        density, rng = a.nnz / (rows * cols), np.random.default_rng(1)
        return Trial(
            lambda: o.backend.sp.random(rows, cols, density, "csr", o.dtype, rng).nnz
        )

    def entries(self, _: Operands, a: Any) -> Trial:
        """Count the non-zeros above the diagonal, with no loop in Python."""

        def run() -> int:
            c = a.tocoo(copy=False)
            return int(np.count_nonzero((c.row < c.col) & (c.data != 0)))

        return Trial(run)

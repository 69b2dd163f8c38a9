"""SuiteSparse:GraphBLAS through python-graphblas."""

import functools
from collections.abc import Callable
from typing import Any

import graphblas as gb
import numpy as np

from backend import Backend
from operands import Operands
from trial import Trial


def formed(build: Callable[[], Any]) -> Trial:
    """Time build until its matrix is finished, which includes sorting it."""

    def run() -> Any:
        c = build()
        c.wait()
        return c

    return Trial(run, gb.io.to_scipy_sparse)


def matrix(a: Any) -> Any:
    """Copy a SciPy CSR matrix, or a CSC one as the transpose of that."""
    if a.format == "csc":
        return matrix(a.T).T
    return gb.Matrix.from_csr(a.indptr, a.indices, a.data, ncols=a.shape[1])


class Peer:
    """The jobs on matrices that are already in GraphBLAS's own format."""

    name = "GraphBLAS"

    def __init__(self, _: Backend) -> None:
        self.version = ".".join(map(str, gb.ss.about["library_version"]))

    def kron(self, _: Operands, a: Any, b: Any) -> Trial:
        """Form a ⊗ b."""
        return formed(matrix(a).kronecker(matrix(b), gb.binary.times).new)

    def add(self, _: Operands, *terms: Any) -> Trial:
        """Form a sum."""

        def plus(a: Any, b: Any) -> Any:
            return a.ewise_add(b, gb.binary.plus).new()

        matrices = [matrix(term) for term in terms]
        return formed(lambda: functools.reduce(plus, matrices))

    def mul(self, _: Operands, a: Any, b: Any) -> Trial:
        """Form a·b."""
        return formed(matrix(a).mxm(matrix(b)).new)

    def transpose(self, _: Operands, a: Any) -> Trial:
        """Form the transpose."""
        return formed(matrix(a).T.new)

    def compress(self, _: Operands, t: Any) -> Trial:
        """Build a matrix from triplets."""
        i, j = t.row.astype(np.uint64), t.col.astype(np.uint64)
        rows, cols = t.shape
        return formed(
            lambda: gb.Matrix.from_coo(
                i, j, t.data, nrows=rows, ncols=cols, dup_op=gb.binary.plus
            )
        )

    def unprepared(self, _: Operands, a: Any, x: Any) -> Trial:
        """Multiply by a vector or block."""
        if x.ndim == 1:
            product = matrix(a).mxv(gb.Vector.from_dense(x))
        else:
            product = matrix(a).mxm(gb.Matrix.from_dense(x))
        return Trial(formed(product.new).run, lambda y: y.to_dense(0).ravel())

    prepared = unprepared

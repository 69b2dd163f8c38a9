"""The inputs of one workload's rows, under the names that operands.go uses."""

from functools import cached_property
from typing import Any

import numpy as np

from backend import Backend
from models import MODELS, stencil

# The streams of random numbers, numbered as in noise.go.
VALUE, INPUT, WEIGHT, DIAGONAL, PATTERN, ORDER = range(1, 7)


def noise(xp: Any, stream: int, n: int, dtype: Any) -> Any:
    """Return the same n values in [-1, 1) as noise.go."""
    real = np.finfo(dtype).dtype
    z = xp.arange(n * (np.dtype(dtype).itemsize // real.itemsize), dtype=np.uint64)
    z += np.uint64(stream << 48)
    for factor, shift in (
        (0x9E3779B97F4A7C15, 30),
        (0xBF58476D1CE4E5B9, 27),
        (0x94D049BB133111EB, 31),
    ):
        z *= np.uint64(factor)
        z ^= z >> np.uint64(shift)
    z >>= np.uint64(11)
    return (z.astype(np.float64) * 2.0**-52 - 1.0).astype(real, copy=False).view(dtype)


class Operands:
    """Each operand is a method; only the workload's own matrix is kept."""

    def __init__(self, backend: Backend, load: dict[str, Any]) -> None:
        self.backend, self.xp = backend, backend.xp
        self.kind: str = load["kind"]
        self.size: int = load["size"]
        self.dtype = np.dtype(load["type"])
        self.vectors: dict[tuple[int, int], Any] = {}
        if files := load["files"]:
            self.matrix = backend.csr(
                backend.read(files["values"], self.dtype),
                backend.read(files["idx"], np.int32),
                backend.read(files["ptr"], np.intp).astype(np.int32),
                tuple(load["shape"]),
            )

    @cached_property
    def matrix(self) -> Any:
        """The workload's matrix, where no files brought it."""
        if self.kind == "dense":
            return noise(self.xp, VALUE, self.size**2, self.dtype).reshape(
                self.size, -1
            )
        if unknowns := {"stencil27": 1, "elastic": 3}.get(self.kind):
            m = stencil(self.backend, self.size, unknowns, self.dtype)
            return self.backend.with_values(m, noise(self.xp, VALUE, m.nnz, self.dtype))
        return MODELS[self.kind](self.backend, self.size, self.dtype)()

    def vector(self, stream: int, n: int) -> Any:
        """Return a random vector on the device."""
        if (stream, n) not in self.vectors:
            self.vectors[stream, n] = noise(self.xp, stream, n, self.dtype)
        return self.vectors[stream, n]

    def block(self, rows: int, columns: int) -> Any:
        """Return the input of a product: a vector, or a row-major block."""
        x = self.vector(INPUT, rows * columns)
        return x if columns == 1 else x.reshape(rows, columns)

    def a(self) -> Any:
        """Return the workload's matrix."""
        return self.matrix

    model = a  # no peer applies a model without assembling it

    def transposed(self) -> Any:
        """Return the transpose, stored apart."""
        return self.matrix.T.tocsr()

    def flipped(self) -> Any:
        """Return the transpose as CSC, which shares the matrix's arrays."""
        return self.matrix.T

    def adjoint(self) -> Any:
        """Return the adjoint, stored apart, which is the fastest to apply."""
        t = self.transposed()
        return self.backend.with_values(t, t.data.conj())

    def lowered(self) -> Any:
        """Return the matrix with each row moved down and the last dropped."""
        a = self.matrix
        ptr = self.xp.zeros_like(a.indptr)
        ptr[1:] = a.indptr[:-1]
        end = int(ptr[-1])
        return self.backend.csr(a.data[:end], a.indices[:end], ptr, a.shape)

    def shifted(self) -> Any:
        """Return the transpose with each column moved right and the last dropped."""
        return self.lowered().T.tocsr()

    def complex(self) -> Any:
        """Return the matrix times a complex number."""
        factor = np.promote_types(self.dtype, np.complex64).type(0.6 + 0.8j)
        return self.backend.with_values(self.matrix, self.matrix.data * factor)

    def triangle(self) -> Any:
        """Return the part below the diagonal, with the ∞-norm as every pivot."""
        a, b = self.matrix, self.backend
        pivot = self.dtype.type(b.largest_sum(a, axis=1))
        return b.sp.tril(a, -1, "csr") + b.identity(a.shape[0], self.dtype) * pivot

    def order(self) -> Any:
        """Return, on the host, the shuffle of the rows that the Go program wrote."""
        return np.fromfile("order", np.intp).astype(np.int32)

    def triplets(self) -> Any:
        """Return the entries in random order."""
        a = self.matrix.tocoo()
        order = self.xp.argsort(noise(self.xp, ORDER, a.nnz, np.float64))
        where = (a.row[order], a.col[order])
        return self.backend.sp.coo_matrix((a.data[order], where), shape=a.shape)

    def diagonal(self, n: int | None = None) -> Any:
        """Return a random diagonal as CSR, by default as large as the matrix."""
        n = n or self.matrix.shape[0]
        ptr = self.xp.arange(n + 1, dtype=np.int32)
        values = noise(self.xp, DIAGONAL, n, self.dtype)
        return self.backend.csr(values, ptr[:n].copy(), ptr, (n, n))

    def diagonal16(self) -> Any:
        """Return a random diagonal of order 16."""
        return self.diagonal(16)

    def band(self, n: int) -> Any:
        """Return the second difference of order n."""
        xp = self.xp
        e = xp.arange(1, 3 * n - 1, dtype=np.int32)
        ptr = xp.clip(3 * xp.arange(n + 1, dtype=np.int32) - 1, 0, len(e))
        values = xp.where(e % 3 == 1, 2, -1).astype(self.dtype)
        return self.backend.csr(values, e // 3 + e % 3 - 1, ptr, (n, n))

    def band_rows(self) -> Any:
        """Return a tridiagonal matrix to multiply by from the left."""
        return self.band(self.matrix.shape[0])

    def band_cols(self) -> Any:
        """Return a tridiagonal matrix to multiply by from the right."""
        return self.band(self.matrix.shape[1])

    def identity2(self) -> Any:
        """Return the identity of order 2."""
        return self.backend.identity(2, self.dtype)

    def identity10(self) -> Any:
        """Return the identity of order 10."""
        return self.backend.identity(10, self.dtype)

    def identity16(self) -> Any:
        """Return the identity of order 16."""
        return self.backend.identity(16, self.dtype)

    def random(self) -> Any:
        """Return a 100-by-80 matrix with about a fifth of its cells stored."""
        cells = noise(np, VALUE, 8000, self.dtype)
        cells[noise(np, PATTERN, 8000, np.float64) >= -0.6] = 0
        return self.backend.sparse(cells.reshape(100, 80), self.dtype)

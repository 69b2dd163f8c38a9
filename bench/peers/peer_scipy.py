"""SciPy on the CPU, and CuPy, which has the same interface, on a GPU."""

import os
from typing import Any

import numpy as np
import scipy
from scipy.sparse import load_npz, save_npz

from algebra import Algebra
from backend import Backend
from models import MODELS, total
from operands import INPUT, Operands
from solvers import Solvers
from trial import Trial, UnsuitedError


class Peer(Algebra, Solvers):
    """The jobs as a user of either library writes them."""

    def __init__(self, backend: Backend) -> None:
        self.name = "CuPy" if backend.on_gpu else "SciPy"
        self.version = (backend.xp if backend.on_gpu else scipy).__version__
        self.drops_zeros = not backend.on_gpu

    def kron(self, o: Operands, a: Any, b: Any) -> Trial:
        """Form a ⊗ b."""
        return Trial(lambda: o.backend.kron(a, b))

    def assemble(self, o: Operands) -> Trial:
        """Form the workload from its factors."""
        return Trial(MODELS[o.kind](o.backend, o.size, o.dtype))

    def add(self, _: Operands, *terms: Any) -> Trial:
        """Form a sum."""
        return Trial(lambda: total(terms), drops_zeros=self.drops_zeros)

    def add_dense(self, _: Operands, a: Any, diagonal: Any) -> Trial:
        """Form a + diagonal for a dense a."""

        def run() -> Any:
            c = a.copy()
            cells = c.reshape(-1)[:: len(c) + 1]
            cells += diagonal.data
            return c

        return Trial(run)

    def mul(self, _: Operands, a: Any, b: Any) -> Trial:
        """Form a·b with sorted rows."""

        def run() -> Any:
            c = a @ b
            c.sort_indices()
            return c

        return Trial(run, drops_zeros=self.drops_zeros)

    def compress(self, _: Operands, triplets: Any) -> Trial:
        """Convert triplets to sorted CSR."""
        return Trial(triplets.tocsr)

    def transpose(self, _: Operands, a: Any) -> Trial:
        """Form the transpose as CSR."""
        return Trial(lambda: a.T.tocsr())

    def unprepared(self, _: Operands, a: Any, x: Any) -> Trial:
        """Multiply by a vector or block."""
        return Trial(lambda: a @ x, lambda y: y.ravel())

    prepared = unprepared

    def solve(self, o: Operands, lower: Any, b: Any) -> Trial:
        """Solve with SuperLU, which unlike spsolve_triangular analyses only once."""
        if o.backend.on_gpu:
            raise UnsuitedError  # CuPy would call cuSPARSE and analyse every time
        from scipy.sparse.linalg import splu

        factors = splu(lower.tocsc(), "NATURAL", diag_pivot_thresh=0)
        return Trial(lambda: factors.solve(b))

    def upload(self, o: Operands) -> Trial:
        """Copy ordinary host memory to the GPU."""
        host = o.vector(INPUT, (o.size << 20) // o.dtype.itemsize).get()
        v = o.xp.zeros(host.size, o.dtype)
        return Trial(lambda: v.set(host), lambda _: v)

    def download(self, o: Operands) -> Trial:
        """Copy from the GPU to ordinary host memory."""
        v = o.vector(INPUT, (o.size << 20) // o.dtype.itemsize)
        host = np.zeros(v.size, o.dtype)

        def export(_: Any) -> Any:
            back = o.xp.empty_like(v)
            back.set(host)
            return back

        return Trial(lambda: v.get(out=host), export)

    def read_mtx(self, _: Operands) -> Trial:
        """Parse the Matrix Market file that the Go program wrote."""
        io = threaded_io()
        return Trial(lambda: io.mmread("a.mtx", spmatrix=False))

    def write_mtx(self, o: Operands) -> Trial:
        """Write Matrix Market, without looking for a symmetry."""
        io, a = threaded_io(), o.matrix
        return Trial(
            lambda: io.mmwrite("b.mtx", a, symmetry="general"),
            lambda _: io.mmread("b.mtx", spmatrix=False),
        )

    def read_npz(self, _: Operands) -> Trial:
        """Load the compressed archive that the Go program left."""
        return Trial(lambda: load_npz("a.npz"))

    def read_stored(self, _: Operands) -> Trial:
        """Load the uncompressed archive that the Go program wrote."""
        return Trial(lambda: load_npz("stored.npz"))

    def write_npz(self, o: Operands) -> Trial:
        """Save a compressed archive."""
        a = o.matrix
        return Trial(lambda: save_npz("b.npz", a), lambda _: load_npz("b.npz"))

    def write_stored(self, o: Operands) -> Trial:
        """Save an uncompressed archive and sync it, which is most of the work."""
        a = o.matrix

        def run() -> None:
            with open("new.npz", "wb") as file:
                save_npz(file, a, compressed=False)
                file.flush()
                os.fsync(file.fileno())
            os.replace("new.npz", "b.npz")

        return Trial(run, lambda _: load_npz("b.npz"))


def threaded_io() -> Any:
    """Return scipy.io, set to use as many threads as Spargo."""
    from scipy.io import _fast_matrix_market

    _fast_matrix_market.PARALLELISM = int(os.environ["OMP_NUM_THREADS"])
    return scipy.io

"""The array libraries of one device: NumPy and SciPy, or CuPy."""

import copy
import time
from typing import Any

import numpy as np
import scipy.sparse


class Backend:
    """Holds a NumPy-like module as xp and a scipy.sparse-like one as sp."""

    def __init__(self, on_gpu: bool) -> None:
        self.on_gpu = on_gpu
        self.xp: Any = np
        self.sp: Any = scipy.sparse
        if on_gpu:
            import cupy
            import cupyx.scipy.sparse

            self.xp, self.sp = cupy, cupyx.scipy.sparse
            self.sync()  # fails now if there is no usable GPU

    def sync(self) -> None:
        """Wait for the device."""
        if self.on_gpu:
            self.xp.cuda.runtime.deviceSynchronize()

    def settle(self) -> None:
        """Leave the device's memory and cores to the next contender."""
        self.sync()
        if self.on_gpu:
            self.xp.get_default_memory_pool().free_all_blocks()
        else:
            time.sleep(0.01)  # until OpenMP threads stop spinning

    def read(self, paths: list[str], dtype: Any) -> Any:
        """Return the raw files, joined, as one array on the device."""
        parts = [np.asarray(np.memmap(path, dtype, mode="r")) for path in paths]
        whole = self.xp.empty(sum(part.size for part in parts), dtype)
        start = 0
        for part in parts:
            piece = whole[start : start + part.size]
            if self.on_gpu:
                piece.set(part)
            else:
                piece[:] = part
            start += part.size
        return whole

    def csr(self, values: Any, idx: Any, ptr: Any, shape: tuple[int, int]) -> Any:
        """Wrap sorted CSR arrays that are on the device."""
        m = self.sp.csr_matrix((values, idx, ptr), shape=shape)
        m.has_canonical_format = True
        return m

    def with_values(self, a: Any, values: Any) -> Any:
        """Return a matrix that shares a's pattern, at no cost."""
        m = copy.copy(a)
        m.data = values
        return m

    def largest_sum(self, a: Any, axis: int) -> float:
        """Return the largest sum of magnitudes along an axis."""
        return float(self.with_values(a, abs(a.data)).sum(axis=axis).max())

    def sparse(self, cells: Any, dtype: Any) -> Any:
        """Put the non-zeros of a small host array on the device."""
        m = scipy.sparse.csr_matrix(np.asarray(cells, dtype))
        values, idx, ptr = map(self.xp.asarray, (m.data, m.indices, m.indptr))
        return self.csr(values, idx, ptr, m.shape)

    def identity(self, n: int, dtype: Any) -> Any:
        """Return the identity as CSR."""
        return self.sp.identity(n, dtype=dtype, format="csr")

    def kron(self, a: Any, b: Any) -> Any:
        """Return the Kronecker product as sorted CSR."""
        return self.sp.kron(a, b, format="csr")

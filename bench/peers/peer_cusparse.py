"""cuSPARSE called directly, through ctypes, on CuPy's arrays."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import cupy
import numpy as np

from backend import Backend
from operands import Operands
from trial import Trial, UnsuitedError, Variants

# From cusparse.h and library_types.h.
PLAIN, TRANSPOSED, BASE_ZERO, INDEX_32, NOT_SUPPORTED = 0, 1, 0, 2, 10
FILL_MODE, LOWER, DIAG_TYPE, NON_UNIT, SPSV_DEFAULT = 0, 0, 1, 0, 0
COLUMN_MAJOR, ROW_MAJOR = 1, 2
CSR2CSC_NUMERIC, CSR2CSC_ALG1 = 1, 1
SPMV = {"CSR_ALG1": 2, "CSR_ALG2": 3, "SELL": 5}
SPMM = {"CSR_ALG1": 4, "CSR_ALG2": 6, "CSR_ALG3": 12}
SPGEMM = {"DEFAULT": 0, "ALG2": 4}
DATA_TYPE = {"float32": 0, "float64": 1, "complex64": 4, "complex128": 5}

SLICE_ROWS = 32

# Once CuPy has made a handle, the name finds the copy that it loaded.
cupy.cuda.device.get_cusparse_handle()
lib = ctypes.CDLL("libcusparse.so.12")
lib.cusparseGetErrorString.restype = ctypes.c_char_p


def bind(name: str, *args: Any, tolerate: int = 0) -> Callable[[], None]:
    """Return a call of cusparse<name>, which keeps its arguments alive."""
    function = getattr(lib, f"cusparse{name}")
    raw = [c_void_p(a.data.ptr) if isinstance(a, cupy.ndarray) else a for a in args]

    def run(_alive: Any = args) -> None:
        if (status := function(*raw)) and status != tolerate:
            text = lib.cusparseGetErrorString(status).decode()
            raise RuntimeError(f"cusparse{name}: {text}")

    return run


class Descriptor:
    """An opaque cuSPARSE object, which keeps alive the arrays that it names."""

    def __init__(self, create: str, destroy: str, *args: Any) -> None:
        self._as_parameter_ = c_void_p()
        self.destroy, self.args = getattr(lib, f"cusparse{destroy}"), args
        bind(create, byref(self._as_parameter_), *args)()

    def __del__(self) -> None:
        if self._as_parameter_:
            self.destroy(self._as_parameter_)


def sparse(create: str, sizes: tuple[int, ...], dtype: Any, *arrays: Any) -> Descriptor:
    """Describe a sparse matrix by its offsets, 32-bit columns and values."""
    types = INDEX_32, INDEX_32, BASE_ZERO, DATA_TYPE[dtype.name]
    return Descriptor(create, "DestroySpMat", *map(c_int64, sizes), *arrays, *types)


def csr_arrays(a: Any) -> tuple[Any, Any, Any]:
    """Return a's offsets, columns and values, with 32-bit indices."""
    ptr, idx = (v.astype(np.int32, copy=False) for v in (a.indptr, a.indices))
    return ptr, idx, a.data


def csr(a: Any) -> Descriptor:
    """Describe a CuPy CSR matrix."""
    return sparse("CreateCsr", (*a.shape, a.nnz), a.dtype, *csr_arrays(a))


def sliced_ell(a: Any) -> Descriptor:
    """Pack a into slices, each stored by column and padded with column -1."""
    rows = a.shape[0]
    slices = -(-rows // SLICE_ROWS)
    ptr = a.indptr.astype(np.int64)
    lengths = cupy.zeros(slices * SLICE_ROWS, np.int64)
    lengths[:rows] = ptr[1:] - ptr[:-1]
    offsets = cupy.zeros(slices + 1, np.int64)
    offsets[1:] = cupy.cumsum(lengths.reshape(slices, -1).max(axis=1) * SLICE_ROWS)
    size = int(offsets[-1])
    if size > min(3 * a.nnz + 2**16, 2**31 - 1):
        raise UnsuitedError  # mostly padding

    # Entry e of row r goes to its slice's offset + r % 32 + 32·(e - ptr[r]).
    lanes = offsets[:-1].reshape(-1, 1) + cupy.arange(SLICE_ROWS, dtype=np.int64)
    first = lanes.ravel()[:rows] - ptr[:-1] * SLICE_ROWS
    place = first[a.tocoo().row] + cupy.arange(a.nnz, dtype=np.int64) * SLICE_ROWS
    idx, values = cupy.full(size, -1, np.int32), cupy.zeros(size, a.dtype)
    idx[place], values[place] = a.indices, a.data
    sizes = (*a.shape, a.nnz, size, SLICE_ROWS)
    return sparse(
        "CreateSlicedEll", sizes, a.dtype, offsets.astype(np.int32), idx, values
    )


def dense(x: Any, order: int) -> Descriptor:
    """Describe a vector, or a block in the given order."""
    kind = DATA_TYPE[x.dtype.name]
    if x.ndim == 1:
        return Descriptor("CreateDnVec", "DestroyDnVec", c_int64(x.size), x, kind)
    sizes = map(c_int64, (*x.shape, x.shape[1 if order == ROW_MAJOR else 0]))
    return Descriptor("CreateDnMat", "DestroyDnMat", *sizes, x, kind, order)


def scalar(value: float, dtype: Any) -> Any:
    """Return a pointer to a scalar on the host."""
    return ctypes.create_string_buffer(np.array(value, dtype).tobytes(), 32)


def workspace(size: c_size_t) -> Any:
    """Allocate a buffer that is never null, which would mean a size query."""
    return cupy.empty(max(size.value, 1), np.uint8)


class Peer:
    """The jobs with descriptors and preprocessing outside the timing."""

    name = "cuSPARSE"

    def __init__(self, _: Backend) -> None:
        self.handle = Descriptor("Create", "Destroy")
        parts = [c_int() for _ in range(3)]
        for which, part in enumerate(parts):
            bind("GetProperty", which, byref(part))()
        self.version = ".".join(str(part.value) for part in parts)

    def product(
        self, a: Any, x: Any, algorithm: str, analyse: bool, order: int = ROW_MAJOR
    ) -> Trial:
        """Time SpMV or SpMM into a reused output."""
        layout = "C" if order == ROW_MAJOR else "F"
        x = cupy.asarray(x, order=layout)
        y = cupy.zeros((a.shape[0], *x.shape[1:]), a.dtype, order=layout)
        a, op = (a.T, TRANSPOSED) if a.format == "csc" else (a, PLAIN)
        name, ops, code = (
            ("SpMV", [op], SPMV[algorithm])
            if x.ndim == 1
            else ("SpMM", [op, PLAIN], SPMM[algorithm])
        )
        m = sliced_ell(a) if algorithm == "SELL" else csr(a)
        args = (self.handle, *ops, scalar(1, a.dtype), m, dense(x, order))
        args += (scalar(0, a.dtype), dense(y, order), DATA_TYPE[a.dtype.name], code)
        size = c_size_t()
        bind(f"{name}_bufferSize", *args, byref(size))()
        buffer = workspace(size)
        if analyse and algorithm != "SELL":
            bind(f"{name}_preprocess", *args, buffer, tolerate=NOT_SUPPORTED)()
        return Trial(bind(name, *args, buffer), lambda _: y.ravel())

    def unprepared(self, _: Operands, a: Any, x: Any) -> Variants:
        """Multiply by a vector with no analysis, repeatably unless transposed."""
        alg = "CSR_ALG1" if a.format == "csc" else "CSR_ALG2"
        return {alg: lambda: self.product(a, x, alg, analyse=False)}

    def prepared(self, _: Operands, a: Any, x: Any) -> Variants:
        """Multiply by a vector or block with each algorithm and layout."""
        if x.ndim == 1:
            return {
                alg: functools.partial(self.product, a, x, alg, True) for alg in SPMV
            }
        return {
            f"{alg} by {by}": functools.partial(self.product, a, x, alg, True, order)
            for alg in SPMM
            for by, order in (("row", ROW_MAJOR), ("column", COLUMN_MAJOR))
        }

    def solve(self, _: Operands, lower: Any, b: Any) -> Trial:
        """Solve with SpSV, after its analysis."""
        m, x = csr(lower), cupy.zeros_like(b)
        for attribute, value in (FILL_MODE, LOWER), (DIAG_TYPE, NON_UNIT):
            bind("SpMatSetAttribute", m, attribute, byref(c_int(value)), c_size_t(4))()
        state = Descriptor("SpSV_createDescr", "SpSV_destroyDescr")
        vectors = dense(b, ROW_MAJOR), dense(x, ROW_MAJOR)
        how = DATA_TYPE[b.dtype.name], SPSV_DEFAULT, state
        args = (self.handle, PLAIN, scalar(1, b.dtype), m, *vectors, *how)
        size = c_size_t()
        bind("SpSV_bufferSize", *args, byref(size))()
        buffer = workspace(size)
        state.args = (buffer,)  # every solve reads it
        bind("SpSV_analysis", *args, buffer)()
        return Trial(bind("SpSV_solve", *args), lambda _: x)

    def mul(self, o: Operands, a: Any, b: Any) -> Variants:
        """Form a·b with each algorithm."""
        return {alg: functools.partial(self.spgemm, o, a, b, alg) for alg in SPGEMM}

    def spgemm(self, o: Operands, a: Any, b: Any, algorithm: str) -> Trial:
        """Time the phases of SpGEMM with the buffers and result that they need."""
        shape, dtype = (a.shape[0], b.shape[1]), a.dtype
        inputs = (self.handle, PLAIN, PLAIN, scalar(1, dtype), csr(a), csr(b))
        zero, how = scalar(0, dtype), (DATA_TYPE[dtype.name], SPGEMM[algorithm])

        def run() -> tuple[Any, Any, Any]:
            ptr = cupy.empty(shape[0] + 1, np.int32)
            c = sparse("CreateCsr", (*shape, 0), dtype, ptr, None, None)
            state = Descriptor("SpGEMM_createDescr", "SpGEMM_destroyDescr")

            def phase(name: str, *rest: Any) -> None:
                bind(f"SpGEMM_{name}", *inputs, zero, c, *how, state, *rest)()

            size1, size2, size3 = c_size_t(), c_size_t(), c_size_t()
            phase("workEstimation", byref(size1), None)
            buffer1 = workspace(size1)
            phase("workEstimation", byref(size1), buffer1)
            if algorithm == "DEFAULT":
                phase("compute", byref(size2), None)
            else:
                chunk = c_float(0.2)  # only ALG3 reads it
                phase("estimateMemory", chunk, byref(size3), None, None)
                phase(
                    "estimateMemory",
                    chunk,
                    byref(size3),
                    workspace(size3),
                    byref(size2),
                )
            buffer2 = workspace(size2)
            phase("compute", byref(size2), buffer2)
            nnz = c_int64()
            bind("SpMatGetSize", c, byref(c_int64()), byref(c_int64()), byref(nnz))()
            idx, values = cupy.empty(nnz.value, np.int32), cupy.empty(nnz.value, dtype)
            bind("CsrSetPointers", c, ptr, idx, values)()
            phase("copy")
            return values, idx, ptr

        return Trial(run, lambda c: o.backend.csr(c[0], c[1], c[2], shape))

    def transpose(self, o: Operands, a: Any) -> Trial:
        """Form the transpose with csr2cscEx2."""
        rows, cols = a.shape
        ptr, idx, values = csr_arrays(a)
        inputs = (self.handle, rows, cols, a.nnz, values, ptr, idx)
        how = (DATA_TYPE[a.dtype.name], CSR2CSC_NUMERIC, BASE_ZERO, CSR2CSC_ALG1)

        def run() -> tuple[Any, Any, Any]:
            t = (
                cupy.empty_like(values),
                cupy.empty(cols + 1, np.int32),
                cupy.empty_like(idx),
            )
            size = c_size_t()
            bind("Csr2cscEx2_bufferSize", *inputs, *t, *how, byref(size))()
            bind("Csr2cscEx2", *inputs, *t, *how, workspace(size))()
            return t

        return Trial(run, lambda t: o.backend.csr(t[0], t[2], t[1], (cols, rows)))

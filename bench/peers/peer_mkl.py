"""Intel MKL's inspector-executor routines, through ctypes."""

import ctypes
import ctypes.util
import functools
import sys
from collections.abc import Callable
from ctypes import byref, c_int, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from backend import Backend
from operands import Operands
from trial import Trial, Variants

# From mkl_spblas.h.
BASE_ZERO, PLAIN, TRANSPOSED = 0, 10, 11
ROW_MAJOR, COLUMN_MAJOR = 101, 102
PREFIX = {"float32": "s", "float64": "d", "complex64": "c", "complex128": "z"}
EXPECTED_CALLS = 100_000

_beside_python = sorted(Path(sys.prefix, "lib").glob("libmkl_rt.*"))
lib = ctypes.CDLL(
    str(_beside_python[0])
    if _beside_python
    else ctypes.util.find_library("mkl_rt") or "libmkl_rt.so"
)


class Descr(ctypes.Structure):
    """struct matrix_descr."""

    _fields_ = (("type", c_int), ("mode", c_int), ("diag", c_int))


GENERAL, LOWER = Descr(20, 42, 50), Descr(23, 40, 50)


def bind(name: str, *args: Any) -> Callable[[], None]:
    """Return a call of mkl_sparse_<name> with its arguments converted."""
    function = getattr(lib, f"mkl_sparse_{name}")
    raw = [a.ctypes.data_as(c_void_p) if isinstance(a, np.ndarray) else a for a in args]

    def run() -> None:
        if status := function(*raw):
            raise RuntimeError(f"mkl_sparse_{name} returned status {status}")

    return run


def scalar(value: float, dtype: Any) -> Any:
    """Return a real or complex scalar to pass by value."""
    real = np.ctypeslib.as_ctypes_type(np.finfo(dtype).dtype)
    if dtype.kind != "c":
        return real(value)
    fields = [("re", real), ("im", real)]
    return type("Complex", (ctypes.Structure,), {"_fields_": fields})(value, 0)


class Handle:
    """A sparse_matrix_t, which keeps alive the arrays that it borrows."""

    def __init__(self, *borrowed: Any) -> None:
        self._as_parameter_ = c_void_p()
        self.out = byref(self._as_parameter_)
        self.borrowed = borrowed

    def __del__(self) -> None:
        if self._as_parameter_:
            lib.mkl_sparse_destroy(self._as_parameter_)


def matrix(a: Any) -> Handle:
    """Wrap a SciPy CSR matrix."""
    ptr, idx = (v.astype(np.int32, copy=False) for v in (a.indptr, a.indices))
    h = Handle(ptr, idx, a.data)
    name = f"{PREFIX[a.dtype.name]}_create_csr"
    bind(name, h.out, BASE_ZERO, *a.shape, ptr, ptr[1:], idx, a.data)()
    return h


def export(dtype: Any, h: Handle) -> Any:
    """Copy a result to SciPy."""
    base, rows, cols = c_int(), c_int(), c_int()
    starts, ends, idx, values = (c_void_p() for _ in range(4))
    outputs = map(byref, (base, rows, cols, starts, ends, idx, values))
    bind(f"{PREFIX[dtype.name]}_export_csr", h, *outputs)()

    def array(address: c_void_p, n: int, of: Any) -> Any:
        return np.frombuffer(ctypes.string_at(address, n * np.dtype(of).itemsize), of)

    ptr = np.insert(array(ends, rows.value, np.int32), 0, 0)
    arrays = array(values, int(ptr[-1]), dtype), array(idx, int(ptr[-1]), np.int32), ptr
    return scipy.sparse.csr_matrix(arrays, shape=(rows.value, cols.value))


def made_by(name: str, *args: Any) -> Handle:
    """Call a routine whose last argument receives a matrix."""
    c = Handle()
    bind(name, *args, c.out)()
    return c


def formed(o: Operands, build: Callable[..., Handle], *args: Any) -> Trial:
    """Time building a matrix and sorting it."""

    def run() -> Handle:
        c = build(*args)
        bind("order", c)()
        return c

    return Trial(run, functools.partial(export, o.dtype))


def product(a: Any, x: Any, optimize: bool, layout: int = ROW_MAJOR) -> Trial:
    """Time a product with a vector or block, into a reused output."""
    h, op = (matrix(a.T), TRANSPOSED) if a.format == "csc" else (matrix(a), PLAIN)
    prefix = PREFIX[a.dtype.name]
    one, zero = scalar(1, a.dtype), scalar(0, a.dtype)
    if layout == COLUMN_MAJOR:
        x = np.asfortranarray(x)
    y = np.zeros_like(x, shape=(a.shape[0], *x.shape[1:]))
    if x.ndim == 1:
        hint = bind("set_mv_hint", h, op, GENERAL, EXPECTED_CALLS)
        run = bind(f"{prefix}_mv", op, one, h, GENERAL, x, zero, y)
    else:
        k = x.shape[1]
        ldx, ldy = (k, k) if layout == ROW_MAJOR else (len(x), len(y))
        hint = bind("set_mm_hint", h, op, GENERAL, layout, k, EXPECTED_CALLS)
        run = bind(f"{prefix}_mm", op, one, h, GENERAL, layout, x, k, ldx, zero, y, ldy)
    if optimize:
        hint()
        bind("optimize", h)()
    return Trial(run, lambda _: y.ravel())


class Peer:
    """The jobs on handles that are made outside the timing."""

    name = "MKL"

    def __init__(self, _: Backend) -> None:
        text = ctypes.create_string_buffer(200)
        lib.MKL_Get_Version_String(text, len(text))
        self.version = text.value.decode().partition("Version ")[2].split()[0]

    def add(self, o: Operands, *terms: Any) -> Trial:
        """Form a sum."""
        name, one = f"{PREFIX[o.dtype.name]}_add", scalar(1, o.dtype)

        def plus(a: Handle, b: Handle) -> Handle:
            return made_by(name, PLAIN, a, one, b)

        return formed(o, functools.reduce, plus, [matrix(term) for term in terms])

    def mul(self, o: Operands, a: Any, b: Any) -> Trial:
        """Form a·b."""
        return formed(o, made_by, "spmm", PLAIN, matrix(a), matrix(b))

    def transpose(self, o: Operands, a: Any) -> Trial:
        """Form the transpose."""
        return formed(o, made_by, "convert_csr", matrix(a), TRANSPOSED)

    def compress(self, o: Operands, t: Any) -> Trial:
        """Convert triplets to CSR."""
        arrays = t.row.astype(np.int32), t.col.astype(np.int32), t.data
        h = Handle(*arrays)
        name = f"{PREFIX[o.dtype.name]}_create_coo"
        bind(name, h.out, BASE_ZERO, *t.shape, t.nnz, *arrays)()
        return formed(o, made_by, "convert_csr", h, PLAIN)

    def solve(self, o: Operands, lower: Any, b: Any) -> Trial:
        """Solve after mkl_sparse_optimize."""
        h, x, one = matrix(lower), np.zeros_like(b), scalar(1, o.dtype)
        bind("set_sv_hint", h, PLAIN, LOWER, EXPECTED_CALLS)()
        bind("optimize", h)()
        name = f"{PREFIX[o.dtype.name]}_trsv"
        return Trial(bind(name, PLAIN, one, h, LOWER, b, x), lambda _: x)

    def unprepared(self, _: Operands, a: Any, x: Any) -> Trial:
        """Multiply with no analysis."""
        return product(a, x, optimize=False)

    def prepared(self, _: Operands, a: Any, x: Any) -> Trial | Variants:
        """Multiply after mkl_sparse_optimize."""
        if x.ndim == 1:
            return product(a, x, optimize=True)
        return {
            "by row": lambda: product(a, x, optimize=True),
            "by column": lambda: product(a, x, optimize=True, layout=COLUMN_MAJOR),
        }

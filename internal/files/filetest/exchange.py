"""SciPy's side of an Exchange, which scipy.go describes."""

import gzip
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

rng = np.random.default_rng(1)
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
FLOATS = ["f4", "f8", "c8", "c16"]


def cells(m: Any) -> Any:
    """Return the shape and the cells, with duplicates summed in double precision."""
    if sparse.issparse(m) and m.dtype != bool:
        m = m.tocoo()
        dense = np.zeros(m.shape, complex)
        np.add.at(dense, m.coords, m.data.astype(complex))
    else:
        dense = m.toarray() if sparse.issparse(m) else m
    shape = (*dense.shape, 1)[:2]
    return np.concatenate([shape, dense.astype(complex).ravel()])


def random(shape: tuple[int, ...], dtype: Any) -> Any:
    """Return an array with about half of its cells zero, and every digit used."""
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        low, high = max(limits.min, -(2**50)), min(limits.max, 2**50)
        a = rng.integers(low, high, shape, dtype, endpoint=True)
    else:
        a = rng.normal(size=shape) * 10.0 ** rng.integers(-20, 20, shape)
        a = (a * (1 + 2j) if dtype.kind == "c" else a).astype(dtype) / 3
    return np.where(rng.random(shape) < 0.5, a, 0).astype(dtype)


def npz_samples() -> Iterator[tuple[str, Any]]:
    """Yield matrices in every format, type and state that save_npz takes."""
    formats = ["csr", "csc", "coo", "dia", "bsr"]
    for name, dtype in itertools.product(formats, ["?", "g", "G", *INTEGERS, *FLOATS]):
        m = sparse.csr_array(random((4, 6), dtype))
        m = m.tobsr((2, 3)) if name == "bsr" else m.asformat(name)
        yield f"{name}-{m.dtype}", m
    for name, shape in itertools.product(formats, [(0, 0), (0, 3), (3, 0), (5, 2)]):
        yield f"{name}-empty", getattr(sparse, f"{name}_matrix")(shape)
    for name in ["csr", "coo"]:
        yield f"{name}-vector", sparse.coo_array(random((9,), "f8")).asformat(name)
    for dtype, width in itertools.product(["?", "i2", "f4"], ["i4", "i8"]):
        values = np.array([1, 2, 3, 0, 5], dtype)
        idx, ptr = np.array([2, 0, 2, 1, 1], width), np.array([0, 3, 3, 5], width)
        for cls in sparse.csr_array, sparse.csc_array:
            yield "unsorted", cls((values, idx, ptr), shape=(3, 3))
        yield "duplicates", sparse.coo_array((values, (idx, idx)))
        blocks = np.repeat(values, 2).reshape(5, 1, 2)
        yield "bsr-unsorted", sparse.bsr_array((blocks, idx, ptr))
    orders = np.ascontiguousarray, np.asfortranarray
    for order, length in itertools.product(orders, [2, 4, 7]):
        data = order(rng.normal(size=(5, length)))
        yield "dia-padded", sparse.dia_array((data, [2, -9, 0, -1, 5]), shape=(5, 4))
        data = order(rng.normal(size=(3, 2, length)))
        yield "bsr-ordered", sparse.bsr_array((data, [0, 2, 1], [0, 2, 3]))
    yield "identity", sparse.eye_array(5)


def mtx_samples() -> Iterator[tuple[str, Any]]:
    """Yield matrices in which mmwrite finds every field and symmetry."""
    for dtype in ["i8", "u8", "f8", "c16"]:
        a = random((5, 5), dtype)
        forms = {"general": a[:3], "symmetric": a + a.T, "hermitian": a + a.conj().T}
        if dtype != "u8":
            forms["skew"] = a - a.T
        for name, m in forms.items():
            yield f"array-{name}-{dtype}", m
            yield f"coordinate-{name}-{dtype}", sparse.coo_array(m)


def swap_bytes(path: Path) -> None:
    """Save an archive again in the other byte order."""
    with np.load(path) as old:
        arrays = {k: v.astype(v.dtype.newbyteorder()) for k, v in old.items()}
    np.savez(path, **arrays)


def savings(kind: str, m: Any, stem: str) -> Iterator[Path]:
    """Write m in each way of the format, and yield the paths."""
    if kind == "mtx":
        io.mmwrite(plain := Path(f"{stem}.mtx"), m, comment="two\nlines")
        yield plain
        with gzip.open(zipped := Path(f"{stem}.mtx.gz"), "wb") as file:
            io.mmwrite(file, m)
        yield zipped
        return
    for way in "compressed", "stored", "swapped":
        sparse.save_npz(path := Path(f"{stem}-{way}.npz"), m, way == "compressed")
        if way == "swapped":
            swap_bytes(path)
        yield path


def load(kind: str, path: Path) -> Any:
    """Read one of Spargo's files. An archive's name ends in its class and type."""
    if kind == "mtx":
        return io.mmread(path, spmatrix=False)
    m = sparse.load_npz(path)
    assert path.stem.endswith(f"-{type(m).__name__}-{m.dtype}"), (path, m)
    if m.format in ("csr", "csc"):
        m.check_format(full_check=True)
        assert m.has_canonical_format and m.indices.dtype == np.int32, (path, m)
    return m


def main() -> None:
    """Check Spargo's files, then write them and the samples."""
    kind, folder = sys.argv[1], Path(sys.argv[2])
    samples = list(mtx_samples() if kind == "mtx" else npz_samples())
    for want in sorted(folder.glob("ours-*.cells")):
        m = load(kind, path := want.with_suffix(""))
        got = cells(m).view(float)
        np.testing.assert_array_equal(got, np.fromfile(want), err_msg=path.name)
        samples.append((path.name.partition(".")[0], m))
    for number, (name, m) in enumerate(samples):
        for path in savings(kind, m, f"{folder}/theirs-{number}-{name}"):
            cells(m).tofile(f"{path}.cells")


if __name__ == "__main__":
    with np.errstate(all="ignore"):  # sums of infinities
        main()

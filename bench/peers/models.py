"""The workloads that are assembled from small factors, for SciPy and CuPy.

Each function puts the factors on the device and returns the assembly to time.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from backend import Backend

CHI, KAPPA, GAMMA = 0.4 * math.pi, 0.2 * math.pi, 0.01
FIELD = 0.125


def total(terms: Iterable[Any]) -> Any:
    """Add the terms as they come, so that only one is held at a time."""
    return functools.reduce(operator.add, terms)


def embed(b: Backend, before: int, op: Any, after: int) -> Any:
    """Return I ⊗ op ⊗ I for identities of the given sizes."""
    if before > 1:
        op = b.kron(b.identity(before, op.dtype), op)
    if after > 1:
        op = b.kron(op, b.identity(after, op.dtype))
    return op


def poisson7(b: Backend, n: int, dtype: Any) -> Callable[[], Any]:
    """The seven-point Laplacian on n³ points."""
    t = b.sparse(2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1), dtype)
    return lambda: total(embed(b, n**i, t, n ** (2 - i)) for i in range(3))


def heisenberg(b: Backend, spins: int, dtype: Any) -> Callable[[], Any]:
    """The open spin-½ chain."""
    paulis = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
    bond = b.sparse(total(np.kron(p, p) for p in paulis).real, dtype)
    return lambda: total(
        embed(b, 2**i, bond, 2 ** (spins - i - 2)) for i in range(spins - 1)
    )


def zeeman(b: Backend, spins: int, dtype: Any) -> Callable[[], Any]:
    """The chain in a field along z."""
    chain, z = heisenberg(b, spins, dtype), b.sparse(np.diag([FIELD, -FIELD]), dtype)
    return lambda: (
        chain() + total(embed(b, 2**i, z, 2 ** (spins - i - 1)) for i in range(spins))
    )


def lindblad(b: Backend, cavities: int, dtype: Any) -> Callable[[], Any]:
    """The Lindbladian of coupled cavities, on stacked columns."""
    ladder = np.diag([1, math.sqrt(2)], k=1)
    lower, upper = b.sparse(ladder, dtype), b.sparse(ladder.T, dtype)
    n = np.arange(3)
    local = b.sparse(np.diag(-1j * CHI * n * (n - 1) - GAMMA / 2 * n), dtype)
    scalar = np.dtype(dtype).type

    def at_each_site(op: Any) -> list[Any]:
        return [embed(b, 3**i, op, 3 ** (cavities - i - 1)) for i in range(cavities)]

    def assemble() -> Any:
        down, up = at_each_site(lower), at_each_site(upper)
        hops = total(
            u @ d for i, u in enumerate(up) for j, d in enumerate(down) if i != j
        )
        g = total(at_each_site(local)) + hops * scalar(-1j * KAPPA)
        jumps = total(b.kron(a * scalar(GAMMA), a) for a in down)
        size = 3**cavities
        return jumps + embed(b, size, g, 1) + embed(b, 1, g.conj(), size)

    return assemble


def stencil(b: Backend, n: int, unknowns: int, dtype: Any) -> Any:
    """Return the pattern of a 27-point stencil with several unknowns a point."""
    t = b.sparse(np.eye(n) + np.eye(n, k=1) + np.eye(n, k=-1), dtype)
    point = b.sparse(np.ones((unknowns, unknowns)), dtype)
    return b.kron(b.kron(t, t), b.kron(t, point))


MODELS = {
    "poisson7": poisson7,
    "heisenberg": heisenberg,
    "lindblad": lindblad,
    "zeeman": zeeman,
}

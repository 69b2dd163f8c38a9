"""Writes scipy_counts.txt: python scipy_counts.py "$SPARGO_MATRICES"/real/*.mtx

Each line has a file, a method, whether Jacobi was used, and SciPy's iterations until
the true residual for b = A·1 was under the tolerance, or -1. Rounding alone moves
BiCGStab's count by a factor of up to three, so it has the least for nine multiples of b.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg as sla

TOLERANCE, LIMIT = 1e-8, 5000


class Reached(Exception):
    """The true residual is under the tolerance."""


def count(method: str, a: Any, m: Any) -> int:
    b = a @ np.ones(a.shape[1])
    counts = [
        count_for(method, a, m, b * (1 + k / 16))
        for k in range(9 if method == "BiCGStab" else 1)
    ]
    return min((c for c in counts if c >= 0), default=-1)


def count_for(method: str, a: Any, m: Any, b: Any) -> int:
    iterations = 0

    def met(x: Any) -> bool:
        return bool(np.linalg.norm(b - a @ x) <= TOLERANCE * np.linalg.norm(b))

    def tally(_: Any) -> None:
        nonlocal iterations
        iterations += 1

    def watch(x: Any) -> None:
        tally(x)
        if met(x):
            raise Reached

    try:
        if method == "LSMR":
            x, _, iterations = sla.lsmr(
                a, b, atol=0, btol=TOLERANCE, conlim=0, maxiter=LIMIT
            )[:3]
        elif method == "GMRES":
            x, _ = sla.gmres(
                a,
                b,
                rtol=TOLERANCE,
                M=m,
                maxiter=LIMIT,
                callback=tally,
                callback_type="legacy",
            )
        else:  # MINRES has a looser rule of its own, so all are stopped from outside
            x, _ = getattr(sla, method.lower())(
                a, b, rtol=1e-30, M=m, maxiter=LIMIT, callback=watch
            )
    except Reached:
        return iterations
    except ValueError:
        return -1
    return iterations if met(x) else -1


def report(path: Path) -> None:
    a = sp.csr_array(scipy.io.mmread(path, spmatrix=False)) * 1.0
    print(path.name, "LSMR", False, count("LSMR", a, None))
    if a.shape[0] != a.shape[1]:
        return
    hermitian = (a != a.conj().T).nnz == 0
    for method in ["BiCGStab", "GMRES"] + ["CG", "MINRES"] * hermitian:
        print(path.name, method, False, count(method, a, None))
        if a.diagonal().all():
            print(
                path.name,
                method,
                True,
                count(method, a, sp.diags_array(1 / a.diagonal())),
            )


np.seterr(all="ignore")
print("SciPy", scipy.__version__, TOLERANCE, LIMIT)
for name in sys.argv[1:]:
    report(Path(name))

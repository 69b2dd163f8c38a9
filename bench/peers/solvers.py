"""Iterative methods, for SciPy and CuPy."""

import functools
import importlib
import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg

from operands import INPUT, Operands
from trial import Trial, UnsuitedError, Variants

RESTART = 20  # of GMRES: the default on both sides


def tolerance(o: Operands) -> float:
    """Return the accuracy to reach, as in solvers.go."""
    return 1e-8 if np.finfo(o.dtype).bits == 64 else 1e-4


def accurate(o: Operands, error: float) -> float:
    """Return a true residual or error, if it is within 5% of the tolerance."""
    if not error <= 1.05 * tolerance(o):
        raise ArithmeticError(f"it reached only {error:.2g}")
    return error


def linalg(o: Operands) -> Any:
    """Return the device's sparse.linalg."""
    return importlib.import_module(o.backend.sp.__name__ + ".linalg")


class Counter:
    """Counts how often it is called."""

    calls = 0

    def __call__(self, value: Any) -> Any:
        """Pass the value on."""
        self.calls += 1
        return value


def counting(o: Operands, a: Any) -> tuple[Any, Counter]:
    """Return a as an operator that counts its products."""
    count = Counter()
    op = linalg(o).LinearOperator(a.shape, matvec=lambda x: count(a @ x), dtype=a.dtype)
    return op, count


def iterate(o: Operands, a: Any, method: str, steps: int, jacobi: bool) -> Trial:
    """Time a square system's solution, for that many steps or to the tolerance."""
    solver, b = getattr(linalg(o), method), o.vector(INPUT, a.shape[0])
    # CuPy's minres has the old name.
    rtol = "rtol" if "rtol" in inspect.signature(solver).parameters else "tol"
    options: dict[str, Any] = {rtol: 0.0, "maxiter": steps}
    if not steps:
        options = {rtol: tolerance(o)}
    per_call = 1
    if method == "gmres":
        options |= {"restart": RESTART, "callback_type": "pr_norm"}
        if o.backend.on_gpu:
            per_call = RESTART
        else:
            options["maxiter"] = steps // RESTART
    if jacobi:
        inverse = 1 / a.diagonal()
        options["M"] = linalg(o).LinearOperator(
            a.shape, matvec=lambda r: inverse * r, dtype=a.dtype
        )

    def run() -> tuple[Any, int]:
        count = Counter()
        return solver(a, b, callback=count, **options)[0], count.calls * per_call

    return solution(o, a, steps, run)


def least_squares(o: Operands, a: Any, steps: int) -> Trial:
    """Time LSMR, with the adjoint stored apart."""
    b, adjoint = o.vector(INPUT, a.shape[0]), a.T.conj().asformat(a.format)
    op = linalg(o).LinearOperator(
        a.shape, matvec=a.dot, rmatvec=adjoint.dot, dtype=a.dtype
    )
    lsmr = linalg(o).lsmr

    def run() -> tuple[Any, int]:
        x, _, taken, *_ = lsmr(op, b, atol=0, btol=0, conlim=0, maxiter=steps)
        return x, taken

    return solution(o, a, steps, run)


def solution(o: Operands, a: Any, steps: int, run: Callable[[], Any]) -> Trial:
    """Time run, which returns x and the number of iterations."""

    def reached(result: tuple[Any, int]) -> dict[str, float]:
        (x, taken), b, norm = result, o.vector(INPUT, a.shape[0]), o.xp.linalg.norm
        residual = float(norm(b - a @ x) / norm(b))
        if steps and taken != steps:
            raise ArithmeticError(f"it stopped after {taken} iterations")
        return {
            "iterations": taken,
            "residual": residual if steps else accurate(o, residual),
        }

    return Trial(run, lambda result: result[0], reached=reached)


def pair_residual(o: Operands, a: Any, values: Any, vectors: Any) -> float:
    """Return the largest ‖a·v - λ·v‖, relative to the largest |λ|."""
    worst = max(
        float(o.xp.linalg.norm(a @ v - value * v))
        for value, v in zip(values, map(o.xp.ascontiguousarray, vectors), strict=True)
    )
    return accurate(o, worst / float(abs(values).max()))


def lanczos(o: Operands, a: Any, pairs: int, basis: int) -> Trial:
    """Time eigsh with that many vectors."""
    start, tol, eigsh = o.vector(INPUT, a.shape[0]), tolerance(o), linalg(o).eigsh

    def find(op: Any, tol: float) -> Any:
        # CuPy overwrites v0.
        return eigsh(op, pairs, which="SA", v0=start.copy(), ncv=basis, tol=tol)

    def counted() -> tuple[Any, Any, int]:
        op, count = counting(o, a)
        values, vectors = find(op, tol)
        return values, vectors, count.calls

    def reached(result: Any) -> dict[str, float]:
        residual = pair_residual(o, a, result[0], result[1].T)
        products = (counted() if o.backend.on_gpu else result)[2]
        return {"iterations": products, "residual": residual}

    def values(result: Any) -> Any:
        return o.xp.sort(result[0]).astype(o.dtype)

    if not o.backend.on_gpu:
        return Trial(counted, values, reached=reached)
    # CuPy's tol bounds the residuals themselves, and SciPy's their ratios to |λ|.
    tol *= float(abs(find(a, 0.1)[0]).max())
    # CuPy has a faster path for a bare matrix, so its products are counted apart.
    return Trial(lambda: find(a, tol), values, reached=reached)


def evolution(o: Operands, order: int) -> tuple[complex, Any]:
    """Return t and the start, which for lindblad has its columns stacked."""
    mixed = o.kind == "lindblad"
    state = o.vector(INPUT, math.isqrt(order) if mixed else order)
    state = state / np.linalg.norm(state)
    return (2, np.kron(state.conj(), state)) if mixed else (-1j, state)


def distance(o: Operands, y: Any) -> float:
    """Measure y against the reference that the Go program wrote."""
    return float(np.linalg.norm(y - np.fromfile("evolved", o.dtype)))


def loosest(
    o: Operands, first: float, ratio: float, at: Callable[[float], Trial]
) -> Trial:
    """Tighten a setting step by step, until the evolution is accurate enough."""
    for step in range(8):
        trial = at(first * ratio**step)
        if distance(o, trial.export(trial.run())) <= tolerance(o):
            break
    return trial


def taylor(o: Operands, a: Any) -> Trial:
    """Time expm_multiply, which has no tolerance to loosen."""
    t, start = evolution(o, a.shape[0])
    exponent, expm_multiply = a * o.dtype.type(t), linalg(o).expm_multiply
    trace = exponent.trace()
    return Trial(
        lambda: expm_multiply(exponent, start, traceA=trace),
        reached=lambda y: {"distance": accurate(o, distance(o, y))},
    )


def krylov(o: Operands, a: Any, basis: int) -> Trial:
    """Time funm_multiply_krylov, restarted at that many vectors."""
    t, start = evolution(o, a.shape[0])
    apply = functools.partial(
        linalg(o).funm_multiply_krylov,
        assume_a="general" if o.kind == "lindblad" else "hermitian",
        t=t,
        restart_every_m=basis,
        max_restarts=200 // basis,
    )

    def at(rtol: float) -> Trial:
        def run() -> tuple[Any, int]:
            op, count = counting(o, a)
            return apply(scipy.linalg.expm, op, start, rtol=rtol), count.calls

        def reached(result: tuple[Any, int]) -> dict[str, float]:
            error = accurate(o, distance(o, result[0]))
            return {"iterations": result[1], "distance": error}

        return Trial(run, lambda result: result[0], reached=reached)

    # Its rtol bounds the last update, which is far above the error that is left.
    return loosest(o, 1e5 * tolerance(o), 0.1, at)


class Solvers:
    """The jobs of solvers.go."""

    def linear(self, o: Operands, a: Any, job: dict[str, Any]) -> Trial:
        """Solve from zero."""
        method, steps = job["method"], job["iterations"]
        only_real = o.backend.on_gpu and method in ("minres", "lsmr")
        if not hasattr(linalg(o), method) or (only_real and o.dtype.kind == "c"):
            raise UnsuitedError
        if not o.backend.on_gpu:
            a = a.todia()  # SciPy's fastest layout for a stencil
        if method == "lsmr":
            return least_squares(o, a, steps)
        return iterate(o, a, method, steps, job["preconditioner"] == "jacobi")

    def lowest(self, o: Operands, a: Any, job: dict[str, Any]) -> Variants:
        """Find the lowest eigenpairs, with bases of several sizes."""
        pairs = job["pairs"]
        sizes = [pairs + more for more in (5, 9, 19)]
        return {f"ncv={n}": functools.partial(lanczos, o, a, pairs, n) for n in sizes}

    def evolve(self, o: Operands, a: Any, _: dict[str, Any]) -> Variants:
        """Apply exp(t·a) by Taylor series, and by Krylov spaces of several sizes."""
        if o.backend.on_gpu:
            raise UnsuitedError
        variants: Variants = {"expm_multiply": lambda: taylor(o, a)}
        if hasattr(linalg(o), "funm_multiply_krylov"):  # from SciPy 1.17
            for m in 4, 8:
                name = f"funm_multiply_krylov m={m}"
                variants[name] = functools.partial(krylov, o, a, m)
        return variants

"""QuTiP, for the quantum workloads. It always computes in complex128."""

import warnings
from typing import Any

import numpy as np

from backend import Backend
from models import CHI, GAMMA, KAPPA, total
from operands import Operands
from solvers import accurate, distance, evolution, loosest, pair_residual, tolerance
from trial import Trial, UnsuitedError

with warnings.catch_warnings(action="ignore"):  # about plotting
    import qutip


def embed(levels: int, before: int, op: Any, after: int) -> Any:
    """Put op between the given numbers of untouched sites."""
    left = [qutip.qeye([levels] * before, dtype="csr")] if before else []
    right = [qutip.qeye([levels] * after, dtype="csr")] if after else []
    return qutip.tensor(*left, op, *right)


def heisenberg(spins: int) -> Any:
    """Return the open spin-½ chain."""
    paulis = (qutip.sigmax(), qutip.sigmay(), qutip.sigmaz())
    bond = total(qutip.tensor(p, p) for p in paulis).to("csr")
    return total(embed(2, i, bond, spins - i - 2) for i in range(spins - 1))


def lindblad(cavities: int) -> Any:
    """Return the Lindbladian of coupled cavities."""
    lower = qutip.destroy(3, dtype="csr")
    sites = [embed(3, i, lower, cavities - i - 1) for i in range(cavities)]
    h = total(
        CHI * a.dag() * a.dag() * a * a if a is b else KAPPA * a.dag() * b
        for a in sites
        for b in sites
    )
    return qutip.liouvillian(h, [GAMMA**0.5 * a for a in sites])


class Peer:
    """Assembly with QuTiP's own constructors, and its solvers."""

    name = "QuTiP"

    def __init__(self, _: Backend) -> None:
        self.version = qutip.__version__

    def assemble(self, o: Operands) -> Trial:
        """Form the workload from its factors."""
        build = {"heisenberg": heisenberg, "lindblad": lindblad}.get(o.kind)
        if build is None:
            raise UnsuitedError
        return Trial(lambda: build(o.size), lambda q: q.to("csr").data.as_scipy())

    def lowest(self, o: Operands, a: Any, job: dict[str, Any]) -> Trial:
        """Find the lowest eigenpairs."""
        h = qutip.Qobj(a, isherm=True).to("csr")

        def reached(result: Any) -> dict[str, float]:
            vectors = [ket.full().ravel() for ket in result[1]]
            return {"residual": pair_residual(o, a, result[0], vectors)}

        return Trial(
            lambda: h.eigenstates(sparse=True, eigvals=job["pairs"], tol=tolerance(o)),
            lambda result: np.asarray(result[0], o.dtype),
            reached=reached,
        )

    def evolve(self, o: Operands, a: Any, _: dict[str, Any]) -> Trial:
        """Run the solver behind sesolve or mesolve, with its fastest integrator."""
        t, start = evolution(o, a.shape[0])
        options = {"method": "krylov", "krylov_dim": 30, "normalize_output": False}
        if o.kind == "lindblad":
            solver, generator = qutip.MESolver, lindblad(o.size).to("csr")
            state = qutip.Qobj(start.reshape(3**o.size, -1).T, generator.dims[0])
        else:
            solver, generator = qutip.SESolver, qutip.Qobj(a, isherm=True).to("csr")
            state, options["algorithm"] = qutip.Qobj(start), "lanczos"

        def stacked(result: Any) -> Any:
            return result.final_state.full().ravel("F")

        def at(atol: float) -> Trial:
            ready = solver(generator, options=options | {"atol": atol})
            return Trial(
                lambda: ready.run(state, [0, abs(t)]),
                stacked,
                reached=lambda r: {"distance": accurate(o, distance(o, stacked(r)))},
            )

        return loosest(o, tolerance(o), 0.3, at)

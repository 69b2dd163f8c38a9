"""QuTiP, for the quantum workloads. It always computes in complex128."""

import warnings
from typing import Any

from backend import Backend
from models import CHI, GAMMA, KAPPA, total
from operands import Operands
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
    """Assembly with QuTiP's own constructors."""

    name = "QuTiP"

    def __init__(self, _: Backend) -> None:
        self.version = qutip.__version__

    def assemble(self, o: Operands) -> Trial:
        """Form the workload from its factors."""
        build = {"heisenberg": heisenberg, "lindblad": lindblad}.get(o.kind)
        if build is None:
            raise UnsuitedError
        return Trial(lambda: build(o.size), lambda q: q.to("csr").data.as_scipy())

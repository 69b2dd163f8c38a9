"""Times the peers for the Go program, which peer.go describes.

A peer is a class Peer in a module peer_*.py, with a name, a version, and a
method for each operation that it has. The method takes the workload's Operands
and the job's operands, and returns a Trial or Variants.
"""

import cmath
import importlib.util
import json
import math
import os
import platform
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

if absent := [
    module
    for module in ["numpy", "scipy", *(["cupy"] if "gpu" in sys.argv[1:2] else [])]
    if not importlib.util.find_spec(module)
]:
    sys.stdin.readline()
    print(json.dumps({"done": True, "error": f"lacks {', '.join(absent)}"}))
    sys.exit()

import numpy as np

from backend import Backend
from operands import INPUT, WEIGHT, Operands
from trial import Trial, UnsuitedError, repeat

PEERS = {
    "cpu": ["scipy", "mkl", "graphblas", "qutip"],
    "gpu": ["scipy", "cusparse"],
}
LONG_SOLVE = 2.0  # seconds, in which a warm-up gains nothing on the CPU


def digest(o: Operands, result: Any) -> dict[str, Any]:
    """Sum up a result as measure.go does."""
    if isinstance(result, int | float | complex):
        result = o.xp.asarray(np.array([result], o.dtype))
    sparse = o.backend.sp.issparse(result)
    entries = result.nnz if sparse else result.size
    y = result @ o.vector(INPUT, result.shape[1]) if result.ndim == 2 else result
    wide = np.promote_types(y.dtype, np.float64)
    y = y.astype(wide, copy=False)
    total = complex((o.vector(WEIGHT, y.size).conj() * y).sum().item())
    square = complex((y.conj() * y).sum().item())
    if not cmath.isfinite(total + square):
        raise ArithmeticError("the result is not finite")
    return {
        "entries": int(entries),
        "sum": [total.real, total.imag],
        "norm": square.real**0.5,
    }


def measure(o: Operands, prepare: Callable[[], Trial], budget: float) -> dict[str, Any]:
    """Set up, check and time one way to do a job."""
    trial = prepare()
    long = LONG_SOLVE if trial.reached and not o.backend.on_gpu else math.inf
    seconds, result = repeat(trial.run, o.backend.sync, budget, long)
    summary = digest(o, trial.export(result)) | {"drops_zeros": trial.drops_zeros}
    reached = trial.reached(result) if trial.reached else {}
    return {"digest": summary, "seconds": seconds, "reached": reached}


def failure(name: str, error: Exception) -> Iterator[dict[str, Any]]:
    """Report an error with the line of these scripts that met it."""
    if not isinstance(error, UnsuitedError):
        frames = traceback.extract_tb(error.__traceback__)
        here = os.path.dirname(__file__)
        frame = [f for f in frames if f.filename.startswith(here)][-1]
        where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        yield {"name": name, "error": f"{where}: {type(error).__name__}: {error}"}


def run_job(
    peers: list[Any], o: Operands, job: dict[str, Any], budget: float
) -> Iterator[dict[str, Any]]:
    """Yield a measurement or an error for each way in which a peer does the job."""
    try:
        # An assembly makes its own operand.
        names = [] if job["op"] == "assemble" else job["operands"] or []
        args = [getattr(o, name)() for name in names]
        if job["columns"]:
            args.append(o.block(args[0].shape[1], job["columns"]))
        if job["op"] in ("linear", "lowest", "evolve"):
            args.append(job)
    except Exception as error:
        yield from failure("operands", error)
        return
    for peer in peers:
        if not hasattr(peer, job["op"]):
            continue
        try:
            offer = getattr(peer, job["op"])(o, *args)
        except Exception as error:
            yield from failure(peer.name, error)
            continue
        variants = offer if isinstance(offer, dict) else {"": lambda t=offer: t}
        for variant, prepare in variants.items():
            name = f"{peer.name} {variant}".strip()
            try:
                yield {"name": name} | measure(o, prepare, budget / len(variants))
            except Exception as error:
                yield from failure(name, error)
        del offer, variants
        o.backend.settle()


def open_peers(backend: Backend, modules: list[str]) -> tuple[list[Any], str]:
    """Return the peers that load, and a line on all of them."""
    peers, versions = [], [f"Python {platform.python_version()}"]
    for module in modules:
        try:
            peer = importlib.import_module(f"peer_{module}").Peer(backend)
            versions.append(f"{peer.name} {peer.version}")
            peers.append(peer)
        except Exception as error:
            versions.append(f"{module} is missing ({error})")
    return peers, ", ".join(versions)


def main() -> None:
    """Answer requests until the input ends."""
    device, folder = sys.argv[1:]
    os.chdir(folder)
    # Libraries print to standard output, which would garble the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    backend = Backend(device == "gpu")
    peers, versions = open_peers(backend, PEERS[device])
    operands = None
    for line in sys.stdin:
        request = json.loads(line)
        if load := request.get("load"):
            operands = Operands(backend, load) if load["kind"] else None
        elif operands and (job := request.get("job")):
            for reply in run_job(peers, operands, job, request.get("budget", 0)):
                print(json.dumps(reply), file=replies, flush=True)
        # A GPU in a failed state raises here, and a fresh process takes over.
        backend.settle()
        done = {"done": True, "versions": versions}
        print(json.dumps(done), file=replies, flush=True)


if __name__ == "__main__":
    main()

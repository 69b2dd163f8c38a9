"""What a peer offers for a job, and how that is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

MIN_RUNS, MAX_RUNS = 3, 200
PATIENCE = 0.1  # seconds for MIN_RUNS, past the budget


@dataclass
class Trial:
    """A job made ready to be timed."""

    run: Callable[[], Any]
    # Turns run's result into a sparse matrix, array or number, outside the timing.
    export: Callable[[Any], Any] = lambda result: result
    # Whether the library leaves computed zeros out of a sparse result.
    drops_zeros: bool = False
    # Says from run's result how far an iterative method came, as in solvers.go.
    reached: Callable[[Any], dict[str, float]] | None = None


# Several ways to do a job, by name. Each is set up only when its turn comes.
Variants = dict[str, Callable[[], Trial]]


class UnsuitedError(Exception):
    """The peer does not apply to this workload, which is no failure."""


def repeat(
    run: Callable[[], Any], sync: Callable[[], None], budget: float, long: float
) -> tuple[float, Any]:
    """Return the median time and the last result; a slow run is repeated less.

    A warm-up that takes over long seconds is the only run.
    """
    times: list[float] = []
    start = time.perf_counter()
    result = run()  # the warm-up
    if (first := time.perf_counter() - start) > long:
        return first, result
    while (len(times) < MAX_RUNS and sum(times) < budget) or (
        len(times) < MIN_RUNS and sum(times) < budget + PATIENCE
    ):
        del result  # freeing is not timed
        sync()
        start = time.perf_counter()
        result = run()
        sync()
        times.append(time.perf_counter() - start)
    return statistics.median_low(times), result

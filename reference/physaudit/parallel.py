"""Independent jobs, on any `concurrent.futures.Executor`."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits

from physaudit.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int = 1,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """`function` of each item, in order: on `executor` if given, else on `jobs` local processes.

    Put the seed in the item, and the results are the same wherever they are computed. For a Dask
    cluster pass `client.get_executor()`; Dask reruns the jobs of a worker that dies.
    """
    if jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    calls = [partial(function, item) for item in items]
    if executor is not None:
        yield from executor.map(_on_one_thread, calls)
    elif jobs == 1 or len(calls) < 2:
        yield from map(_on_one_thread, calls)
    else:
        # "spawn" behaves alike on every system, and is safe in a process that has threads.
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(min(jobs, len(calls)), mp_context=spawn) as pool:
            yield from pool.map(_on_one_thread, calls)


def _on_one_thread(call: Callable[[], Result]) -> Result:
    """The order of a threaded sum, and so its rounding, would depend on the count of cores."""
    with threadpool_limits(1):
        return call()

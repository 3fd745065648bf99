"""Runs many fits on several cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from driftline.statistics.import_lock import IMPORT_LOCK

# Starting the processes takes as long as a few fits.
MIN_PARALLEL_FITS = 8
MAX_PROCESSES = 8
MAX_THREADS = 4


def map_fits[T, R](fit: Callable[[T], R], datasets: Iterable[T], fit_count: int) -> Iterator[R]:
    """Yield `fit` of each of the `fit_count` datasets, in order. Another thread may iterate `datasets`.

    It uses processes, because a fit of thousands of short NumPy calls holds the GIL.
    """
    if fit_count < MIN_PARALLEL_FITS:
        return map(fit, datasets)

    with IMPORT_LOCK:
        from joblib import Parallel, cpu_count, delayed

    # Without max_nbytes=None, joblib would write the sampled rows to temporary files.
    parallel = Parallel(min(cpu_count(), MAX_PROCESSES), return_as="generator", max_nbytes=None)
    results: Iterator[R] = parallel(delayed(fit)(dataset) for dataset in datasets)
    return results


def map_on_threads[T, R](fit: Callable[[T], R], datasets: Iterable[T]) -> Iterator[R]:
    """Yield `fit` of each dataset in order, for a `fit` that releases the GIL.

    The calling thread iterates `datasets`, and only as far ahead as there are threads.
    """
    thread_count = min(os.process_cpu_count() or 1, MAX_THREADS)
    with ThreadPoolExecutor(thread_count) as executor:
        yield from executor.map(fit, datasets, buffersize=thread_count)

"""Shares a batch between threads, for work that releases the GIL."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# More than eight would only wait for the GIL, which the start and end of each group need.
MOST_THREADS = min(os.cpu_count() or 1, 8)
GROUPS_PER_THREAD = 8  # at least, so that the threads end at nearly the same time
SECONDS_PER_THREAD = 0.0004  # less work does not pay for starting one


def in_groups(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], largest_group: int
) -> list[Result]:
    """The results of `work` on groups of the items, in order.

    The caller's thread works too. Others join it once the groups so far show that enough is left.
    """
    size = min(largest_group, len(items) // (MOST_THREADS * GROUPS_PER_THREAD) + 1)
    results: list[list[Result]] = [[]] * -(-len(items) // size)
    waiting = iter(range(len(results)))

    errors: list[BaseException] = []

    def take(group: int) -> None:
        results[group] = work(items[group * size : (group + 1) * size])

    def take_the_rest() -> None:
        try:
            for group in waiting:
                take(group)
        except BaseException as error:
            errors.append(error)
            list(waiting)  # so that the other threads find nothing left

    started = time.perf_counter()
    for group in waiting:
        take(group)
        left = len(results) - group - 1
        spent = time.perf_counter() - started
        # The first moments run on cold caches, and would overstate the rest.
        seconds_left = spent * left / (group + 1) if spent > SECONDS_PER_THREAD / 2 else 0
        if (others := min(MOST_THREADS, left, int(seconds_left / SECONDS_PER_THREAD)) - 1) > 0:
            # Importing concurrent.futures would take longer than most batches do.
            threads = [threading.Thread(target=take_the_rest) for _ in range(others)]
            for thread in threads:
                thread.start()
            take_the_rest()
            for thread in threads:
                thread.join()
    if errors:
        raise errors[0]
    return list(chain.from_iterable(results))

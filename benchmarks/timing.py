"""How the benchmarks time a call."""

import time


def least_seconds(call, budget=0.2, clock=time.perf_counter):
    """Give the best of as many calls as fit in the budget."""
    times = []
    while sum(times) < budget:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)

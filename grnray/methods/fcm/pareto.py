"""NSGA-II's selection (Deb et al. 2002) for two objectives, both minimised.

`objectives` is always [member, 2] without NaN. Ties go to the earlier member.
"""

import numpy as np

from grnray.data.arrays import Array
from grnray.runtime.jit.chance import draw
from grnray.runtime.jit.compiled import kernel


@kernel
def standing(objectives: Array) -> tuple[Array, Array]:
    """Return each member's non-dominated rank, from 0, and its crowding distance in that front.

    With two objectives one sort serves both: in order of the first objective, a front falls in
    the second, so only its latest member can dominate a newcomer.
    """
    count = len(objectives)
    order = _order(objectives[:, 0], objectives[:, 1])
    rank = np.empty(count, np.int64)
    before = np.empty(count, np.int64)  # the previous member of the same front, or -1
    first, last = np.empty(count, np.int64), np.empty(count, np.int64)  # each front's ends
    fronts = 0
    for member in order:
        low, high = 0, fronts
        while low < high:
            middle = (low + high) // 2
            if _dominates_later(objectives, last[middle], member):
                low = middle + 1
            else:
                high = middle
        if low == fronts:
            first[low], last[low] = member, -1
            fronts += 1
        rank[member], before[member], last[low] = low, last[low], member

    crowding = np.empty(count, np.float64)
    for front in range(fronts):
        start, end = first[front], last[front]
        crowding[start] = crowding[end] = np.inf
        after, member = end, before[end]
        while member >= 0 and member != start:
            crowding[member] = 0.0
            for k in range(2):
                span = objectives[end, k] - objectives[start, k]
                if 0 < abs(span) < np.inf:
                    gap = objectives[after, k] - objectives[before[member], k]
                    crowding[member] += gap / span
            after, member = member, before[member]
    return rank, crowding


@kernel
def tournament(rank: Array, crowding: Array, rng: np.random.Generator) -> int:
    """Draw two members and return the one of lower rank or, within a front, the less crowded."""
    a, b = draw(len(rank), rng), draw(len(rank), rng)
    return b if rank[b] < rank[a] or (rank[b] == rank[a] and crowding[b] > crowding[a]) else a


@kernel
def survival_order(rank: Array, crowding: Array) -> Array:
    """Order the members, best first. The first n are those that survive a cut to n."""
    closeness = np.empty(len(crowding), np.float64)
    for member in range(len(crowding)):
        closeness[member] = -crowding[member]
    return _order(rank, closeness)


@kernel
def _dominates_later(objectives: Array, a: int, b: int) -> bool:
    """Whether `a` dominates `b`, which comes after it in order of the objectives."""
    if objectives[a, 1] == objectives[b, 1]:
        return objectives[a, 0] < objectives[b, 0]
    return objectives[a, 1] < objectives[b, 1]


@kernel
def _order(major: Array, minor: Array) -> Array:
    """Sort by two keys, then by position. A Shell sort is quick for populations, and to compile."""
    order = np.empty(len(major), np.int64)
    for member in range(len(order)):
        order[member] = member
    for gap in (701, 301, 132, 57, 23, 10, 4, 1):
        for place in range(gap, len(order)):
            a = order[place]
            while place >= gap:
                b = order[place - gap]
                if (major[b], minor[b], b) < (major[a], minor[a], a):
                    break
                order[place] = b
                place -= gap
            order[place] = a
    return order

"""The maximal information coefficient, by ApproxMaxMI (Reshef et al. 2011, Science 334:1518).

For each number of rows, one variable is cut into rows of equal mass, and dynamic programming finds
the columns on the other that carry most information. MIC is the largest normalised information of
any grid with at most n^0.6 cells, in either orientation.
"""

import math

import numpy as np

from grnray.data.arrays import Array
from grnray.runtime.jit.compiled import kernel

ALPHA = 0.6
"""A grid on n points has at most n^ALPHA cells, or 4."""
CLUMPS = 15
"""How many places for a cut are considered, per column."""


def mic(xs: Array, y: Array) -> Array:
    """MIC of each row of `xs` with `y`, over the points at which neither is NaN."""
    both = np.vstack([xs, y], dtype=np.float64)
    return _mic_with_last(both, both.argsort(axis=1))


@kernel
def _mic_with_last(values: Array, orders: Array) -> Array:
    last, points = len(values) - 1, values.shape[1]
    n_log_n = np.zeros(points + 1)
    for count in range(2, points + 1):
        n_log_n[count] = count * math.log(count)
    x_order, y_order = np.empty(points, np.int64), np.empty(points, np.int64)
    x_ties, y_ties = np.empty(points + 1, np.int64), np.empty(points + 1, np.int64)
    scores = np.zeros(last)
    for pair in range(last):
        x = x_ties[: _ties(values[pair], orders[pair], values[last], x_order, x_ties)]
        y = y_ties[: _ties(values[last], orders[last], values[pair], y_order, y_ties)]
        if len(x) > 2 and len(y) > 2:
            one_way = _best_grid(x_order, x, y_order, y, n_log_n)
            scores[pair] = min(max(one_way, _best_grid(y_order, y, x_order, x, n_log_n)), 1.0)
    return scores


@kernel
def _ties(values: Array, order: Array, other: Array, kept: Array, edges: Array) -> int:
    """Write the complete points in order, and the edges of groups of equal values among them.

    Here and below, edges start at 0 and end at the number of points, and their count is returned.
    """
    n = groups = 0
    for point in order:
        if not (math.isnan(values[point]) or math.isnan(other[point])):
            if n == 0 or values[point] != values[kept[n - 1]]:
                edges[groups] = n
                groups += 1
            kept[n] = point
            n += 1
    edges[groups] = n
    return groups + 1


@kernel
def _equipartition(groups: Array, parts: int, edges: Array) -> int:
    """Join consecutive groups into at most `parts` parts of nearly equal mass. Works in place."""
    n = groups[-1]
    wanted = n / parts
    edges[0] = part = 0
    for group in range(1, len(groups) - 1):
        mass, next_mass = groups[group] - edges[part], groups[group + 1] - edges[part]
        if abs(next_mass - wanted) >= abs(mass - wanted):
            part += 1
            edges[part] = groups[group]
            wanted = (n - edges[part]) / (parts - part)
    edges[part + 1] = n
    return part + 2


@kernel
def _clumps(order: Array, ties: Array, row_of: Array, edges: Array) -> int:
    """Join neighbours that lie in one row. Equal values in several rows are a clump apart."""
    count, previous = 0, -1
    for group in range(len(ties) - 1):
        row = row_of[order[ties[group]]]
        for at in range(ties[group] + 1, ties[group + 1]):
            if row_of[order[at]] != row:
                row = -1
        edges[count] = ties[group]
        count += (row < 0) | (row != previous)
        previous = row
    edges[count] = ties[-1]
    return count + 1


@kernel
def _best_grid(
    x_order: Array, x_ties: Array, y_order: Array, y_ties: Array, n_log_n: Array
) -> float:
    """The best normalised information with rows of equal mass on y and free columns on x."""
    n = x_ties[-1]
    cells = max(n**ALPHA, 4.0)
    most = int(cells / 2)
    row_of, edges = np.empty(len(x_order), np.int64), np.empty(n + 1, np.int64)
    counts, gains = np.empty((most + 1, n + 1), np.int64), np.empty((most + 1, n + 1))
    score = 0.0
    for wanted_rows in range(2, most + 1):
        columns = int(cells / wanted_rows)
        rows = _equipartition(y_ties, wanted_rows, edges) - 1
        for row in range(rows):
            for at in range(edges[row], edges[row + 1]):
                row_of[y_order[at]] = row
        cuts = _clumps(x_order, x_ties, row_of, edges)
        if cuts - 1 > CLUMPS * columns:
            cuts = _equipartition(edges[:cuts], CLUMPS * columns, edges)
        if rows < 2 or cuts < 3:
            continue
        for row in range(rows + 1):
            counts[row, 0] = 0
        for cut in range(1, cuts):
            counts[0, cut] = edges[cut]
            for row in range(rows):
                counts[row + 1, cut] = counts[row + 1, cut - 1]
            for at in range(edges[cut - 1], edges[cut]):
                counts[row_of[x_order[at]] + 1, cut] += 1
        _optimise_columns(counts, rows, cuts, columns, n_log_n, gains)
        for used in range(2, columns + 1):
            information = (gains[used, cuts - 1] - gains[1, cuts - 1]) / n
            score = max(score, information / math.log(min(used, rows)))
    return score


@kernel
def _optimise_columns(
    counts: Array, rows: int, cuts: int, columns: int, n_log_n: Array, gains: Array
) -> None:
    """Set `gains[k, -1]` to the highest -n H(row | column) that k columns or fewer reach.

    `counts[0, cut]` is the number of points before a cut, and `counts[1 + row, cut]` the number of
    those in a row. `gains[k, cut]` is the best for the points before that cut, and `gains[0]` the
    gain of one column from `start` to each cut. Unsigned indices spare the test for a negative one,
    which would keep the loops from vectorising.
    """
    last, end = np.uint64(cuts - 1), np.uint64(cuts)
    for start in range(cuts - 1):
        # Of two columns, the second can only end at the last cut.
        first = last if start and columns == 2 else np.uint64(start + 1)
        before = counts[0, start]
        for cut in range(first, end):
            gains[0, cut] = -n_log_n[np.uint64(counts[0, cut] - before)]
        for row in range(1, rows + 1):
            before = counts[row, start]
            for cut in range(first, end):
                gains[0, cut] += n_log_n[np.uint64(counts[row, cut] - before)]
        for used in range(1, columns + 1):
            if start == 0:
                for cut in range(first, end):
                    gains[used, cut] = gains[0, cut]
            elif used > 1:
                so_far = gains[used - 1, start]
                for cut in range(last if used == columns else first, end):
                    old, new = gains[used, cut], so_far + gains[0, cut]
                    gains[used, cut] = new if new > old else old  # `max` would not vectorise

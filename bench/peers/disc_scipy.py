"""The heat equation on a disc with a cold rim, by sparse matrices in SciPy.

usage: disc_scipy.py RMSE

The Shortley-Weller stencil keeps second order at the rim. Crank-Nicolson steps,
after two half steps of backward Euler, all use one sparse LU factorisation. The
peer is told the answer: it gets the coarsest grid that meets the RMSE, at its own
nodes and 99 times, for each of a few numbers of steps, and the fastest is reported.
"""

import json
import sys
import time

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import splu

END, OUTPUTS = 0.3, 99
ZEROS = special.jn_zeros(0, 60)


def exact(r: np.ndarray) -> np.ndarray:
    """Return the Bessel series at each output time and radius."""
    times = END * np.arange(1, OUTPUTS + 1) / OUTPUTS
    weights = 8 / (ZEROS**3 * special.j1(ZEROS)) * np.exp(-np.outer(times, ZEROS**2))
    return weights @ special.j0(np.outer(ZEROS, r))


def laplacian(cells: int) -> tuple[sparse.csc_array, np.ndarray]:
    """Return the matrix on the nodes inside the disc, and their radii."""
    line, h = np.linspace(-1, 1, cells + 1), 2 / cells
    i, j = np.nonzero(np.add.outer(line**2, line**2) < 1 - 1e-9)
    n = len(i)
    number = np.full((cells + 1, cells + 1), -1)
    number[i, j] = own = np.arange(n)
    rows, columns, values = [], [], []
    for di, dj, along, across in ((1, 0, line[i], line[j]), (0, 1, line[j], line[i])):
        chord = np.sqrt(1 - across**2)
        arms = {side: np.minimum(h, chord - side * along) for side in (-1, 1)}
        for side, arm in arms.items():
            weight = 2 / (arm * (arms[-1] + arms[1]))
            other = number[i + side * di, j + side * dj]
            inside = other >= 0
            rows += [own, own[inside]]
            columns += [own, other[inside]]
            values += [-weight, weight[inside]]
    places = np.concatenate(rows), np.concatenate(columns)
    matrix = sparse.csc_array((np.concatenate(values), places), shape=(n, n))
    return matrix, np.hypot(line[i], line[j])


def solve(cells: int, substeps: int) -> tuple[float, float]:
    """Return the seconds of CPU time and the RMSE."""
    start = time.process_time()
    matrix, r = laplacian(cells)
    step = END / (OUTPUTS * substeps)
    identity = sparse.eye_array(len(r), format="csc")
    lu = splu(identity - step / 2 * matrix, permc_spec="MMD_AT_PLUS_A")
    u, states = 1 - r**2, []
    for n in range(OUTPUTS * substeps):
        u = lu.solve(lu.solve(u)) if n == 0 else 2 * lu.solve(u) - u
        if (n + 1) % substeps == 0:
            states.append(u)
    seconds = time.process_time() - start
    return seconds, float(np.sqrt(np.mean((np.array(states) - exact(r)) ** 2)))


def main() -> None:
    target, results = float(sys.argv[1]), []
    for substeps in (2, 4, 8):
        before = np.inf
        for cells in (round(48 * 1.15**k) for k in range(18)):
            seconds, rmse = solve(cells, substeps)
            if rmse <= target:
                results.append((seconds, cells, OUTPUTS * substeps, rmse))
            if rmse <= target or rmse > 0.95 * before:  # The steps set the error.
                break
            before = rmse
    keys = ("cpu_s", "cells", "steps", "rmse")
    print(json.dumps(dict(zip(keys, min(results), strict=True))))


if __name__ == "__main__":
    main()

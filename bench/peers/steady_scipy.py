"""A steady reaction with diffusion on a square, by Newton's method in SciPy.

usage: steady_scipy.py ORDER RMSE

The problem is lap(u) = 600 u^2 on the unit square, with boundary values from the
solution (1 + 6x + 8y)^-2. Order 2 is the five-point scheme. Order 4 is the compact
nine-point one, which holds only for a plain Laplacian on equal square cells.
Each grid starts from one half as fine, and keeps its SuperLU factors while the
steps are small. The coarsest grid that meets the RMSE at its nodes is timed.
"""

import json
import sys
import time

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu

RATE = 600.0
COARSEST = 24
MOST_STEPS = 50
SMALL_STEP = 1e-3


def exact(cells: int) -> np.ndarray:
    x = np.linspace(0, 1, cells + 1)
    return (1 + 6 * x[:, None] + 8 * x[None, :]) ** -2.0


def solve(order: int, cells: int, tolerance: float) -> np.ndarray:
    """Return the values at the nodes, once a correction is under the tolerance."""
    u = exact(cells)
    if cells <= COARSEST:
        u[1:-1, 1:-1] = 0
    else:
        coarse = solve(order, cells // 2, 2**order * tolerance)
        u[1:-1, 1:-1] = ndimage.zoom(coarse, len(u) / len(coarse))[1:-1, 1:-1]
    n = cells - 1
    second = sparse.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(n, n))
    five = sparse.kronsum(second, second)
    cross = np.array([[0.0, 1, 0], [1, -4, 1], [0, 1, 0]])
    laplacian, stencil = cells**2 * five, cells**2 * cross
    average, weights = sparse.eye_array(n * n), np.diag([0.0, 1, 0])
    if order == 4:
        laplacian += cells**2 / 6 * sparse.kron(second, second)
        stencil += cells**2 / 6 * np.outer([1, -2, 1], [1, -2, 1])
        average, weights = average + five / 12, weights + cross / 12
    factors = None
    for _ in range(MOST_STEPS):
        if factors is None:
            slope = sparse.diags_array(2 * RATE * u[1:-1, 1:-1].ravel())
            jacobian = (laplacian - average @ slope).tocsc()
            factors = splu(
                jacobian, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True}
            )
        uptake = ndimage.correlate(RATE * u**2, weights)
        residual = ndimage.correlate(u, stencil) - uptake
        step = factors.solve(residual[1:-1, 1:-1].ravel())
        u[1:-1, 1:-1] -= step.reshape(n, n)
        size = float(np.sqrt(np.mean(step**2)))
        if size < tolerance:
            return u
        if size > SMALL_STEP:
            factors = None
    raise RuntimeError(f"no convergence on {cells} cells")


def attempt(order: int, cells: int, target: float) -> tuple[float, float]:
    """Return the seconds of CPU taken and the RMSE."""
    start = time.process_time()
    u = solve(order, cells, target)
    seconds = time.process_time() - start
    return seconds, float(np.sqrt(np.mean((u - exact(cells)) ** 2)))


def main() -> None:
    order, target, cells = int(sys.argv[1]), float(sys.argv[2]), COARSEST
    while (rmse := attempt(order, cells, target)[1]) > target:
        cells = int(cells * max(1.02, 0.9 * (rmse / target) ** (1 / order))) + 1
    seconds = min(attempt(order, cells, target)[0] for _ in range(3))
    print(json.dumps({"cpu_s": seconds, "cells": cells, "rmse": rmse}))


if __name__ == "__main__":
    main()

"""Fisher's equation with a sharp front by the method of lines in SciPy.

usage: fisher_scipy.py CELLS RMSE

Sixth-order stencils, with ghosts from the exact solution, and analytic Jacobians.
Each stiff solver gets the loosest tolerance, by half decades, that meets the RMSE
on a 100 x 100 grid, and the fastest is reported. CELLS is a multiple of 99, so
that the grid needs no interpolation.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from scipy import sparse
from scipy.integrate import solve_ivp

MU, RHO, END = 10.0, 1e4, 0.004
STENCIL = np.array([2, -27, 270, -490, 270, -27, 2]) / 180
TIMES = np.linspace(0, END, 100)


def exact(x: np.ndarray, t: float | np.ndarray) -> np.ndarray:
    return (1 + np.exp(np.sqrt(RHO / (6 * MU)) * x - 5 * RHO * t / 6)) ** -2.0


def solve(cells: int, method: str, rtol: float) -> tuple[float, float]:
    """Return the seconds taken and the RMSE."""
    start = time.perf_counter()
    h = 10 / cells
    x = -5 + h * np.arange(-2, cells + 3)
    n, weights = cells - 1, MU * STENCIL / h**2
    padded, edges = np.empty(n + 6), np.r_[0:3, n + 3 : n + 6]
    outside = x[edges]

    def rate(t: float, u: np.ndarray) -> np.ndarray:
        padded[edges] = exact(outside, t)
        padded[3:-3] = u
        return np.correlate(padded, weights) + RHO * u * (1 - u)

    band = np.repeat(weights[:, None], n, axis=1)

    def banded(_: float, u: np.ndarray) -> np.ndarray:
        band[3] = weights[3] + RHO * (1 - 2 * u)
        return band

    def compressed(t: float, u: np.ndarray) -> Any:
        return sparse.dia_array((banded(t, u), range(3, -4, -1)), (n, n)).tocsc()

    options: dict[str, Any] = {"jac": compressed}
    if method == "LSODA":
        options = {"jac": banded, "lband": 3, "uband": 3}
    u0 = exact(x[3:-3], 0.0)
    result = solve_ivp(
        rate, (0, END), u0, method, TIMES, rtol=rtol, atol=1e-4 * rtol, **options
    )
    seconds = time.perf_counter() - start
    if not result.success:
        return seconds, np.inf
    step = cells // 99
    error = (result.y - exact(x[3:-3, None], TIMES))[step - 1 :: step]
    return seconds, float(np.sqrt(np.sum(error**2) / 100**2))


def main() -> None:
    cells, target = int(sys.argv[1]), float(sys.argv[2])
    results = []
    for method in ("LSODA", "BDF", "Radau"):
        for rtol in 10.0 ** np.arange(-4, -13, -0.5):
            seconds, rmse = solve(cells, method, rtol)
            if rmse <= target:
                seconds = min(
                    seconds, *(solve(cells, method, rtol)[0] for _ in range(3))
                )
                results.append((seconds, method, rtol, rmse))
                break
    keys = ("solve_s", "method", "rtol", "rmse")
    print(json.dumps(dict(zip(keys, min(results), strict=True))))


if __name__ == "__main__":
    main()

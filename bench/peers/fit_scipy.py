"""Fit D and r of a scratch assay with SciPy, with errors that include the noise at t = 0.

Usage: fit_scipy.py TABLE.csv, with the columns x, t and u on a full mesh, x fastest.
"""

import json
import sys
import time
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import odeint
from scipy.optimize import least_squares

Array: TypeAlias = NDArray[np.float64]
CAPACITY = 1.7e-3
REFINEMENT = 4  # cells between measurements; enough for estimates within 0.5%


def main() -> None:
    table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
    start = time.perf_counter()
    places, times = np.unique(table[:, 0]), np.unique(table[:, 1])
    measured = table[:, 2].reshape(len(times), len(places))
    x = np.linspace(places[0], places[-1], REFINEMENT * (len(places) - 1) + 1)

    def rate(u: Array, _: float, stiffness: float, growth: float) -> Array:
        curvature = np.diff(np.concatenate((u[1:2], u, u[-2:-1])), 2)
        return stiffness * curvature + growth * u * (1 - u / CAPACITY)

    def residuals(logs: Array, initial: Array = measured[0]) -> Array:
        diffusion, growth = np.exp(logs)
        args = (diffusion / (x[1] - x[0]) ** 2, growth)
        u = odeint(
            rate,
            np.interp(x, places, initial),
            times,
            args,
            ml=1,
            mu=1,
            rtol=1e-7,
            atol=1e-11,
        )
        return np.asarray((u[1:, ::REFINEMENT] - measured[1:]).ravel() / CAPACITY)

    best = least_squares(
        residuals, np.log([500, 0.05]), diff_step=1e-4, xtol=1e-5, ftol=1e-7
    )
    nudges = 1e-3 * CAPACITY * np.eye(len(places))
    carried = (
        np.array(
            [residuals(best.x, measured[0] + nudge) - best.fun for nudge in nudges]
        ).T
        / 1e-3
    )
    gain = np.linalg.pinv(best.jac)
    moved = gain @ carried
    freedom = len(best.fun) - 2 + np.sum((carried - best.jac @ moved) ** 2)
    covariance = best.fun @ best.fun / freedom * (gain @ gain.T + moved @ moved.T)
    values = np.exp(best.x)
    errors = values * np.sqrt(np.diag(covariance))
    print(
        json.dumps(
            {
                "D": values[0],
                "D_stderr": errors[0],
                "seconds": time.perf_counter() - start,
            }
        )
    )


if __name__ == "__main__":
    main()

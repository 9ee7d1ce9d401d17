"""Gray-Scott on a periodic square by forward Euler in py-pde (numba).

usage: grid_pypde.py CELLS_PER_SIDE STEPS

Unit spacing, dt = 1, five-point Laplacian. u = 1, v = 0, but u = 1/2, v = 1/4
within a tenth of the side of the centre.
"""

import importlib
import json
import sys
import time
from typing import Any

import numpy as np

# By name, since linters take "import pde" for the Go package in this checkout.
pde: Any = importlib.import_module("pde")


def main() -> None:
    n, steps = int(sys.argv[1]), int(sys.argv[2])
    grid = pde.UnitGrid([n, n], periodic=True)
    disc = np.linalg.norm(grid.cell_coords - n / 2, axis=-1) < n / 10
    state = pde.FieldCollection(
        [pde.ScalarField(grid, 1 - 0.5 * disc), pde.ScalarField(grid, 0.25 * disc)]
    )
    equation = pde.PDE(
        {
            "u": "0.16*laplace(u) - u*v**2 + 0.04*(1-u)",
            "v": "0.08*laplace(v) + u*v**2 - 0.1*v",
        }
    )
    start = time.perf_counter()
    solver = pde.EulerSolver(equation, backend="numba", adaptive=False)
    stepper = solver.make_stepper(state, dt=1.0)
    stepper(state.copy(), 0.0, 1.0)
    compile_s = time.perf_counter() - start
    start = time.perf_counter()
    stepper(state, 0.0, float(steps))
    solve_s = time.perf_counter() - start
    result = {
        "compile_s": compile_s,
        "solve_s": solve_s,
        "mean_v": float(state[1].data.mean()),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()

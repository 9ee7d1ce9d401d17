"""A pattern on a periodic square, by Fourier collocation and ETDRK4 in JAX.

usage: etdrk4_jax.py allen-cahn|ginzburg-landau POINTS_PER_SIDE STEPS

Diffusion is the linear part. It prints the seconds of the fastest of three runs,
without compiling, and the first species at the end along the diagonal.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)


@dataclass(frozen=True)
class Problem:
    start: float
    length: float
    duration: float
    diffusivity: float
    initial: Callable[[np.ndarray, np.ndarray], np.ndarray]
    reaction: Callable[[jax.Array], jax.Array]


def phases(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    u = 0.3 * np.sin(x) * np.cos(2 * y) + 0.2 * np.cos(3 * x + y)
    return (u + 0.1 * np.sin(2 * x - 3 * y + 1))[None]


def vortex(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 10 * np.exp(-25 * (x**2 + y**2)) * np.stack([y, x])


def oscillate(w: jax.Array) -> jax.Array:
    u, v = w
    square = u**2 + v**2
    return 10 * jnp.stack([u - (u - 1.5 * v) * square, v - (v + 1.5 * u) * square])


PROBLEMS = {
    "allen-cahn": Problem(0, 2 * math.pi, 20, 0.01, phases, lambda u: u - u**3),
    "ginzburg-landau": Problem(-1, 2, 1, 0.004, vortex, oscillate),
}


def phi(k: int, z: np.ndarray) -> np.ndarray:
    """Returns the sum of z^j / (j + k)!, for z <= 0."""
    near = z > -1
    small, large = np.where(near, z, 0), np.where(near, -1, z)
    series = sum(small**j / math.factorial(j + k) for j in range(18))
    head = sum(large**j / math.factorial(j) for j in range(k))
    return np.where(near, series, (np.exp(large) - head) / large**k)


def stepper(p: Problem, n: int, steps: int) -> Callable[[jax.Array], jax.Array]:
    h = p.duration / steps
    kx = 2 * math.pi * np.fft.rfftfreq(n, p.length / n)
    ky = 2 * math.pi * np.fft.fftfreq(n, p.length / n)
    z = -h * p.diffusivity * np.add.outer(ky**2, kx**2)
    decay, half_decay, half_weight = np.exp(z), np.exp(z / 2), h / 2 * phi(1, z / 2)
    p1, p2, p3 = (h * phi(k, z) for k in (1, 2, 3))
    first, middle, last = p1 - 3 * p2 + 4 * p3, 2 * p2 - 4 * p3, 4 * p3 - p2

    def rate(series: jax.Array) -> jax.Array:
        return jnp.fft.rfft2(p.reaction(jnp.fft.irfft2(series, (n, n))))

    def step(_: int, v: jax.Array) -> jax.Array:
        r1 = rate(v)
        stage = half_decay * v + half_weight * r1
        r2 = rate(stage)
        r3 = rate(half_decay * v + half_weight * r2)
        r4 = rate(half_decay * stage + half_weight * (2 * r3 - r1))
        return decay * v + first * r1 + middle * (r2 + r3) + last * r4

    def run(u: jax.Array) -> jax.Array:
        series = jax.lax.fori_loop(0, steps, step, jnp.fft.rfft2(u))
        return jnp.fft.irfft2(series, (n, n))

    return run


def main() -> None:
    p, n, steps = PROBLEMS[sys.argv[1]], int(sys.argv[2]), int(sys.argv[3])
    nodes = p.start + p.length / n * np.arange(n)
    initial = jnp.asarray(p.initial(*np.meshgrid(nodes, nodes)))
    run = jax.jit(stepper(p, n, steps)).lower(initial).compile()
    solve_s = math.inf
    for _ in range(3):
        start = time.perf_counter()
        final = np.asarray(run(initial))
        solve_s = min(solve_s, time.perf_counter() - start)
    print(json.dumps({"solve_s": solve_s, "diagonal": final[0].diagonal().tolist()}))


if __name__ == "__main__":
    main()

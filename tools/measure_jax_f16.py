"""Time jax-f16, the fastest public F-16 simulator. It is GPL, so it has an environment of its own.

python -m venv peer && peer/bin/pip install jax-f16 jax==0.8.3 && peer/bin/python tools/measure_jax_f16.py
"""

import time

import jax
import jax.numpy as jnp
from jax_f16.f16 import F16

DURATION_S, STEP_S = 60, 1 / 30


def fly(start):
    """Fourth-order Runge-Kutta in trimmed flight: 120 derivatives a second, as many as JSBSim takes."""
    model, control = F16(), F16.trim_control()

    def step(_, state):
        first = model.xdot(state, control)
        second = model.xdot(state + STEP_S / 2 * first, control)
        third = model.xdot(state + STEP_S / 2 * second, control)
        fourth = model.xdot(state + STEP_S * third, control)
        return state + STEP_S / 6 * (first + 2 * second + 2 * third + fourth)

    return jax.lax.fori_loop(0, round(DURATION_S / STEP_S), step, start)


if __name__ == "__main__":
    fly_all = jax.jit(jax.vmap(fly))
    for batch in (1, 1024):
        starts = jnp.tile(jnp.asarray(F16.trim_state()), (batch, 1))
        assert jnp.isfinite(fly_all(starts)).all()  # Also compiles.
        began_s = time.process_time()
        fly_all(starts).block_until_ready()
        rate = batch * DURATION_S / (time.process_time() - began_s)
        print(f"Batches of {batch}: {rate:,.0f} simulated seconds a processor second")
